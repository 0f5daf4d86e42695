package generate

import (
	"fmt"
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
)

// applyHints refuses patterns that match nothing, and takes what is fixed out of the choices.
func (g *Generator) applyHints() error {
	c := g.config
	var supplied []fieldpath.Path
	for _, v := range c.Values {
		if v.From == nil {
			return fmt.Errorf("values for %s: the generator is nil", v.Path)
		}
		if _, err := plain(v.From.Example(0)); err != nil {
			return fmt.Errorf("values for %s: %w", v.Path, err)
		}
		supplied = append(supplied, v.Path)
	}
	for _, hint := range []struct {
		name     string
		patterns []fieldpath.Path
		fixes    bool
	}{
		{"values for", supplied, false}, {"pin", c.Pin, true}, {"exclude", c.Exclude, true},
		{"create-only", c.CreateOnly, false}, {"grow-only", c.GrowOnly, false},
	} {
		for _, pattern := range hint.patterns {
			var nodes []*node
			for _, k := range g.kinds {
				nodes = append(nodes, k.root.descend(pattern)...)
			}
			if len(pattern) == 0 || len(nodes) == 0 && !namePath.Covers(pattern) {
				return fmt.Errorf("%s %s: no sample's CRD has such a field", hint.name, pattern)
			}
			for _, n := range nodes {
				if hint.fixes && pattern.Covers(n.path) {
					n.rarity = never
				} else if hint.name == "values for" {
					n.rarity = ordinary
				}
			}
		}
	}
	return nil
}

var namePath = fieldpath.MustParse("metadata.name")

// expand returns the paths in v that a pattern matches.
func expand(pattern fieldpath.Path, v any, at fieldpath.Path) (paths []fieldpath.Path) {
	if v == nil {
		return nil
	}
	if len(at) == len(pattern) {
		return []fieldpath.Path{at}
	}
	switch step := pattern[len(at)]; {
	case !step.Any:
		return expand(pattern, valueAt(v, fieldpath.Path{step}), append(slices.Clip(at), step))
	case step.InList:
		for i, e := range asList(v) {
			paths = append(paths, expand(pattern, e, element(at, asList(v), i))...)
		}
	default:
		for _, key := range sortedKeys(asObject(v)) {
			paths = append(paths, expand(pattern, dig(v, key), at.Key(key))...)
		}
	}
	return paths
}

// change is a value that a hint covers and a step altered. Nil is absent.
type change struct {
	at       fieldpath.Path
	old, now any
	// withElement says that it came or went with the list element that holds it.
	withElement bool
}

// allChanges reports whether ok accepts every change that the patterns match.
func allChanges(patterns []fieldpath.Path, old, now object, ok func(pattern fieldpath.Path, c change) bool) bool {
	for _, pattern := range patterns {
		for _, at := range append(expand(pattern, old, nil), expand(pattern, now, nil)...) {
			c := change{at: at, old: valueAt(old, at), now: valueAt(now, at)}
			for i, step := range at[:len(at)-1] {
				if step.InList && (valueAt(old, at[:i+1]) == nil || valueAt(now, at[:i+1]) == nil) {
					c.withElement = true
				}
			}
			if !equal(c.old, c.now) && !ok(pattern, c) {
				return false
			}
		}
	}
	return true
}

// obeysHints judges the step from s.old to s.doc.
func (s *step) obeysHints() bool {
	pinned := func(pattern fieldpath.Path, c change) bool {
		// A new element may repeat the pinned value of a sibling.
		return c.old == nil && c.withElement && slices.ContainsFunc(expand(pattern, s.old, nil), func(at fieldpath.Path) bool {
			return equal(valueAt(s.old, at), c.now)
		})
	}
	excluded := func(_ fieldpath.Path, c change) bool { return c.now == nil && c.withElement }
	createOnly := func(_ fieldpath.Path, c change) bool { return c.withElement }
	growOnly := func(_ fieldpath.Path, c change) bool { return c.withElement || grew(c.old, c.now) }
	if !allChanges(slices.Concat(s.config.Pin, s.links), s.old, s.doc, pinned) || !allChanges(s.config.Exclude, s.old, s.doc, excluded) {
		return false
	}
	return s.creating || allChanges(s.config.CreateOnly, s.old, s.doc, createOnly) &&
		(len(s.config.GrowOnly) == 0 || allChanges(s.config.GrowOnly, s.kind.defaulted(s.old), s.kind.defaulted(s.doc), growOnly))
}

func grew(old, now any) bool {
	switch old := old.(type) {
	case nil:
		return true
	case object:
		for key, v := range old {
			if !grew(v, dig(now, key)) {
				return false
			}
		}
		return now != nil
	case []any:
		return now != nil && !slices.ContainsFunc(old, func(e any) bool { return !contains(asList(now), e) })
	}
	_, isAmount := quantityOf(now)
	return equal(old, now) || isAmount && !exceeds(old, now)
}

// supplier returns the user's generator for exactly this path, if there is one.
func (s *step) supplier(at fieldpath.Path) *Values {
	for i, v := range s.config.Values {
		if len(v.Path) == len(at) && v.Path.Covers(at) {
			return &s.config.Values[i]
		}
	}
	return nil
}

func (s *step) supplied(v *Values) any {
	value, err := plain(v.From.Draw(s.t, v.Path.String()))
	if err != nil {
		panic(fmt.Sprintf("values for %s: %v", v.Path, err))
	}
	return value
}
