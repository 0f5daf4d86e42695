package generate

import (
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// altered is an object that a step changed. Old is nil if the step made it.
type altered struct {
	place
	old, now object
}

func (a altered) changed(field string) bool { return !equal(a.old[field], a.now[field]) }

// mend brings the rest of the resource into line with an edit, and reports
// whether it could. What the edit did not reach stays as the sample has it.
func (s *step) mend() bool {
	// Mending may build values, which need mending in turn.
	for range 4 {
		before := clone(s.doc)
		if !s.mendValue(s.kind.root, nil, s.old, s.doc) {
			return false
		}
		if equal(before, s.doc) {
			return s.nodePortsDiffer()
		}
	}
	return false
}

func (s *step) mendValue(n *node, at fieldpath.Path, old, now any) bool {
	if now == nil || equal(old, now) || s.supplier(at) != nil {
		return true
	}
	switch n.shape {
	case listShape:
		before, after := asList(old), asList(now)
		for i, j := range pair(before, after) {
			var was any
			if j >= 0 {
				was = before[j]
			}
			if !s.mendValue(n.elem, element(at, after, i), was, after[i]) {
				return false
			}
		}
		return !n.repeats(after) || n.repeats(before)
	case mapShape:
		for _, key := range sortedKeys(asObject(now)) {
			if !s.mendValue(n.elem, at.Key(key), dig(old, key), dig(now, key)) {
				return false
			}
		}
	case objectShape:
		a := altered{place{n, at}, asObject(old), asObject(now)}
		if a.now == nil || !s.mendChoices(a) {
			return false
		}
		for _, f := range n.fields {
			if !s.mendValue(f, at.Key(f.name), a.old[f.name], a.now[f.name]) {
				return false
			}
		}
		s.mendReference(a)
		s.meetRules(a)
		return s.mendCore(a) && s.mendPod(a) && s.keepsNames(a) && a.boundsAgree()
	}
	return true
}

func (s *step) aimsAt(a altered, field string) bool {
	f := a.node.field(field)
	return f != nil && s.aim.node.within(f)
}

// mendChoices applies the tables of fields that exclude or need each other.
func (s *step) mendChoices(a altered) bool {
	for i, group := range append([]string{exactlyOne[a.node.core]}, atMostOne[a.node.core]...) {
		fields := a.node.fieldsNamed(group)
		var keep string
		hadOne := a.old == nil
		for _, f := range fields {
			hadOne = hadOne || a.old[f.name] != nil
			if a.now[f.name] != nil && (keep == "" || s.aimsAt(a, f.name) || a.changed(f.name) && !s.aimsAt(a, keep)) {
				keep = f.name
			}
		}
		if i == 0 && len(fields) > 0 && keep == "" && hadOne {
			return false
		}
		for _, f := range fields {
			if f.name != keep && a.changed(keep) {
				delete(a.now, f.name)
			}
		}
	}
	for _, need := range coreNeeds[a.node.core] {
		switch {
		case a.now[need.field] == nil || contains(need.values, a.now[need.other]):
		case !a.changed(need.field) && !a.changed(need.other):
		case s.aimsAt(a, need.other):
			delete(a.now, need.field)
		case need.values[0] == nil:
			delete(a.now, need.other)
		default:
			a.now[need.other] = clone(need.values[0])
		}
	}
	return true
}

// repeats reports whether two elements of a list agree where they must not.
func (n *node) repeats(list []any) bool {
	if n.elem.shape != objectShape {
		return n.name != "args" && n.name != "command" && hasDuplicate(list)
	}
	keys := strings.Fields(uniqueBy[n.elem.core])
	if name := n.elem.field("name"); name != nil && name.isIdentity() {
		keys = append(keys, "name")
	}
	if n.elem.field("id") != nil {
		keys = append(keys, "id")
	}
	return hasDuplicate(list) || slices.ContainsFunc(keys, func(key string) bool { return hasDuplicate(valuesOf(list, key)) })
}

func hasDuplicate(list []any) bool {
	for i, v := range list {
		if contains(list[:i], v) {
			return true
		}
	}
	return false
}

// mendReference points a reference with new keys at an object that will have them.
func (s *step) mendReference(a altered) {
	if !a.changed("key") && !a.changed("items") {
		return
	}
	for _, f := range a.node.fields {
		if (f.refers == "Secret" || f.refers == "ConfigMap") && supportKind(asString(a.now[f.name])) == "" && len(f.guesses) > 0 {
			a.now[f.name] = f.guesses[0]
		}
	}
}

// meetRules gives the aim's siblings the values that a CEL rule about the aim
// compares them with. It does so on half of the attempts, since the rule may
// as well forbid them.
func (s *step) meetRules(a altered) {
	aim := s.aim.node
	if aim == nil || aim.parent != a.node || a.now[aim.name] == nil || a.old[aim.name] != nil || s.attempt%2 == 0 {
		return
	}
	for _, rule := range a.node.schema.XValidations {
		for _, f := range a.node.fields {
			related := strings.Contains(rule.Rule, "self."+aim.name) && strings.Contains(rule.Rule, "self."+f.name)
			if related && f != aim && f.literals != nil && !contains(f.literals, a.now[f.name]) {
				a.now[f.name] = dice.Pick(s.t, "literal", f.literals)
			}
		}
	}
}

// keepsNames reports whether nothing still names an element that left one of a's lists.
func (s *step) keepsNames(a altered) bool {
	for _, f := range a.node.fields {
		if f.shape != listShape || f.elem.field("name") == nil || !f.elem.field("name").isIdentity() {
			continue
		}
		scope, v := a.node, a.now
		if f.elem.core == "" || f.elem.core == "Container" && !f.inTemplate {
			scope, v = s.kind.root, s.doc
		}
		for _, name := range namesIn(a.old[f.name]) {
			if !contains(namesIn(a.now[f.name]), name) && scope.mentions(v, name) {
				return false
			}
		}
	}
	return true
}

func (n *node) mentions(v, name any) (found bool) {
	n.walk(v, nil, func(n *node, v any, _ fieldpath.Path) {
		found = found || n.shape == scalarShape && v == name && !n.isIdentity() && n.parent.shape != mapShape
	})
	return found
}

// boundsAgree checks the pairs of fields that any API is likely to relate.
func (a altered) boundsAgree() bool {
	value := func(name string) any {
		if f := a.node.field(name); f != nil && a.now[name] == nil {
			return f.crdDefault()
		}
		return a.now[name]
	}
	for _, f := range a.node.fields {
		if rest, ok := strings.CutPrefix(f.name, "min"); ok && (a.changed(f.name) || a.changed("max"+rest)) && exceeds(value(f.name), value("max"+rest)) {
			return false
		}
	}
	return value("maxSurge") != int64(0) || value("maxUnavailable") != int64(0)
}

// nodePortsDiffer checks the one value that must be unique in the whole cluster.
func (s *step) nodePortsDiffer() bool {
	var ports []any
	s.kind.root.walk(s.doc, nil, func(n *node, v any, _ fieldpath.Path) {
		if n.name == "nodePort" && n.shape == scalarShape && v != int64(0) {
			ports = append(ports, v)
		}
	})
	return !hasDuplicate(ports)
}
