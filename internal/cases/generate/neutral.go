package generate

import (
	"slices"
	"strconv"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// rewording is another way to write the same thing. A nil value removes.
type rewording struct {
	place
	value any
	// certain says that no faithful operator can tell the difference.
	certain bool
}

var rewordingWeights = map[string]int{"spell-default": 4, "drop-default": 4, "respell": 4, "empty": 2}

// reword makes an edit that is meant to change nothing.
func (s *step) reword() string {
	found := s.rewordings()
	op := dice.Weighted(s.t, "rewording", sortedKeys(found), func(op string) int { return rewordingWeights[op] })
	if op == "" {
		return ""
	}
	r := dice.Weighted(s.t, "place", found[op], func(r rewording) int {
		weight := 1
		if r.certain {
			weight = 3
		}
		if slices.ContainsFunc(s.touched, func(p place) bool { return p.at.Covers(r.at) }) {
			weight *= 4
		}
		return weight
	})
	s.aim, s.neutral = r.place, r.certain
	if r.value == nil {
		return s.remove(r.at, op)
	}
	return s.put(r.at, clone(r.value), op)
}

func (s *step) rewordings() map[string][]rewording {
	found := map[string][]rewording{}
	s.kind.root.walk(s.doc, nil, func(n *node, v any, at fieldpath.Path) {
		if slices.ContainsFunc(s.config.Values, func(v Values) bool { return v.Path.Covers(at) }) {
			return
		}
		if n.quantity {
			for _, spelling := range n.allowed(respellings(v)) {
				found["respell"] = append(found["respell"], rewording{place{n, at}, spelling, n.key != ""})
			}
		}
		for _, f := range n.fields {
			if f.rarity == never || s.supplier(at.Key(f.name)) != nil {
				continue
			}
			if op, value, certain := f.rewordingIn(asObject(v)); op != "" {
				found[op] = append(found[op], rewording{place{f, at.Key(f.name)}, value, certain})
			}
		}
	})
	return found
}

// rewordingIn finds another way to write field n of the object o.
func (n *node) rewordingIn(o object) (op string, value any, certain bool) {
	current, fallback, certain := o[n.name], n.crdDefault(), true
	if fallback == nil && !n.required {
		// Outside a Pod template, the operator may have defaults of its own.
		fallback, certain = n.coreDefault(o), n.inTemplate
	}
	var empty any
	switch {
	case fallback != nil && current == nil:
		return "spell-default", fallback, certain
	case fallback != nil && equal(current, fallback):
		return "drop-default", nil, certain
	case fallback != nil || n.required || n.rarity != ordinary:
		return "", nil, false
	case n.shape == listShape:
		empty = []any{}
	case n.shape == mapShape || n.key == "Container.resources":
		empty = object{}
	}
	switch {
	case empty != nil && current == nil:
		return "empty", empty, n.inTemplate
	case empty != nil && equal(current, empty):
		return "empty", nil, n.inTemplate
	}
	return "", nil, false
}

// respellings are the other spellings that the server stores as the same text.
// 1073741824 is not one for 1Gi: it is equal, but is stored as written.
func respellings(v any) (spellings []any) {
	q, ok := quantityOf(v)
	if !ok || q.Value() > 1<<50 {
		return nil
	}
	canonical, whole := q.String(), q.Value()
	for _, candidate := range values(
		canonical, whole,
		strconv.FormatInt(q.MilliValue(), 10)+"m",
		strconv.FormatFloat(float64(q.MilliValue())/1000, 'f', -1, 64),
		strconv.FormatInt(whole>>20, 10)+"Mi",
		strconv.FormatInt(whole>>10, 10)+"Ki",
	) {
		if other, ok := quantityOf(candidate); ok && candidate != v && other.String() == canonical && !contains(spellings, candidate) {
			spellings = append(spellings, candidate)
		}
	}
	return spellings
}

// fillDefaults spells out Kubernetes' defaults in v.
func (n *node) fillDefaults(v any) {
	n.walk(v, nil, func(n *node, v any, _ fieldpath.Path) {
		o := asObject(v)
		for _, f := range n.fields {
			if o != nil && (o[f.name] == nil || o[f.name] == "") && f.key != "" {
				if value := f.coreDefault(o); value != nil {
					o[f.name] = value
				}
			}
		}
	})
}

func isRewording(op string) bool { return rewordingWeights[op] > 0 }

// IsRewording reports whether e is meant to change nothing, even where that is not certain.
func (e Edit) IsRewording() bool { return e.Effect == Neutral || isRewording(e.Op) }
