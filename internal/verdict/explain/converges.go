package explain

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

// Restless describes passing the bound on reconciles. cycle is empty if nothing repeats.
func Restless(runs *evidence.Case, s *evidence.Snapshot, cycle evidence.Cycle) *result.Finding {
	f := unrest(s)
	if cycle.Turn != nil {
		explainCycle(runs, f, s, cycle.Turn)
	}
	created := evidence.Last(cycle.Turn, func(e *trace.Entry) bool {
		return evidence.IsOperatorsWrite(e) && len(e.Changes) > 0 && e.Changes[0].Old == nil
	})
	for _, custom := range s.Custom {
		if created != nil && slices.Contains(custom.GetFinalizers(), metav1.FinalizerDeleteDependents) {
			return fightsDeletion(s, created, "%s %s is never deleted in the foreground: the operator keeps making its children again", custom.GetKind(), custom.GetName())
		}
	}
	return f
}

// RemadeTooOften describes a deletion that finished only because the garbage collector won a race at last.
func RemadeTooOften(s *evidence.Snapshot, requests []*trace.Entry) *result.Finding {
	last := requests[len(requests)-1]
	return fightsDeletion(s, last, "the operator made %s %d times while its owner was being deleted in the foreground", view.KindAndName(last.Changes[0].Object), len(requests))
}

func fightsDeletion(s *evidence.Snapshot, create *trace.Entry, format string, args ...any) *result.Finding {
	return cite(s, &result.Finding{
		Summary:   fmt.Sprintf(format, args...),
		Mechanism: "it makes children for a resource that is being deleted",
		Remedy:    "Create nothing once the resource has a deletionTimestamp.",
	}, create)
}

// CreatedAgain describes reconciles that all fail, because the child that they create is there.
func CreatedAgain(s *evidence.Snapshot, r *evidence.Rejection, child *view.Child) *result.Finding {
	return cite(s, &result.Finding{
		Summary:   fmt.Sprintf("each reconcile fails to create %s, which the operator has made already", child),
		Mechanism: "it creates " + r.Resource + " that exist",
		Remedy:    "Look the child up first. If you do, check that it still has the labels by which your cache selects.",
	}, r.Entry)
}

// Stuck describes a reconcile that does not return.
func Stuck(s *evidence.Snapshot) *result.Finding {
	f := unrest(s)
	switch {
	case s.Unrest.Cause != sim.Stuck:
		f.Mechanism, f.Remedy = "a reconcile does not return", "Return from Reconcile and requeue, in place of waiting in it."
	case s.Unrest.Contained:
		// Its summary has the advice.
		f.Mechanism, f.Slow = "a goroutine spins", true
	default:
		// It may as well be a socket that the simulator cannot see past.
		f.Mechanism, f.Fatal = "it waits in real time", true
		f.Remedy = "Nothing in a simulation may wait in real time: end the loop, or replace the socket, or release the mutex before the request."
	}
	return f
}

// BrokenInvariant describes the failure of one of the user's own properties.
func BrokenInvariant(s *evidence.Snapshot) *result.Finding {
	name, message, _ := strings.Cut(s.Unrest.Detail, ": ")
	last := evidence.Last(s.Span, func(e *trace.Entry) bool { return e.Actor == trace.Operator && len(e.Changes) > 0 })
	return cite(s, &result.Finding{Property: suite.Property(name), Summary: message}, last)
}

// ChangesAtEachResync describes a loop that turns once for each resync.
func ChangesAtEachResync(runs *evidence.Case, s *evidence.Snapshot, write *trace.Entry) *result.Finding {
	f := &result.Finding{Summary: fmt.Sprintf("each resync makes the operator change %s %s", write.Resource, write.Name)}
	explainCycle(runs, f, s, s.Span)
	return f
}

