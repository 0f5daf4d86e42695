package judge

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/play"
	"github.com/settle/settle/internal/view"
	"github.com/settle/settle/scenarios"
)

const (
	rememberedReferences = 64
	// secondStart shifts a second creation in time, so that timestamps differ between the two.
	secondStart = time.Hour + time.Minute + time.Second
)

// reference is what creating some inputs in an empty cluster gives.
type reference struct {
	*state
	// second is another such creation. It is made only when a difference needs explaining.
	second *state
}

func (t *trial) reference(s *state) *reference {
	if s.Pristine {
		return &reference{state: s}
	}
	return &reference{state: t.create(s, 0)}
}

// create makes s's inputs afresh. Each variant has its own seed and start time.
// If the run fails, the trial has the error and s stands in.
func (t *trial) create(s *state, variant int) *state {
	scenario := scenarios.Scenario{Version: scenarios.Version, Operator: t.scenario.Operator, Profiles: t.scenario.Profiles}
	if variant > 0 {
		scenario.Seed = t.scenario.Seed + uint64(variant)*0x9e3779b9
		scenario.Steps = append(scenario.Steps, scenarios.Step{Advance: &metav1.Duration{Duration: secondStart}})
	}
	// Supporting objects first: one added by a later step may be needed from the start.
	for _, custom := range []bool{false, true} {
		for _, in := range s.Inputs {
			if t.IsCustom(in) == custom {
				scenario.Steps = append(scenario.Steps, scenarios.Step{Apply: in})
			}
		}
	}
	data, _ := json.Marshal([]any{scenario, s.Previous, t.Limits}) // plain data always encodes
	key := sha256.Sum256(data)
	if known, ok := t.references.Get(key); ok && !t.options.Exact {
		return known.(*state)
	}
	run := t.play(scenario, play.Options{Previous: s.Previous})
	if t.err != nil {
		return s
	}
	states := t.statesOf(run)
	created := states[len(states)-1]
	t.references.Add(key, created)
	return created
}

func (t *trial) second(r *reference) *state {
	if r.second == nil {
		r.second = t.create(r.state, 1)
	}
	return r.second
}

// varies reports whether two creations of the same inputs disagree about path
// in c, a child in r: a name, a password, a time.
func (t *trial) varies(r *reference, c *view.Child, path fieldpath.Path) bool {
	known, place := t.random, c.Slot+" "+path.String()
	if c.Kind == "Secret" && !t.options.Exact {
		known, place = t.passwords, path.String()
	}
	if !known[place] {
		twin, differences := t.second(r).Closest(c)
		if twin == nil {
			return true
		}
		known[place] = slices.ContainsFunc(differences, func(d fieldpath.Difference) bool {
			return !d.IsReorder() && (path.Covers(d.Path) || d.Path.Covers(path))
		})
	}
	return known[place]
}

// earlier returns the references of the states before s, the latest first.
func (t *trial) earlier(s *state) (references []*reference) {
	for before := s.before; before != nil; before = before.before {
		if before.reference != nil && before.reference != s.reference && !slices.Contains(references, before.reference) {
			references = append(references, before.reference)
		}
	}
	return references
}

// isStale reports whether d.New, the live value in c, is what some earlier inputs
// asked for. Any other difference is history that no edit supplied.
func (t *trial) isStale(s *state, c *view.Child, d fieldpath.Difference) bool {
	for _, r := range t.earlier(s) {
		for _, old := range r.InSlot(c.Slot) {
			was, _ := d.Path.Get(old.Content)
			differences := fieldpath.Diff(was, d.New)
			if len(differences) == 0 || d.IsReorder() && !slices.ContainsFunc(differences, isOrderOfWhole) && slices.ContainsFunc(fieldpath.Diff(was, d.Old), isOrderOfWhole) {
				return true
			}
		}
	}
	return false
}

func isOrderOfWhole(d fieldpath.Difference) bool { return len(d.Path) == 0 && d.IsReorder() }
