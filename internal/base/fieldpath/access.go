package fieldpath

import (
	"fmt"
	"slices"
)

// Get returns the value at p.
func (p Path) Get(root any) (value any, found bool) {
	value = root
	for _, s := range p {
		if s.InList {
			list, _ := value.([]any)
			i := s.position(list)
			if i < 0 || i >= len(list) {
				return nil, false
			}
			value = list[i]
			continue
		}
		fields, _ := value.(map[string]any)
		if value, found = fields[s.Key]; !found {
			return nil, false
		}
	}
	return value, true
}

// Set stores value at p, making the maps on the way. The index just past a
// list's end appends, as does a name that is not in it. A nil value removes.
func (p Path) Set(root map[string]any, value any) error {
	if len(p) == 0 {
		return fmt.Errorf("the path is empty")
	}
	if _, found := p.Get(root); value == nil && !found {
		return nil
	}
	_, err := p.set(0, root, value)
	return err
}

func (p Path) set(depth int, node, value any) (any, error) {
	if depth == len(p) {
		return value, nil
	}
	s, remove := p[depth], value == nil && depth == len(p)-1
	if s.Any {
		return nil, fmt.Errorf("%s: a wildcard names no single value", p)
	}
	if s.InList {
		list, isList := node.([]any)
		if !isList && node != nil {
			return nil, fmt.Errorf("%s: %s is not a list", p, p[:depth])
		}
		i := s.position(list)
		switch {
		case remove:
			return slices.Delete(list, i, i+1), nil
		case i < 0:
			i, list = len(list), append(list, map[string]any{"name": s.Key})
		case i == len(list):
			list = append(list, nil)
		case i > len(list):
			return nil, fmt.Errorf("%s: %s has only %d elements", p, p[:depth], len(list))
		}
		child, err := p.set(depth+1, list[i], value)
		if err == nil {
			list[i] = child
		}
		return list, err
	}
	fields, isMap := node.(map[string]any)
	switch {
	case !isMap && node != nil:
		return nil, fmt.Errorf("%s: %s is not a map", p, p[:depth])
	case remove:
		delete(fields, s.Key)
		return fields, nil
	case fields == nil:
		fields = map[string]any{}
	}
	child, err := p.set(depth+1, fields[s.Key], value)
	if err == nil {
		fields[s.Key] = child
	}
	return fields, err
}

func (s Step) position(list []any) int {
	if s.Key == "" {
		return s.Index
	}
	return slices.IndexFunc(list, func(element any) bool { return nameOf(element) == s.Key })
}

func nameOf(element any) string {
	fields, _ := element.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}
