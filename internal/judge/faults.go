package judge

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/play"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/view"
	"github.com/settle/settle/properties/suite"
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
		return ref.Kind != "Namespace" && !slices.ContainsFunc(applied, func(o *unstructured.Unstructured) bool { return o.GetKind() == ref.Kind && o.GetName() == ref.Name })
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

// judgeFaults compares each checkpoint of a run with faults with that of the run without.
func (t *trial) judgeFaults(run *play.Recording) {
	if !t.options.Generated {
		if t.err = t.rejections(run); t.err != nil {
			return
		}
	}
	for _, s := range t.statesOf(run) {
		var calm *state
		for _, c := range t.states {
			if c.Step <= s.Step && !c.Resynced && (calm == nil || c.Step > calm.Step) {
				calm = c
			}
		}
		if t.checkOwn(s); !t.open() {
			return
		}
		if calm == nil {
			continue
		}
		s.reference, s.sound = calm.reference, calm.sound
		property := suite.Recovers
		if s.Tampered {
			property = suite.Heals
		}
		if len(run.Rejected) != len(calm.run.Rejected) || !t.applies(property, s) || !s.sound && slices.ContainsFunc(s.Span, harmsChildren) {
			return // the runs have parted for good reason, so later states cannot be compared
		}
		if t.checkDeletion(s); s.sound && t.open() {
			t.checkRecovered(property, s, calm)
			t.checkNothingDestroyed(s, calm)
		}
	}
}

func harmsChildren(e *trace.Entry) bool {
	return e.Actor == trace.Intruder || e.Actor == trace.User && e.Verb != "create"
}

func (t *trial) checkRecovered(property suite.Property, s, calm *state) {
	const instead = "the same steps without faults"
	fail := func(f *result.Finding, about *view.Child) {
		if t.citeLastReconcile(f, s); about != nil && property == suite.Heals && !slices.ContainsFunc(s.Span, isReconcile) {
			f.Detail = append(f.Detail, "No reconcile followed the change.")
			f.Remedy = fmt.Sprintf("Watch the kind %s, with Owns or Watches, and let this event through.", about.Kind)
		}
		if property == suite.Recovers {
			t.blameAbandoned(f, s)
		}
		t.fail(s, f)
	}
	if !s.Orphaned {
		// Where the run without faults is itself unlike a new creation, it is the better guide.
		guide := &reference{state: calm}
		if calm.Pristine {
			guide = calm.reference
		}
		for _, pick := range []func(*view.View) []*view.Child{others, pods} {
			if odd, extra := t.imbalance(property, guide, s.View, pick); odd != nil {
				fail(imbalanceFinding(property, odd, extra, instead), odd)
				return
			}
		}
	}
	for _, child := range slices.Concat(s.Pods, s.Others) {
		_, fromCalm := calm.Closest(child)
		if len(fromCalm) == 0 || s.Orphaned {
			continue
		}
		for _, m := range t.mismatches(property, s.reference, child) {
			if twin, _ := calm.Closest(child); differ(value(twin, m), m.Old) || isImmutable(m) {
				continue
			}
			writer := lastWriter(s, child, m.Path)
			foreign := writer == trace.Intruder || writer == trace.User
			switch {
			case foreign && m.Old == nil:
				// Another writer's own key is not the operator's to remove.
			case child.Kind == "Pod" && stalledByKubernetes(s, child, m.wanted):
				t.note(property, s.Step, "%s waits for an unready Pod of an older revision, as Kubernetes does", child.Workload)
				return
			case foreign || m.New == nil || t.isStale(s, child, m.Difference):
				fail(&result.Finding{
					Property: property, Summary: fmt.Sprintf("%s keeps %s = %s, unlike after %s", child, m.Path, show(m.New), instead),
					Fields: []string{m.Path.String()}, Blame: []result.Blame{m.blame(writer)},
					Remedy: "Compare with the live child on every pass, and keep retrying for as long as it differs.",
				}, child)
				return
			default:
				t.noteHistory(s, m)
			}
		}
	}
	if why := t.unhealthy(s); why != "" && t.unhealthy(calm) == "" {
		fail(&result.Finding{Property: property, Summary: why + ", unlike after " + instead, Remedy: "Keep retrying for as long as the resource is not as specified."}, nil)
	}
}

