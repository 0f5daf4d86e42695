package judge

import (
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

// maxReplacements is how often one write of the user's may make the operator replace a child.
const maxReplacements = 4

const revisionAnnotation = "deployment.kubernetes.io/revision"

// checkRest judges how a span ended.
func (t *trial) checkRest(s *state) {
	if s.Unrest == nil {
		return
	}
	if t.out.Reason = evidence.BlockedRetries(s.Unrest, s.Span); t.out.Reason != "" {
		return
	}
	switch s.Unrest.Cause {
	case sim.Restless:
		t.checkRestless(s)
	case sim.Busy:
		t.checkReplacements(s)
	case sim.InvariantBroken:
		t.fail(s, explain.BrokenInvariant(s.Snapshot))
	default:
		t.fail(s, explain.Stuck(s.Snapshot))
	}
	t.cannotGoOn(s, "")
}

// cannotGoOn ends the trial at a state that never came to rest. Where that has failed no property, the case is inconclusive.
func (t *trial) cannotGoOn(s *state, advice string) {
	if t.open() {
		summary, _, _ := strings.Cut(s.Unrest.Detail, "\n")
		t.out.Reason = summary + advice
	}
}

// checkRestless lets off an operator that is merely slow, unless the bound is the user's own.
func (t *trial) checkRestless(s *state) {
	cycle, found := s.Cycle()
	switch r := s.Reshuffle(); {
	case r != nil:
		t.fail(s, explain.Reshuffled(s.Snapshot, r))
	case found || t.Limits.MaxReconciles != 0:
		t.fail(s, explain.Restless(t.runs, s.Snapshot, cycle))
	default:
		t.checkReplacements(s)
		t.cannotGoOn(s, ", but it was still making progress: raise Limits.MaxReconciles to judge it")
	}
}

// checkReplacements fails if the operator deleted one child again and again, however that ended. Jobs may be retried.
func (t *trial) checkReplacements(s *state) {
	if s.twin != nil {
		return // a fault may give it reason to
	}
	counts := map[[3]string]int{}
	for _, c := range s.OperatorsChanges() {
		if !evidence.BeginsDeletion(c) || c.Resource.Resource == "jobs" {
			continue
		}
		key := [3]string{c.Resource.Resource, c.GetNamespace(), c.GetName()}
		if counts[key]++; counts[key] == maxReplacements*max(s.Writes, 1)+1 && !t.excused(suite.Converges, view.NewChild(c.Object), nil) {
			t.fail(s, explain.ReplacedTooOften(s.Snapshot, c.Object))
		}
	}
}

// checkRemakes fails if the operator fought the garbage collector over a child. A cache that is a moment behind explains only a few rounds.
func (t *trial) checkRemakes(s *state) {
	if requests := s.MostRemade(); len(requests) > maxReplacements && !t.excused(suite.Converges, view.NewChild(requests[0].Changes[0].Object), nil) {
		t.fail(s, explain.RemadeTooOften(s.Snapshot, requests))
	}
}

// checkKnowsItsChildren fails if each reconcile of a resource ends at creating a child that it has already. After a fault, that is for heals to judge.
func (t *trial) checkKnowsItsChildren(s *state) {
	r := s.FailingWrite()
	if t.underFaults || r == nil || r.Verb != "create" || r.Code != http.StatusConflict {
		return
	}
	child := r.Target(s.View)
	if child == nil || child.GetDeletionTimestamp() != nil {
		return
	}
	if owner := s.ResourceAbove(child); owner != nil && owner == s.ResourceAbove(evidence.Sent(r.Entry)) && !t.excused(suite.Converges, child, nil) {
		t.fail(s, explain.CreatedAgain(s.Snapshot, r, child))
	}
}

// checkStaysAtRest fails if a Pod is replaced with no edit, or if each resync changes something.
func (t *trial) checkStaysAtRest(s *state) {
	if !s.Upgraded {
		t.checkNoPodReplaced(s)
	}
	if !s.Resynced {
		return
	}
	// A change at two resyncs in a row is a loop that turns every ten hours, unless it is to a status: that is a heartbeat.
	for _, e := range s.Span {
		if !evidence.IsOperatorsWrite(e) || !t.open() {
			continue
		}
		changes := slices.ContainsFunc(e.Changes, func(c trace.Change) bool {
			return !c.Idle && (c.Type != watch.Modified || slices.ContainsFunc(evidence.Changed(c), matters))
		})
		if changes && s.before.Resynced {
			t.fail(s, explain.ChangesAtEachResync(t.runs, s.Snapshot, e))
			return
		}
		if len(e.Changes) == 0 || changes || e.Resource == "deployments" {
			t.note(suite.Quiet, s, "at rest, the operator still sends %s %s", e.Verb, e.Resource)
		}
	}
}

// matters is false for a status, and for the loss of the revision that Kubernetes notes on a Deployment: it notes that again, and rolls nothing.
func matters(d fieldpath.Difference) bool {
	lost, _ := d.Old.(map[string]any)
	_, hadRevision := lost[revisionAnnotation]
	dropsRevision := d.New == nil && (d.Path[len(d.Path)-1].Key == revisionAnnotation || hadRevision && len(lost) == 1)
	return d.Path[0].Key != "status" && (d.Path[0].Key != "metadata" || !dropsRevision)
}

func (t *trial) checkNoPodReplaced(s *state) {
	for _, pod := range s.before.Pods {
		if s.sound && s.Replaced(pod) {
			if change := changeOf(s, pod); !t.excusesChange(t.checking, s, pod, change) {
				t.fail(s, explain.ReplacedUnedited(s.Snapshot, pod, change.Difference))
			}
			return
		}
	}
}
