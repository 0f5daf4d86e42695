package judge

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/trace"
)

var templatePath = fieldpath.MustParse("spec.template")

// checkStalePods fails if a Pod still has a value that only earlier inputs asked for.
func (t *trial) checkStalePods(s *state) {
	property := suite.Rollout
	if s.before != nil && s.before.reference != nil && t.unhealthy(s.before.reference.state) != "" && len(s.before.Pods) > 0 {
		property = suite.Fresh // a bad edit was corrected
	}
	hold := t.holdAt(s)
	for _, pod := range s.Pods {
		if hold.covers(pod) || s.Orphaned {
			continue
		}
		for _, m := range t.mismatches(property, s.reference, pod) {
			switch {
			case !t.isStale(s, pod, m.Difference):
				t.noteHistory(s, m)
			case stalledByKubernetes(s, pod, m.wanted):
				s.sound = false
				t.note(property, s.Step, "%s waits for an unready Pod of an older revision, as Kubernetes does; deleting that Pod would free it", pod.Workload)
				return
			case m.IsReorder() && t.checkOrder(s, m):
				return
			default:
				t.fail(s, t.missedRollout(s, property, m))
				return
			}
		}
	}
}

func (t *trial) noteHistory(s *state, m mismatch) {
	if m.IsReorder() && t.checkOrder(s, m) {
		return
	}
	t.note(suite.Fresh, s.Step, "%s differs from a new one at %s, in a value that no edit supplied", m.live.Kind, m.Path.General())
}

func (t *trial) missedRollout(s *state, property suite.Property, m mismatch) *result.Finding {
	f := &result.Finding{
		Property: property,
		Summary:  fmt.Sprintf("an edit never reached %s: %s is still %s", m.live, m.Path, show(m.New)),
		Fields:   append([]string{m.Path.String()}, editedPaths(s)...),
		Blame:    []result.Blame{m.blame("the operator, before the edit")},
	}
	progress := "How far it got: CR yes, Pods no."
	f.Remedy = "Compare the whole desired Pod with the one last asked for, for example by a hash in an annotation."
	target := m.live
	if workload := m.live.Workload; workload != nil {
		target = workload
		now, _ := m.Path.Get(m.live.Template())
		want, _ := m.Path.Get(m.wanted.Template())
		if differ(now, want) {
			progress = fmt.Sprintf("How far it got: CR yes, template of %s no, Pods no.", workload)
			f.Remedy = "Compare the whole template, removals included, or write it with server-side apply."
		} else {
			progress = fmt.Sprintf("How far it got: CR yes, template of %s yes, Pods no%s.", workload, brake(workload))
			f.Mechanism = "the template is written and the roll stalls"
			f.Remedy = "The template is right, so look at what should release the roll."
		}
	}
	f.Detail = append(f.Detail, progress)
	if e := unheardEvent(s, target); e != nil {
		f.Detail = append(f.Detail, fmt.Sprintf("The operator was sent %s %s/%s, and no reconcile followed.", e.Verb, e.Resource, e.Name))
		f.Mechanism = "an event about " + e.Resource + " is dropped"
		f.Remedy = "Let that event through the predicate, or requeue until the roll is done."
	} else if hidden := t.hiddenDefaults(s, m.wanted); len(hidden) > 0 {
		f.Detail = append(f.Detail, "The server defaulted values that the CR leaves out: "+strings.Join(hidden[:min(3, len(hidden))], ", ")+".")
		f.Fields = append(f.Fields, hidden[0])
		f.Remedy += " A comparison that lacks those defaults always finds a change."
	}
	if e := lastWrite(s, target); e != nil {
		t.cite(s, f, e)
	}
	return f
}

func brake(workload *view.Child) string {
	switch w := workload.Object.Object.(type) {
	case *appsv1.StatefulSet:
		if roll := w.Spec.UpdateStrategy.RollingUpdate; roll != nil && roll.Partition != nil && *roll.Partition > 0 {
			return fmt.Sprintf(" (its partition stays at %d)", *roll.Partition)
		}
		if w.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			return " (it rolls only when a Pod is deleted)"
		}
	case *appsv1.Deployment:
		if w.Spec.Paused {
			return " (it is paused)"
		}
	}
	return ""
}

// unheardEvent returns the last event about c, if no reconcile came after it.
// If none came at all, it returns the edit's own event.
func unheardEvent(s *state, c *view.Child) *trace.Entry {
	var edited *trace.Entry
	for _, e := range slices.Backward(s.Span) {
		switch {
		case isReconcile(e):
			return nil
		case e.Kind == trace.Event && e.Resource == c.Resource.Resource && e.Name == c.GetName():
			return e
		case e.Kind == trace.Event:
			edited = e
		}
	}
	return edited
}

// lastWrite returns the operator's latest write to c up to s.
func lastWrite(s *state, c *view.Child) *trace.Entry {
	for ; s != nil; s = s.before {
		for _, e := range slices.Backward(s.Span) {
			if e.Actor == trace.Operator && e.IsWrite() && !e.DryRun && e.Resource == c.Resource.Resource && e.Name == c.GetName() {
				return e
			}
		}
	}
	return nil
}
