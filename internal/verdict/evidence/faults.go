package evidence

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/trace"
)

// withoutFaults returns the scenario less its faults and other writers. Steps
// keep their numbers, so that the checkpoints of the two runs can be paired.
func withoutFaults(scenario scenarios.Scenario) (calm scenarios.Scenario, hadAny bool) {
	calm = scenario
	calm.Steps = slices.Clone(scenario.Steps)
	var applied []*unstructured.Unstructured
	isChild := func(ref scenarios.Ref) bool {
		isApplied := func(o *unstructured.Unstructured) bool { return o.GetKind() == ref.Kind && o.GetName() == ref.Name }
		return ref.Kind != "Namespace" && !slices.ContainsFunc(applied, isApplied)
	}
	for i, step := range scenario.Steps {
		switch {
		case step.Apply != nil:
			applied = append(applied, step.Apply)
		case step.Fault != nil && play.Waits(*step.Fault) && step.Wait == nil, step.Expect != nil && hadAny:
			calm.Steps[i], hadAny = scenarios.Step{}, true
		case step.Fault != nil, step.Patch != nil && isChild(step.Patch.Ref), step.Delete != nil && isChild(step.Delete.Ref):
			calm.Steps[i], hadAny = scenarios.Step{Settle: true, Wait: step.Wait}, true
		}
	}
	return calm, hadAny
}

// HasFault reports whether a fault of one of these kinds took effect in the span.
func (s *Snapshot) HasFault(kinds ...fault.Kind) bool {
	return slices.ContainsFunc(s.Span, func(e *trace.Entry) bool { return e.Kind == trace.Fault && slices.Contains(kinds, fault.Kind(e.Verb)) })
}

// UnfiredFaults returns the steps of a run whose faults met nothing to act on.
func UnfiredFaults(run *play.Recording) (steps []int) {
	for i, step := range run.Scenario.Steps {
		var since trace.Trace
		for _, c := range run.Checkpoints {
			if c.Step >= i {
				since = append(since, c.Span...)
			}
		}
		if step.Fault != nil && len(since) > 0 && !fired(*step.Fault, since, run.Trace) {
			steps = append(steps, i)
		}
	}
	return steps
}

func fired(f fault.Fault, since, whole trace.Trace) bool {
	matches := func(pattern, name string) bool {
		matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
		return pattern == "" || matched
	}
	onResource := func(e *trace.Entry) bool {
		resource, _, _ := strings.Cut(e.Resource, "/")
		return matches(f.Resource, resource) || f.Resource == e.Resource
	}
	switch f.Kind {
	case fault.Random:
		return true // it is left to chance
	case fault.APIError:
		return slices.ContainsFunc(since, func(e *trace.Entry) bool { return e.Injected && onResource(e) })
	case fault.Lag:
		return slices.ContainsFunc(since, func(e *trace.Entry) bool { return e.Kind == trace.Event && onResource(e) })
	case fault.StaleRestart, fault.BrokenWatch:
		return slices.ContainsFunc(whole, func(e *trace.Entry) bool { return e.Actor == trace.Operator && e.Verb == "watch" && onResource(e) })
	case fault.Unready, fault.ImagePull:
		return slices.ContainsFunc(since, func(e *trace.Entry) bool { return e.Resource == "pods/status" && matches(f.Name, e.Name) })
	}
	return slices.ContainsFunc(since, func(e *trace.Entry) bool { return e.Kind == trace.Fault && e.Verb == string(f.Kind) })
}

// RestartedOntoOlderSpec reports whether the operator restarted onto a cache that may be from before an edit.
func (s *Snapshot) RestartedOntoOlderSpec() bool {
	if !s.HasFault(fault.StaleRestart) {
		return false
	}
	missed := s.missedByRestart()
	if len(missed) == 0 {
		return s.wasEdited()
	}
	return slices.ContainsFunc(missed, func(c missedChange) bool {
		// What the operator itself wrote there is no edit.
		return c.actor != trace.Operator && c.Old != nil && !slices.ContainsFunc(s.Custom, func(now *unstructured.Unstructured) bool {
			return now.GetName() == c.GetName() && !fieldpath.Differ(view.Content(now), view.Content(c.Old))
		})
	})
}

// RestartedOntoNamesake reports whether the operator restarted onto a cache that may hold an earlier resource in the place of today's.
func (s *Snapshot) RestartedOntoNamesake() bool {
	return s.HasFault(fault.StaleRestart) && slices.ContainsFunc(s.missedByRestart(), func(c missedChange) bool {
		return slices.ContainsFunc(s.Custom, func(now *unstructured.Unstructured) bool {
			return now.GetName() == c.GetName() && now.GetUID() != c.GetUID()
		})
	})
}

type missedChange struct {
	trace.Change
	actor string
}

// missedByRestart returns the changes to the user's objects that the stale cache of s's step lacks.
func (s *Snapshot) missedByRestart() (missed []missedChange) {
	f := s.Run.Scenario.Steps[s.Step].Fault
	if f == nil {
		return nil
	}
	for _, e := range s.Run.Trace[:slices.Index(s.Run.Trace, s.Span[0])] {
		for _, c := range e.Changes {
			if c.Resource.Resource == f.Resource && c.Creator == trace.User {
				missed = append(missed, missedChange{c, e.Actor})
			}
		}
	}
	return missed[max(0, len(missed)-max(f.Count, 1)):]
}

func (s *Snapshot) wasEdited() bool {
	latest := map[string]*unstructured.Unstructured{}
	for ; s != nil; s = s.Before {
		for _, in := range s.Inputs {
			key := in.GetKind() + "/" + in.GetName()
			if latest[key] != nil && fieldpath.Differ(latest[key].Object, in.Object) || s.Interrupted {
				return true
			}
			latest[key] = in
		}
	}
	return false
}
