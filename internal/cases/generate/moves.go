package generate

import (
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/settle/settle/internal/base/fieldpath"
)

// Move draws a case that is certain to try something. Only its values are left to chance. It has no edits if the hints rule them out.
type Move func(*rapid.T) Case

// How many of each kind share a case, and so the cost of its creation.
const (
	collisionsPerMove = 6
	fieldsPerMove     = 2
	sectionsPerMove   = 3
)

// Moves lists the moves, those first that stay closest to the samples.
func (g *Generator) Moves() (moves []Move) {
	for _, sample := range g.samples {
		if slices.ContainsFunc(sample.others, isRevisable) {
			moves = append(moves, g.move(sample, 0, nil))
		}
	}
	return slices.Concat(moves, g.switchOffs(), g.supplies(), g.collisions(), g.walks())
}

// switchOffs removes each optional section of the operator's own that a sample has, and puts it back.
// The mere presence of one often turns a feature on, and edits to its fields never turn that off.
func (g *Generator) switchOffs() (moves []Move) {
	tried := map[*node]bool{}
	for _, sample := range g.samples {
		for i, r := range sample.resources {
			var things []func(*draft, *subject)
			r.kind.root.walk(r.doc, nil, func(n *node, _ any, at fieldpath.Path) {
				if len(at) < 2 || at[0].Key != "spec" || n.shape != objectShape || n.required || n.isElement() || n.isCore() ||
					n.holds("Container") || n.rarest() != ordinary || tried[n] {
					return
				}
				tried[n], things = true, append(things, func(d *draft, s *subject) {
					d.forced = true
					d.try(s, false, func(s *step) string { return s.remove(at, "remove") })
					d.restore(s)
				})
			})
			for some := range slices.Chunk(things, sectionsPerMove) {
				moves = append(moves, g.move(sample, i, some))
			}
		}
	}
	return moves
}

// supplies gives each sample a few of the values that the user supplies for each field, one at a time.
func (g *Generator) supplies() (moves []Move) {
	const valuesPerField = 3
	for _, sample := range g.samples {
		for i, r := range sample.resources {
			var things []func(*draft, *subject)
			for _, n := range g.suppliedIn(r.kind) {
				things = append(things, func(d *draft, s *subject) {
					d.forced = true
					for range valuesPerField {
						d.try(s, false, func(s *step) string {
							if s.removal = 0; s.touch(n) == "" || slices.ContainsFunc(s.history, func(was object) bool { return equal(was, s.doc) }) {
								return ""
							}
							return "change"
						})
					}
					d.restore(s)
				})
			}
			if things != nil {
				moves = append(moves, g.move(sample, i, things))
			}
		}
	}
	return moves
}

func (g *Generator) suppliedIn(k *kind) (nodes []*node) {
	for _, v := range g.config.Values {
		nodes = append(nodes, k.root.descend(v.Path)...)
	}
	return slices.DeleteFunc(nodes, func(n *node) bool { return n.rarest() != ordinary })
}

// move does things to one resource of a sample, and edits each Secret and ConfigMap that it comes to name.
func (g *Generator) move(sample *sample, resource int, things []func(*draft, *subject)) Move {
	return func(t *rapid.T) Case {
		d := g.newDraft(t, sample)
		for _, do := range things {
			do(d, d.subjects[resource])
		}
		c := d.result()
		for i, o := range c.Objects {
			// The sample's own have a move to themselves.
			if isRevisable(o.Object) && (i < len(sample.others)) == (things == nil) {
				after := slices.IndexFunc(c.Edits, func(e Edit) bool { return mentions(e.Object.Object["spec"], o.GetName()) })
				c.Edits = slices.Insert(c.Edits, after+1, revision(o.Object))
			}
		}
		return c
	}
}

func mentions(v any, name string) (found bool) {
	visit(v, nil, func(v any, _ fieldpath.Path) { found = found || v == name })
	return found
}

