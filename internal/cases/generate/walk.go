package generate

import (
	"cmp"
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// walks takes each of the operator's own fields, and each that people often edit
// in a Pod, through its life. It starts from the sample that is closest to the field.
func (g *Generator) walks() (moves []Move) {
	type start struct {
		field                      *node
		distance, sample, resource int
	}
	var starts []start
	for _, k := range g.kinds {
		for _, n := range k.walked() {
			best := start{distance: len(n.path) + 1}
			for i, sample := range g.samples {
				for j, r := range sample.resources {
					if r.kind == k && r.distance(n) < best.distance {
						best = start{n, r.distance(n), i, j}
					}
				}
			}
			starts = append(starts, best)
		}
	}
	slices.SortStableFunc(starts, func(a, b start) int {
		return cmp.Or(a.distance-b.distance, a.sample-b.sample, a.resource-b.resource)
	})
	for len(starts) > 0 {
		first := starts[0]
		var things []func(*draft, *subject)
		for ; len(starts) > 0 && len(things) < fieldsPerMove && starts[0].sample == first.sample && starts[0].resource == first.resource; starts = starts[1:] {
			field := starts[0].field
			things = append(things, func(d *draft, s *subject) { d.walk(s, field) })
		}
		moves = append(moves, g.move(g.samples[first.sample], first.resource, things))
	}
	return moves
}

// WalkOf takes one of Kubernetes' fields, such as Container.image, through its life. It is nil if no resource has that field.
func (g *Generator) WalkOf(key string) Move {
	for _, sample := range g.samples {
		for i, r := range sample.resources {
			if nearest := r.nearest(key); nearest != nil {
				return g.move(sample, i, []func(*draft, *subject){func(d *draft, s *subject) { d.walk(s, nearest) }})
			}
		}
	}
	return nil
}

func (k *kind) walked() (nodes []*node) {
	k.root.each(func(n *node) {
		if k.isWalked(n) {
			nodes = append(nodes, n)
		}
	})
	return nodes
}

func (k *kind) isWalked(n *node) bool {
	if n.parent == nil || n.isElement() || n.isIdentity() || n.rarest() != ordinary || n.holds("Container") {
		return false
	}
	if n.parent.nearest((*node).isCore) == nil {
		return n.isLeaf() || n.isCore()
	}
	return slices.ContainsFunc(k.themes, func(t theme) bool { return slices.Contains(t.nodes, n) })
}

// walk sets a field, changes it, switches an alternative in it, empties a list in it, and removes it.
func (d *draft) walk(s *subject, field *node) {
	var at fieldpath.Path
	set := func(s *step) string {
		s.removal = 0
		op := s.touch(field)
		if len(s.aim.at) < len(field.path) || op == "remove" {
			return ""
		}
		at = s.aim.at[:len(field.path)]
		return op
	}
	if !d.try(s, false, set) && !d.replaceSibling(s, field, set, &at) {
		return
	}
	inSample := valueAt(s.doc, at) != nil
	if !inSample {
		d.try(s, false, func(s *step) string {
			s.removal = 0
			return s.edit(field, at)
		})
	}
	d.try(s, false, func(s *step) string { return s.switchAlternative(field, at) })
	d.try(s, false, func(s *step) string { return s.emptyList(field, at) })
	if inSample && !field.required {
		d.try(s, false, func(s *step) string { return s.remove(at, "remove") })
	}
	d.restore(s)
}

// replaceSibling sets a field that is not taken beside what the sample has, in the place of one of those.
func (d *draft) replaceSibling(s *subject, field *node, set func(*step) string, at *fieldpath.Path) bool {
	if field.key != "" {
		return false
	}
	return slices.ContainsFunc(field.parent.fields, func(sibling *node) bool {
		if sibling == field || sibling.required || sibling.isIdentity() || len(expand(sibling.path, s.doc, nil)) == 0 {
			return false
		}
		return d.try(s, false, func(s *step) string {
			if set(s) != "set" || s.remove((*at)[:len(*at)-1].Key(sibling.name), "remove") == "" {
				return ""
			}
			doc := clone(s.doc)
			if s.refused(jsonText(doc), func(probe *step) string { probe.doc = doc; return "change" }) {
				return ""
			}
			s.vouched = true
			return "change"
		})
	})
}

// switchAlternative replaces a member of one of Kubernetes' unions in the field by another.
func (s *step) switchAlternative(field *node, at fieldpath.Path) string {
	var others []place
	field.walk(valueAt(s.doc, at), at, func(n *node, v any, at fieldpath.Path) {
		for _, f := range n.fieldsNamed(exactlyOne[n.core]) {
			if f.rarity == ordinary && dig(v, f.name) == nil {
				others = append(others, place{f, at.Key(f.name)})
			}
		}
	})
	if len(others) == 0 {
		return ""
	}
	s.aim = dice.Pick(s.t, "alternative", others)
	return s.put(s.aim.at, s.build(s.aim.node, s.aim.at, 1), "change")
}

// emptyList leaves a list below the field without elements. If there is none, it is the field's own.
func (s *step) emptyList(field *node, at fieldpath.Path) string {
	var lists []place
	field.walk(valueAt(s.doc, at), at, func(n *node, v any, at fieldpath.Path) {
		if n.shape == listShape && len(asList(v)) > 0 && !n.required && (n.key == "" || n == field || mayBeEmpty[n.key]) {
			lists = append(lists, place{n, at})
		}
	})
	if len(lists) == 0 {
		return ""
	}
	s.aim = lists[len(lists)-1]
	return s.put(s.aim.at, []any{}, "remove")
}

// mayBeEmpty are inner lists that Kubernetes takes without elements.
var mayBeEmpty = setOf(`Capabilities.add Capabilities.drop PodSecurityContext.supplementalGroups PodSecurityContext.sysctls
	HTTPGetAction.httpHeaders ConfigMapVolumeSource.items SecretVolumeSource.items`)
