package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// origin is where the live value of a mismatch comes from.
type origin int

const (
	// history is a value that a child has gathered in its life, and that no input asks for or against.
	history origin = iota
	// doubtful may be history, or a mistake in the code that updates.
	doubtful
	// stale is what earlier inputs asked for.
	stale
	// wrong is what no inputs ever asked for, where these ask for something else.
	wrong
)

// agreeingCreations is how many must agree on a value before another one is called wrong.
// Two may agree by chance, if the operator picks one of a few.
const agreeingCreations = 4

func (t *trial) originOf(s *state, m view.Mismatch) origin {
	if isStale(s, m) {
		return stale
	}
	o := weigh(s, m)
	for variant := 2; o == wrong && variant < agreeingCreations; variant++ {
		if t.variesIn(s.reference, variant, m.Wanted, m.Path) {
			return history
		}
	}
	return o
}

// isStale reports whether the live value is what some earlier inputs asked for.
func isStale(s *state, m view.Mismatch) bool {
	for _, r := range earlier(s) {
		olds := r.InSlot(m.Live.Slot)
		if m.Live.Slot != m.Wanted.Slot {
			olds = namesakes(m.Live, s.View, r.View)
		}
		for _, old := range olds {
			was := old.At(m.Path)
			differences := fieldpath.Diff(was, m.New)
			if len(differences) == 0 ||
				m.IsReorder() && !slices.ContainsFunc(differences, isOrderOfWhole) && slices.ContainsFunc(fieldpath.Diff(was, m.Old), isOrderOfWhole) {
				return true
			}
			if list := listAround(m.Path); list != nil && len(lacking(m.Wanted.At(list), m.Live.At(list))) == 0 {
				extra := lacking(m.Live.At(list), m.Wanted.At(list))
				if len(lacking(extra, old.At(list))) < len(extra) {
					return true
				}
			}
		}
	}
	return false
}

func isOrderOfWhole(d fieldpath.Difference) bool { return len(d.Path) == 0 && d.IsReorder() }

// listAround returns the innermost list on path whose elements have no names, or nil.
func listAround(path fieldpath.Path) fieldpath.Path {
	for i, step := range slices.Backward(path) {
		if step.InList && step.Key == "" {
			return path[:i]
		}
	}
	return nil
}

// lacking returns the elements of one list that another lacks.
func lacking(list, other any) []any {
	elements, _ := list.([]any)
	others, _ := other.([]any)
	return slices.DeleteFunc(slices.Clone(elements), func(e any) bool {
		return slices.ContainsFunc(others, func(o any) bool { return !fieldpath.Differ(e, o) })
	})
}

// weigh decides about a value that is not stale.
func weigh(s *state, m view.Mismatch) origin {
	if list := listAround(m.Path); m.Old == nil || m.IsReorder() || list != nil && len(lacking(m.Wanted.At(list), m.Live.At(list))) == 0 {
		return history // nothing that a new child has is missing
	}
	var predecessor, oldWanted *view.Child
	if s.before != nil {
		predecessor, _ = s.before.Closest(m.Live)
		oldWanted, _ = s.before.reference.Closest(m.Wanted)
	}
	rewritten := predecessor != nil && fieldpath.Differ(predecessor.At(m.Path), m.New)
	edited := oldWanted != nil && fieldpath.Differ(oldWanted.At(m.Path), m.Old)
	isPod, given := m.Live.Kind == "Pod", s.Gives(m.Old)
	switch {
	case isPod && predecessor != nil && s.before.Has(m.Live) && len(s.Run.Scenario.Profiles) > 0:
		return history // admission changes new Pods, and not those that are edited in place
	case given && (rewritten || edited || s.Interrupted || s.before != nil && predecessor == nil && !isPod):
		return wrong
	case !rewritten && !edited:
		return history // this edit had no part in it
	case passes(m.Path, "annotations") || passes(m.Path, "labels") && (isPod || m.New != nil):
		return doubtful // operators keep their books there
	case m.New == nil, m.InPod() && !passes(m.Path, "env", "args", "command"), edited && !carriesEdits(s, m) && !followsByLine(oldWanted.At(m.Path), m):
		return wrong
	}
	return doubtful
}

func passes(path fieldpath.Path, keys ...string) bool {
	return slices.ContainsFunc(path, func(step fieldpath.Step) bool { return !step.InList && slices.Contains(keys, step.Key) })
}

// carriesEdits reports whether a text, such as a file of configuration, has the values of the edit, whatever else it has.
func carriesEdits(s *state, m view.Mismatch) bool {
	live, isText := m.New.(string)
	wanted, _ := m.Old.(string)
	return isText && wanted != "" && (strings.Contains(live, wanted) || slices.ContainsFunc(s.Edits(), func(e evidence.Edit) bool {
		value := fmt.Sprint(e.New)
		return e.New != nil && strings.Contains(wanted, value) && strings.Contains(live, value)
	}))
}

// followsByLine reports whether a live text is like a new one in each line that the edit changed in new ones, and lacks no line.
func followsByLine(oldWanted any, m view.Mismatch) bool {
	lines := func(value any) []string {
		text, _ := value.(string)
		return strings.Split(text, "\n")
	}
	was, wanted, live := lines(oldWanted), lines(m.Old), lines(m.New)
	return len(wanted) > 1 && len(live) == len(wanted) && !slices.ContainsFunc(slices.Concat(was, wanted), func(line string) bool {
		isWanted := slices.Contains(wanted, line)
		return isWanted != slices.Contains(was, line) && isWanted != slices.Contains(live, line)
	})
}

// isFault reports whether m is stale or wrong. Anything else it excuses, or asks about.
func (t *trial) isFault(s *state, m view.Mismatch) (origin, bool) {
	o := t.originOf(s, m)
	if m.IsReorder() && m.InPod() && t.checkOrder(s, m) {
		return o, false
	}
	if o >= stale && t.keepsOldTemplate(s, m) {
		return o, false
	}
	switch o {
	case history:
		t.use(s, result.History)
		t.note(suite.Fresh, s, "%s differs from a new one at %s, in a value that no edit supplied", m.Live.Kind, m.Path.General())
		return o, false
	case doubtful:
		return o, !t.asks(s, suite.History, "after an edit, %s differs from a new one at %s", m.Live.Kind, m.Path.General())
	}
	return o, !t.servesMany(s, m.Live) || !t.asks(s, suite.SharedChild, "%s, which every resource gets alike, does not follow an edit to one", m.Live)
}