// ReplacedTooOften describes a child that the operator deleted again and again.
func ReplacedTooOften(s *evidence.Snapshot, o trace.Object) *result.Finding {
	requests := s.OperatorsDeletions(o)
	return cite(s, &result.Finding{
		Summary: fmt.Sprintf("the operator deleted %s %d times for one change", view.KindAndName(o), len(requests)),
		Fields:  s.EditedPaths(), Mechanism: "it deletes " + o.Resource.Resource + " again and again",
		Remedy: "Delete only for a difference that the new child will not have, and then wait for the new one before comparing again.",
	}, requests[len(requests)-1])
}

// explainCycle blames the write that keeps a cycle turning: the recreation of a
// child, else a change to a child, else a change to the resource itself.
func explainCycle(runs *evidence.Case, f *result.Finding, s *evidence.Snapshot, turn trace.Trace) {
	var best *trace.Entry
	rank := func(e *trace.Entry) int {
		switch c := e.Changes[0]; {
		case c.Type == watch.Added && c.Resource.Resource != "controllerrevisions":
			return 3
		case c.Creator == trace.Operator && e.Verb != "delete":
			return 2
		}
		return 1
	}
	for _, e := range turn {
		if e.Actor == trace.Operator && len(e.Changes) > 0 && !e.Changes[0].Idle && (best == nil || rank(e) > rank(best)) {
			best = e
		}
	}
	if best == nil {
		f.Summary += ", though it changes nothing"
		f.Remedy = "Requeue after a delay, and not at once."
		return
	}
	c := best.Changes[0]
	cite(s, f, best)
	if rank(best) == 3 {
		if i := slices.IndexFunc(turn, func(e *trace.Entry) bool {
			return e.Actor == trace.Operator && e.Verb == "delete" && e.Resource == best.Resource
		}); i >= 0 {
			cite(s, f, turn[i])
		}
		f.Summary = fmt.Sprintf("the operator deletes and recreates %s for ever", view.KindAndName(c.Object))
		blameAdmission(runs, f, s, best)
		return
	}
	if rank(best) == 1 {
		// Writes that the server ignores may be what the status is about.
		if i := slices.IndexFunc(turn, func(e *trace.Entry) bool {
			return e.Actor == trace.Operator && e.IsWrite() && !e.DryRun && e.Message == "" && len(e.Changes) == 0 && e.Name != best.Name
		}); i >= 0 {
			idle := turn[i]
			f.Summary = fmt.Sprintf("the operator writes %s %s for ever, though the server stores it as it was", idle.Resource, idle.Name)
			f.Remedy = "Compare with what the server would store: fill in its defaults, compare quantities by value, or use a dry run."
			cite(s, f, idle)
			return
		}
	}
	differences := evidence.Changed(c)
	if len(differences) == 0 {
		return
	}
	d := differences[0]
	other := previousWriter(s.Span, best, d.Path)
	f.Fields = []string{d.Path.String()}
	f.Blame = []result.Blame{blame(view.KindAndName(c.Object), d, other, "the operator")}
	if other == "the operator" {
		f.Summary = fmt.Sprintf("the operator rewrites %s of %s for ever", d.Path, view.KindAndName(c.Object))
		f.Remedy = "Write a value only when what it stands for has changed: each write is an event, which brings the next pass."
		blameDefaults(f, s, best)
	} else {
		f.Summary = fmt.Sprintf("the operator and %s undo each other's change to %s of %s for ever", other, d.Path, view.KindAndName(c.Object))
		f.Remedy = "Leave a field alone that another writer manages, for example by server-side apply without it."
	}
}

// previousWriter names who last changed path in the object that write changed.
func previousWriter(span trace.Trace, write *trace.Entry, path fieldpath.Path) string {
	for _, e := range slices.Backward(span[:max(0, slices.Index(span, write))]) {
		for _, c := range e.Changes {
			if c.GetUID() == write.Changes[0].GetUID() && evidence.Touches(c, path) {
				return actorName(e.Actor)
			}
		}
	}
	return actorName(trace.Operator)
}
