package evidence

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/scenarios"
)

// avoidTrouble revises the edits between a troubled one and the step that undoes it. They would all be refused along with it.
func (c *Case) avoidTrouble(run *play.Recording, step int) {
	steps := run.Scenario.Steps
	edited := steps[step].Apply
	isVersion := func(s scenarios.Step) bool { return s.Apply != nil && play.Same(s.Apply, edited) }
	if edited == nil || !slices.ContainsFunc(steps[:step], isVersion) || len(run.Checkpoints) == 0 || run.Last().Step != step {
		return
	}
	var was *unstructured.Unstructured
	for _, s := range steps[:step] {
		if isVersion(s) && !slices.Contains(c.dropped, s.Apply) {
			was = s.Apply
		}
	}
	later := steps[step+1:]
	back := slices.IndexFunc(later, func(s scenarios.Step) bool {
		return s != scenarios.Step{} && (!isVersion(s) || reflect.DeepEqual(s.Apply, was))
	})
	snapshot := func(at *play.Checkpoint) *Snapshot {
		return &Snapshot{Checkpoint: at, View: view.New(at.State, at.Inputs, c.Subject.Effective), Run: run}
	}
	if back < 1 || !isVersion(later[back]) || !c.Troubled(snapshot(run.Checkpoints[StartOf(run)]), snapshot(run.Last())) {
		return
	}
	c.dropped = append(c.dropped, edited)
	if !slices.Contains(c.Separable, step) {
		clear(later[:back])
		return
	}
	previous := edited
	for i, s := range later[:back+1] {
		if s.Apply == nil {
			continue
		}
		later[i].Apply = without(s.Apply, was, edited)
		if reflect.DeepEqual(later[i].Apply, previous) {
			later[i] = scenarios.Step{}
		} else {
			previous = later[i].Apply
		}
	}
}

// without returns o less the edit from was to edited, and less the parents that the edit made.
func without(o, was, edited *unstructured.Unstructured) *unstructured.Unstructured {
	o = o.DeepCopy()
	var undo func(at fieldpath.Path, old, now any)
	undo = func(at fieldpath.Path, old, now any) {
		oldMap, wasMap := old.(map[string]any)
		nowMap, isMap := now.(map[string]any)
		oldList, wasList := old.([]any)
		nowList, isList := now.([]any)
		switch {
		case reflect.DeepEqual(old, now):
		case wasMap && isMap:
			for _, key := range slices.Concat(slices.Collect(maps.Keys(oldMap)), slices.Collect(maps.Keys(nowMap))) {
				undo(at.Key(key), oldMap[key], nowMap[key])
			}
		case wasList && isList && len(oldList) == len(nowList):
			for i := range oldList {
				undo(at.Index(i), oldList[i], nowList[i])
			}
		default:
			_ = at.Set(o.Object, runtime.DeepCopyJSONValue(old)) // later edits have left its parents standing
		}
	}
	undo(nil, was.Object, edited.Object)
	return o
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
