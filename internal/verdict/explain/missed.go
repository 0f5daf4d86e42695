package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/podrefs"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/trace"
)

// MissedEdit describes a child that still has what earlier inputs asked for.
func MissedEdit(runs *evidence.Case, s, fresh *evidence.Snapshot, property suite.Property, m view.Mismatch) *result.Finding {
	f := &result.Finding{
		Property: property,
		Summary:  fmt.Sprintf("an edit never reached %s: %s is still %s", m.Live, m.Path, show(m.New)),
		Fields:   append([]string{m.Path.String()}, s.EditedPaths()...),
		Blame:    blameMismatch(m, "the operator, before the edit"),
		Remedy:   "Update the child when it differs, removals included, or write it with server-side apply.",
	}
	target := cmp.Or(m.Live.Workload, m.Live)
	if m.Live.Kind == "Pod" {
		traceRollout(f, s, fresh, m)
	}
	// Code that copies a child's labels nearly always copies its annotations too, and one helper does so for every kind.
	if isOwnMetadata := !m.InPod() && m.Path[0].Key == "metadata"; isOwnMetadata && m.Old == nil {
		f.Mechanism = "a removed label or annotation stays"
	} else if isOwnMetadata {
		f.Mechanism = "a label or annotation misses a " + m.Live.Kind
	}
	if m.InPod() && f.Mechanism == "" {
		if tried := neverUpdated(runs, s, target); len(tried) > 0 {
			f.Property, f.Mechanism = suite.Rollout, "no edit reaches a "+target.Kind
			f.Detail = append(f.Detail, fmt.Sprintf("No edit reaches the Pods of %s: nor does one to %s.", target, strings.Join(tried, " or ")))
			f.Remedy = "The operator creates this child and never brings its Pods up to date. " + f.Remedy
		}
	}
	return cite(s, f, s.LastWrite(target))
}

// traceRollout says how far an edit got on its way to a Pod.
func traceRollout(f *result.Finding, s, fresh *evidence.Snapshot, m view.Mismatch) {
	progress := "How far it got: CR yes, Pods no."
	f.Remedy = "Compare the whole desired Pod with the one last asked for, for example by a hash in an annotation."
	if workload := m.Live.Workload; workload != nil {
		now, _ := m.Path.Get(m.Live.Template())
		want, _ := m.Path.Get(m.Wanted.Template())
		// A value that admission derives is in neither template.
		if fieldpath.Differ(now, want) || now == nil && fieldpath.Differ(m.Live.Template(), m.Wanted.Template()) {
			progress = fmt.Sprintf("How far it got: CR yes, template of %s no, Pods no.", workload)
			f.Remedy = "Compare the whole template, removals included, or write it with server-side apply."
		} else {
			progress = fmt.Sprintf("How far it got: CR yes, template of %s yes, Pods no%s.", workload, brake(workload))
			f.Mechanism = "the template is written and the roll stalls"
			f.Remedy = "The template is right, so look at what should release the roll."
		}
	}
	f.Detail = append(f.Detail, progress)
	target, hidden := cmp.Or(m.Live.Workload, m.Live), hiddenDefaults(s, fresh, m.Wanted)
	// An operator that sends the child again has been woken, and still finds it changed.
	last := s.LastWrite(target)
	resent := len(hidden) > 0 && last != nil && changesNothing(last) && slices.Contains(s.Span, last)
	if e := unheardEvent(s, target); e != nil && !resent {
		f.Detail = append(f.Detail, fmt.Sprintf("The operator was sent %s %s/%s, and no reconcile followed.", e.Verb, e.Resource, e.Name))
		f.Mechanism = "an event about " + e.Resource + " is dropped"
		f.Remedy = "Let that event through the predicate, or requeue until the roll is done."
	} else if len(hidden) > 0 {
		f.Detail = append(f.Detail, "The server defaulted values that the CR leaves out: "+strings.Join(hidden[:min(3, len(hidden))], ", ")+".")
		f.Fields = append(f.Fields, hidden[0])
		if f.Mechanism != "" {
			f.Mechanism += ", with a value given in part"
		}
		f.Remedy += " A comparison that lacks those defaults always finds a change."
	}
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
func unheardEvent(s *evidence.Snapshot, c *view.Child) *trace.Entry {
	var edited *trace.Entry
	for _, e := range slices.Backward(s.Span) {
		switch {
		case evidence.IsReconcile(e):
			return nil
		case e.Kind == trace.Event && e.Resource == c.Resource.Resource && e.Name == c.GetName():
			return e
		case e.Kind == trace.Event:
			edited = e
		}
	}
	return edited
}

// WrongValue describes a child that an update has left unlike a new one.
func WrongValue(s *evidence.Snapshot, property suite.Property, m view.Mismatch) *result.Finding {
	if m.InPod() {
		property = suite.Rollout
	}
	return cite(s, &result.Finding{
		Property: property,
		Summary:  fmt.Sprintf("after an edit, %s has %s = %s, where a new one has %s", m.Live, m.Path, show(m.New), show(m.Old)),
		Fields:   append([]string{m.Path.String()}, s.EditedPaths()...),
		Blame:    blameMismatch(m, "the operator, when it updates"),
		Remedy:   "Build the child with the same code for an update as for a creation. If only a first start is meant to have this value, excuse the path.",
	}, s.LastWrite(cmp.Or(m.Live.Workload, m.Live)))
}

// StaleDigest describes a Pod that keeps the digest of configuration that has changed.
func StaleDigest(s *evidence.Snapshot, m view.Mismatch, config podrefs.Ref) *result.Finding {
	return cite(s, &result.Finding{
		Summary: fmt.Sprintf("%s/%s changed, but %s keeps the old digest in %s, and so was never restarted", config.Resource, config.Name, m.Live, m.Path),
		Fields:  append([]string{m.Path.String()}, s.EditedPaths()...), Blame: blameMismatch(m, "the operator, before the edit"),
		Mechanism: "the digest of changed configuration stays old",
		Remedy:    "Compute the digest from the configuration that this pass writes, and update the template with it.",
	}, s.LastWrite(cmp.Or(m.Live.Workload, m.Live)))
}

// StaleJob describes an edit for which no Job was made.
func StaleJob(s *evidence.Snapshot, m view.Mismatch) *result.Finding {
	return cite(s, &result.Finding{
		Summary: fmt.Sprintf("an edit never reached %s: %s is still %s", m.Live, m.Path, show(m.New)),
		Fields:  append([]string{m.Path.String()}, s.EditedPaths()...), Blame: blameMismatch(m, "the operator, before the edit"),
		Mechanism: "no Job is made for an edit",
		Remedy:    "A Job's template cannot change, so make a new Job. If the resource is meant to run only once, list its fields under CreateOnly.",
	}, s.LastWrite(m.Live))
}
