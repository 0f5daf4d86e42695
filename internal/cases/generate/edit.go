package generate

import (
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// place is a node and where it is in an object.
type place struct {
	node *node
	at   fieldpath.Path
}

// step is one attempt at changing a resource. Its methods that edit return the
// operation's name, or "" if they found nothing to do.
type step struct {
	*draft
	*subject
	old, doc object
	// creating says that the resource does not exist yet.
	creating bool
	// aim is what the step is about. Where two fields conflict, it wins.
	aim place
	// created says that the way to the aim had to be made.
	created bool
	// borrowed says that the step used one of the operator's own names.
	borrowed bool
	// colliding says that it must.
	colliding bool
	// only, if set, holds the one name that it may and must use.
	only map[string][]any
	// mounts, if set, is the volume that a new mount must name.
	mounts string
	// vouched says that the step stands, even if one of its values alone would be refused.
	vouched bool
	// neutral says that the step certainly keeps the meaning.
	neutral bool
	// attempt counts the earlier draws of this step.
	attempt int
	// removal is the chance, in percent, of removing what the case itself added.
	removal int
}

func (s *step) put(at fieldpath.Path, v any, op string) string {
	if v == nil || at.Set(s.doc, v) != nil {
		return ""
	}
	return op
}

func (s *step) remove(at fieldpath.Path, op string) string {
	if at.Set(s.doc, nil) != nil {
		return ""
	}
	return op
}

// touch edits some instance of target, making its parents if need be.
func (s *step) touch(target *node) string {
	var at fieldpath.Path
	op, chain := "set", target.chain()
	s.aim.node = target
	for i, n := range chain {
		parent := valueAt(s.doc, at)
		switch n.parent.shape {
		case listShape:
			at = s.chooseElement(chain[i:], asList(parent), at)
		case mapShape:
			key := dice.Pick(s.t, "key", sortedKeys(asObject(parent)))
			if key == "" {
				key = s.mapKey(n.parent)
			}
			at = at.Key(key)
		default:
			at = at.Key(n.name)
		}
		if n == target || s.supplier(at) != nil {
			if s.created {
				s.aim = place{n, at}
				return s.put(at, s.build(n, at, 1), op)
			}
			return s.edit(n, at)
		}
		if valueAt(s.doc, at) != nil {
			continue
		}
		if !s.created && len(asList(parent)) > 0 {
			op = "append"
		}
		s.created = true
		if n.shape == objectShape && s.put(at, s.build(n, at, 0), op) == "" {
			return ""
		}
	}
	return ""
}

// chooseElement picks the element in which to follow chain, which starts at the list's element node.
func (s *step) chooseElement(chain []*node, list []any, at fieldpath.Path) fieldpath.Path {
	elem, target := chain[0], chain[len(chain)-1]
	fresh := at.Index(len(list))
	if len(list) == 0 {
		return fresh
	}
	indexes := make([]int, len(list))
	for i := range indexes {
		indexes[i] = i
	}
	hasNext := func(i int) bool { return len(chain) > 1 && dig(list[i], chain[1].name) != nil }
	i := dice.Weighted(s.t, "element", indexes, func(i int) int {
		if hasNext(i) {
			return 4
		}
		return 1
	})
	chosen := element(at, list, i)
	switch inSample := valueAt(s.resource.doc, chosen) != nil; {
	case s.created:
	case target.parent == elem && target.isIdentity() && inSample:
		return fresh // operators rely on the names in a sample
	case elem.holds("Container"):
	case !hasNext(i) && (inSample || dice.Chance(s.t, "new element", 50)) && (elem.core != "" || dice.Chance(s.t, "new element of its own type", 30)):
		return fresh
	}
	return chosen
}

// edit changes the value at one place.
func (s *step) edit(n *node, at fieldpath.Path) string {
	s.aim = place{n, at}
	current := valueAt(s.doc, at)
	if current == nil {
		return s.put(at, s.invent(n, at), "set")
	}
	if !n.required && !n.isElement() && n.key != "PodSpec.restartPolicy" && s.mayRemove(n, at) {
		return s.remove(at, "remove")
	}
	switch {
	case s.supplier(at) != nil || n.isCommand():
	case n.shape == listShape:
		return s.editList(n, at, asList(current))
	case n.shape == mapShape:
		return s.editMap(n, at, asObject(current))
	case n.shape == objectShape:
		f := s.chooseField(n, asObject(current))
		if f == nil {
			return ""
		}
		return s.edit(f, at.Key(f.name))
	}
	return s.put(at, s.build(n, at, 1), "change")
}

// invent builds a value with some optional fields, and sometimes all of its defaults.
func (s *step) invent(n *node, at fieldpath.Path) any {
	extras := 1 + dice.Below(s.t, "extra fields", 2)
	if n.core == "SecurityContext" || n.core == "PodSecurityContext" || n.core == "ResourceRequirements" {
		extras++
	} else if exactlyOne[n.core] != "" && dice.Chance(s.t, "no extra field", 40) {
		extras = 0
	}
	v := s.build(n, at, extras)
	if v != nil && s.supplier(at) == nil && !n.holds("Container") && dice.Chance(s.t, "spell out defaults", 30) {
		n.fillDefaults(v)
	}
	return v
}

func (s *step) mayRemove(n *node, at fieldpath.Path) bool {
	switch original := valueAt(s.resource.doc, at); {
	case s.creating && original == nil:
		return false
	case original == nil:
		return dice.Chance(s.t, "remove", s.removal)
	case n.holds("Container"):
		return false
	case n.key == "" && n.shape != scalarShape:
		return dice.Chance(s.t, "remove", 5)
	}
	return dice.Chance(s.t, "remove", 15)
}

func (s *step) chooseField(n *node, current object) *node {
	return dice.Weighted(s.t, "field", n.fields, func(f *node) int {
		switch {
		case f.isOpaque() && len(f.seen) == 1:
			return 0 // the sample's value is the only one known to work
		case current[f.name] != nil:
			return 3 * f.weight()
		}
		return f.weight()
	})
}

func (s *step) editList(n *node, at fieldpath.Path, list []any) string {
	growth := 30
	if n.holds("Container") {
		growth = 15
	} else if s.creating {
		growth = 70
	}
	if len(list) == 0 || dice.Chance(s.t, "append", growth) {
		return s.appendTo(n, at)
	}
	i := dice.Below(s.t, "element", len(list))
	if added := slices.IndexFunc(list, func(e any) bool { return !contains(asList(valueAt(s.resource.doc, at)), e) }); added >= 0 && dice.Chance(s.t, "added element", 60) {
		i = added
	}
	chosen := element(at, list, i)
	// Operators give the first container a meaning of its own.
	first := 0
	if n.elem.core == "Container" && n.name == "containers" {
		first = 1
	}
	switch {
	case len(list) > first+1 && dice.Chance(s.t, "reorder", 25):
		j := first + dice.Below(s.t, "other element", len(list)-first-1)
		list[j], list[len(list)-1] = list[len(list)-1], list[j]
		return "reorder"
	case i < first || !dice.Chance(s.t, "remove", s.removal):
		return s.edit(n.elem, chosen)
	case len(list) > 1 || !n.required && n.key != "" && dice.Chance(s.t, "leave empty", 25):
		return s.remove(chosen, "remove")
	case !n.required:
		return s.remove(at, "remove")
	}
	return s.edit(n.elem, chosen)
}

func (s *step) appendTo(n *node, at fieldpath.Path) string {
	list := asList(valueAt(s.doc, at))
	end := at.Index(len(list))
	s.aim = place{n, at}
	name := n.elem.field("name")
	if len(list) == 0 || n.elem.core != "" || name == nil || !name.isIdentity() || s.supplier(end) != nil {
		return s.put(end, s.invent(n.elem, end), "append")
	}
	// A sibling under a new name is more plausible than anything built from the schema.
	twin := asObject(clone(dice.Pick(s.t, "twin", list)))
	renamed := s.build(name, end.Key("name"), 0)
	if twin == nil || renamed == nil {
		return ""
	}
	twin["name"] = renamed
	return s.put(end, twin, "append")
}

func (s *step) editMap(n *node, at fieldpath.Path, current object) string {
	key := dice.Pick(s.t, "key", sortedKeys(current))
	if key == "" || dice.Chance(s.t, "new key", 35) {
		key = s.mapKey(n)
	}
	switch {
	case current[key] == nil:
		return s.put(at.Key(key), s.build(n.elem, at.Key(key), 1), "set")
	case (len(current) > 1 || !n.required) && dice.Chance(s.t, "remove", s.removal):
		return s.remove(at.Key(key), "remove")
	}
	return s.edit(n.elem, at.Key(key))
}
