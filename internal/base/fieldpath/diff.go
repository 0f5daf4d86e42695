package fieldpath

import (
	"maps"
	"reflect"
	"slices"
)

// Difference is a place at which two values differ. A nil side is absent.
type Difference struct {
	Path     Path
	Old, New any
}

// Diff lists the outermost places at which two JSON values differ, taking
// absent, null and empty lists and maps of maps for the same. Lists of uniquely
// named elements are compared by name, and one whose order changed is a
// difference of its own.
func Diff(before, after any) []Difference { return diff(nil, before, after, nil) }

// Differ reports whether Diff finds anything.
func Differ(a, b any) bool { return len(Diff(a, b)) > 0 }

func diff(at Path, before, after any, found []Difference) []Difference {
	beforeMap, wasMap := before.(map[string]any)
	afterMap, isMap := after.(map[string]any)
	beforeList, wasList := before.([]any)
	afterList, isList := after.([]any)
	switch {
	case wasMap && isMap:
		for _, key := range union(slices.Sorted(maps.Keys(beforeMap)), slices.Sorted(maps.Keys(afterMap))) {
			found = diff(at.Key(key), beforeMap[key], afterMap[key], found)
		}
	case (wasList || before == nil) && (isList || after == nil):
		found = diffLists(at, beforeList, afterList, found)
	case wasMap && after == nil, isMap && before == nil:
		if len(at) > 0 && at[len(at)-1].InList {
			return append(found, Difference{at, before, after})
		}
		// Keys one by one, so that the path does not depend on what else the map holds.
		return diff(at, nonNil(beforeMap), nonNil(afterMap), found)
	case !reflect.DeepEqual(before, after):
		found = append(found, Difference{at, before, after})
	}
	return found
}

func nonNil(m map[string]any) map[string]any {
	if m == nil {
		return map[string]any{}
	}
	return m
}

func diffLists(at Path, before, after []any, found []Difference) []Difference {
	beforeNames, wasNamed := names(before)
	afterNames, isNamed := names(after)
	if !wasNamed || !isNamed {
		for i := range max(len(before), len(after)) {
			b, _ := Path{}.Index(i).Get(before)
			a, _ := Path{}.Index(i).Get(after)
			found = diff(at.Index(i), b, a, found)
		}
		return found
	}
	if !slices.Equal(common(beforeNames, afterNames), common(afterNames, beforeNames)) {
		found = append(found, Difference{at, before, after})
	}
	for _, name := range union(beforeNames, afterNames) {
		b, _ := Path{}.Named(name).Get(before)
		a, _ := Path{}.Named(name).Get(after)
		found = diff(at.Named(name), b, a, found)
	}
	return found
}

// IsReorder reports whether d is about the order of a list.
func (d Difference) IsReorder() bool {
	_, wasList := d.Old.([]any)
	_, isList := d.New.([]any)
	return wasList && isList
}

func names(list []any) (all []string, unique bool) {
	for _, element := range list {
		name := nameOf(element)
		if name == "" || slices.Contains(all, name) {
			return nil, false
		}
		all = append(all, name)
	}
	return all, true
}

func common(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(s string) bool { return !slices.Contains(b, s) })
}

func union(a, b []string) []string {
	return slices.Concat(a, slices.DeleteFunc(slices.Clone(b), func(s string) bool { return slices.Contains(a, s) }))
}

// Walk visits every value below root, outer ones first and in a fixed order.
// List elements are addressed by index.
func Walk(root any, visit func(Path, any)) { walk(nil, root, visit) }

func walk(at Path, node any, visit func(Path, any)) {
	if len(at) > 0 {
		visit(at, node)
	}
	switch node := node.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			walk(at.Key(key), node[key], visit)
		}
	case []any:
		for i, element := range node {
			walk(at.Index(i), element, visit)
		}
	}
}

// StandsIn reports whether a later version of the value still has what d brought. It may have added to that.
func (d Difference) StandsIn(later any) bool {
	now, _ := d.Path.Get(later)
	return !slices.ContainsFunc(Diff(d.New, now), func(further Difference) bool { return further.Old != nil || d.New == nil })
}
