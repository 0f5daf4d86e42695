package judge

import (
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/view"
)

// varies reports whether two creations of the same inputs disagree about path
// in c, a child in r: a name, a password, a time.
func (t *trial) varies(r *reference, c *view.Child, path fieldpath.Path) bool {
	// A place that the operator fills at random under one spec may hold the user's value under another.
	if r.Gives(c.At(path)) {
		return t.variesIn(r, 1, c, path)
	}
	known, place := t.random, c.Slot+" "+path.String()
	if c.Kind == "Secret" && t.options.passwords != nil {
		known = t.options.passwords
	}
	if !known[place] && t.variesIn(r, 1, c, path) {
		known[place] = true
	}
	return known[place]
}

// variesAfter is varies for s's reference. If its edit can be undone exactly, the first state answers for a place that it has too: many cases share its creations.
func (t *trial) variesAfter(s *state, c *view.Child, path fieldpath.Path) bool {
	if s.reversible {
		start := t.calm[evidence.StartOf(s.Run)].reference
		if first, _ := start.Closest(c); first.At(path) != nil {
			return t.varies(start, first, path)
		}
	}
	return t.varies(s.reference, c, path)
}

func (t *trial) variesIn(r *reference, variant int, c *view.Child, path fieldpath.Path) bool {
	if r.standsIn {
		// Where it is unlike a creation, that is no sign of chance.
		r = t.create(r.creation)
		if c, _ = r.Closest(c); c == nil {
			return false
		}
	}
	other := t.again(r, variant)
	twin, differences := view.Closest(namesakes(c, r.View, other.View), c)
	return twin == nil || slices.ContainsFunc(differences, func(d fieldpath.Difference) bool {
		return !d.IsReorder() && (path.Covers(d.Path) || d.Path.Covers(path))
	})
}

// namesakes returns the children of to that may stand for c, a child of from: those
// in its slot or, if there are none, those of its kind whose slots from lacks.
func namesakes(c *view.Child, from, to *view.View) []*view.Child {
	if same := to.InSlot(c.Slot); len(same) > 0 {
		return same
	}
	return slices.DeleteFunc(to.All(), func(other *view.Child) bool { return other.Kind != c.Kind || len(from.InSlot(other.Slot)) > 0 })
}

// isNamedAtRandom reports whether c, a child in r, has another name in another creation.
// Creations with one seed draw the same names, whatever their inputs.
func (t *trial) isNamedAtRandom(r *reference, c *view.Child) bool {
	return len(t.again(r, 1).InSlot(c.Slot)) == 0
}

// randomlyNamed returns r's children of a kind that another creation names otherwise, without generateName.
func (t *trial) randomlyNamed(r *reference, kind string) []*view.Child {
	return slices.DeleteFunc(r.All(), func(c *view.Child) bool { return c.Kind != kind || !t.isNamedAtRandom(r, c) })
}

// counterpart returns the child in r that live should be like, and how live differs from it.
func (t *trial) counterpart(r *reference, live *view.Child) (*view.Child, []fieldpath.Difference) {
	if wanted, differences := r.Closest(live); wanted != nil {
		return wanted, differences
	}
	return view.Closest(t.randomlyNamed(r, live.Kind), live)
}
