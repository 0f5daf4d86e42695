package evidence

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/scenarios"
)

// turnBack counts the edits between a troubled one and the step that undoes it. They would all be refused along with it.
func (c *Case) turnBack(run *play.Recording, step int) int {
	n, edited := len(run.Checkpoints), run.Scenario.Steps[step].Apply
	if edited == nil || n < 2 || run.Last().Step != step || run.Checkpoints[n-2].Previous {
		return 0
	}
	later := run.Scenario.Steps[step+1:]
	back := slices.IndexFunc(later, func(s scenarios.Step) bool {
		return s.Apply == nil || !play.Same(s.Apply, edited) ||
			slices.ContainsFunc(run.Checkpoints[n-2].Inputs, func(was *unstructured.Unstructured) bool { return reflect.DeepEqual(was, s.Apply) })
	})
	if back < 1 || later[back].Apply == nil || !play.Same(later[back].Apply, edited) {
		return 0
	}
	snapshot := func(at *play.Checkpoint) *Snapshot {
		return &Snapshot{Checkpoint: at, View: view.New(at.State, at.Inputs, c.Subject.Effective), Run: run}
	}
	if !c.Troubled(snapshot(run.Checkpoints[StartOf(run)]), snapshot(run.Last())) {
		return 0
	}
	return back
}

// StartOf returns the index of the last checkpoint before the first edit.
func StartOf(run *play.Recording) (start int) {
	for start+1 < len(run.Checkpoints) && run.Checkpoints[start+1].Pristine && run.Checkpoints[start+1].Writes > 0 {
		start++
	}
	return start
}

// WasRejected reports whether the server said no to s's step.
func (s *Snapshot) WasRejected() bool {
	return slices.ContainsFunc(s.Run.Rejected, func(r play.Rejection) bool { return r.Step == s.Step })
}

// HasInputsOf reports whether the user asks for the same at both, in the same words.
func (s *Snapshot) HasInputsOf(other *Snapshot) bool {
	return reflect.DeepEqual(s.Inputs, other.Inputs)
}

// HasChildrenOf reports whether both have the same children, with the same content and digests.
func (s *Snapshot) HasChildrenOf(other *Snapshot) bool {
	unmatched := slices.Concat(other.All(), other.Claims)
	for _, c := range slices.Concat(s.All(), s.Claims) {
		i := slices.IndexFunc(unmatched, func(twin *view.Child) bool {
			return twin.Slot == c.Slot && !fieldpath.Differ(twin.Content, c.Content) && !fieldpath.Differ(twin.Digests, c.Digests)
		})
		if i < 0 {
			return false
		}
		unmatched = slices.Delete(unmatched, i, i+1)
	}
	return len(unmatched) == 0
}

// Keeps reports whether s's inputs still have all that the edit to earlier brought.
func (s *Snapshot) Keeps(earlier *Snapshot) bool {
	return !slices.ContainsFunc(earlier.Edits(), func(e Edit) bool { return s.Input(e.Object) == nil || !e.StandsIn(s.Input(e.Object).Object) })
}