// collisions reuses each name that the operator adds to its children, in each list or map that could meet it.
// A field is tried in one sample only.
func (g *Generator) collisions() (moves []Move) {
	tried := map[*node]bool{}
	for _, sample := range g.samples {
		for i, r := range sample.resources {
			var things []func(*draft, *subject)
			for _, key := range sortedKeys(sample.learned.names) {
				names := sample.learned.names[key]
				for _, n := range r.offering(key) {
					if tried[n] || len(names) == 0 {
						continue
					}
					tried[n] = true
					for _, name := range names {
						for _, volume := range sample.learned.volumesToTry(key, name) {
							things = append(things, func(d *draft, s *subject) { d.collideOnce(s, n, key, name, volume) })
						}
					}
				}
			}
			for some := range slices.Chunk(things, collisionsPerMove) {
				moves = append(moves, g.move(sample, i, append(some, (*draft).restore)))
			}
		}
	}
	return moves
}

// collideOnce starts from the sample again, since the operator may have refused the last collision.
func (d *draft) collideOnce(s *subject, n *node, key string, name any, volume string) {
	d.forced = true
	d.try(s, false, func(s *step) string {
		if s.doc, s.mounts = clone(s.resource.doc), volume; s.reuse(n, key, name) == "" {
			return ""
		}
		return "change"
	})
}

// offering returns the fields closest to the sample that can take the operator's names for a key of learned.
func (r resource) offering(key string) (nodes []*node) {
	r.kind.root.each(func(n *node) {
		if n.rarest() == ordinary && (n.key == key && n.shape == scalarShape || n.shape == mapShape && n.sharedKeys() == key) {
			nodes = append(nodes, n)
		}
	})
	if len(nodes) == 0 {
		return nil
	}
	least := r.distance(slices.MinFunc(nodes, func(a, b *node) int { return r.distance(a) - r.distance(b) }))
	return slices.DeleteFunc(nodes, func(n *node) bool { return r.distance(n) > max(least, 1) })
}

// sharedKeys returns the key of learned whose names may also be keys of the map n.
func (n *node) sharedKeys() string {
	switch name := strings.ToLower(n.name); {
	case name != "matchlabels" && strings.HasSuffix(name, "labels"):
		return "labels"
	case n.elem.shape == scalarShape && envName.MatchString(n.name):
		return "EnvVar.name"
	}
	return ""
}

// distance counts the parents of n that the sample lacks. A list and its element are one.
func (r resource) distance(n *node) (missing int) {
	for n = n.parent; len(expand(n.path, r.doc, nil)) == 0; n = n.parent {
		if !n.isElement() {
			missing++
		}
	}
	return missing
}

// reuse adds an entry under one of the operator's names.
func (s *step) reuse(n *node, key string, name any) (op string) {
	s.only = map[string][]any{key: {name}}
	var holders []fieldpath.Path
	if n.required && n.parent.isElement() {
		holders = expand(n.parent.parent.parent.path, s.doc, nil)
	}
	switch {
	case n.shape == mapShape:
		op = s.touchKey(n, asString(name))
	case len(holders) > 0:
		op = s.appendTo(n.parent.parent, holders[0].Key(n.parent.name))
	default:
		op = s.touch(n)
	}
	if !s.borrowed {
		return ""
	}
	return op
}

// touchKey gives some instance of the map n a key.
func (s *step) touchKey(n *node, key string) string {
	if s.removal = 0; s.touch(n) == "" || len(s.aim.at) < len(n.path) {
		return ""
	}
	at := s.aim.at[:len(n.path)].Key(key)
	s.borrowed = true
	return s.put(at, s.build(n.elem, at, 0), "set")
}

// restore goes back to the sample.
func (d *draft) restore(s *subject) {
	d.try(s, false, func(s *step) string {
		s.doc = clone(s.resource.doc)
		return "revert"
	})
}