// blameAbandoned names a request that a fault made fail and that never got through.
// Whatever is then missing or stale, giving up is the bug.
func (t *trial) blameAbandoned(f *result.Finding, s *state) {
	var failed []*trace.Entry
	for _, e := range s.Span {
		if e.Actor != trace.Operator || e.Kind != trace.Request || e.Resource == "events" {
			continue
		}
		if e.Injected && len(e.Changes) == 0 {
			failed = append(failed, e)
		} else {
			failed = slices.DeleteFunc(failed, func(earlier *trace.Entry) bool { return sameRequest(e, earlier) })
		}
	}
	if len(failed) == 0 {
		return
	}
	last := failed[len(failed)-1]
	tries := len(slices.DeleteFunc(failed, func(e *trace.Entry) bool { return !sameRequest(e, last) }))
	f.Site, f.Mechanism = last.Site(), "a failed request is not retried"
	detail := fmt.Sprintf("Its request to %s %s failed, and it never tried again.", last.Verb, last.Resource)
	if tries > 1 {
		f.Mechanism = "it stops retrying a failed request"
		detail = fmt.Sprintf("Its request to %s %s failed %d times, and then it stopped trying.", last.Verb, last.Resource, tries)
	}
	f.Detail = append(f.Detail, detail)
}

func sameRequest(a, b *trace.Entry) bool {
	return a.Verb == b.Verb && a.Resource == b.Resource && a.Namespace == b.Namespace && a.Name == b.Name
}

func value(c *view.Child, m mismatch) any {
	v, _ := m.Path.Get(c.Content)
	return v
}

// checkNothingDestroyed fails if a fault of the API or of a cache made the
// operator delete a child more often than it does without.
func (t *trial) checkNothingDestroyed(s, calm *state) {
	if s.Interrupted || s.Tampered || calm.Step != s.Step || s.before != nil && !s.before.sound || slices.ContainsFunc(s.Span, func(e *trace.Entry) bool {
		kind := fault.Kind(e.Verb)
		// A cache from before an edit cannot be told from a revert.
		return e.Kind == trace.Fault && (kind == fault.Evict || kind == fault.Unready || kind == fault.ImagePull || kind == fault.StaleRestart && t.showsOlderSpec(s))
	}) {
		return
	}
	byOperator := func(span trace.Trace, c *view.Child) []*trace.Entry {
		return slices.DeleteFunc(deletions(span, c), func(e *trace.Entry) bool { return e.Actor != trace.Operator })
	}
	for _, child := range s.All() {
		if got := byOperator(s.Span, child); child.Named() && len(got) > len(byOperator(calm.Span, child)) && !t.Excused(suite.Recovers, child.Kind, nil) {
			f := &result.Finding{
				Property: suite.Recovers, Summary: fmt.Sprintf("the operator deleted %s, which it leaves alone without faults", child),
				Fields: []string{child.Kind}, Remedy: "Before destroying anything, confirm the reason with an uncached read, and delete by UID.",
			}
			t.cite(s, f, got[len(got)-1])
			t.fail(s, f)
			return
		}
	}
}

// showsOlderSpec reports whether the cache that s restarted onto may be from before an edit.
func (t *trial) showsOlderSpec(s *state) bool {
	f := s.run.Scenario.Steps[s.Step].Fault
	var missed []trace.Change
	for _, e := range s.run.Trace[:slices.Index(s.run.Trace, s.Span[0])] {
		for _, c := range e.Changes {
			if f != nil && c.Resource.Resource == f.Resource && c.Creator == trace.User {
				missed = append(missed, c)
			}
		}
	}
	if len(missed) == 0 {
		return wasEdited(s)
	}
	return slices.ContainsFunc(missed[max(0, len(missed)-max(f.Count, 1)):], func(c trace.Change) bool {
		return c.Old != nil && !slices.ContainsFunc(s.Custom, func(now *unstructured.Unstructured) bool {
			return now.GetName() == c.GetName() && !differ(view.Content(now), view.Content(c.Old))
		})
	})
}

func wasEdited(s *state) bool {
	first := map[string]*unstructured.Unstructured{}
	for ; s != nil; s = s.before {
		for _, in := range s.Inputs {
			key := in.GetKind() + "/" + in.GetName()
			if first[key] != nil && differ(first[key].Object, in.Object) || s.Interrupted {
				return true
			}
			first[key] = in
		}
	}
	return false
}
