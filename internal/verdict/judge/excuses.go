package judge

import (
	"slices"

	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
)

// qualify decides whether s can be compared with its reference.
func (t *trial) qualify(s *state) {
	fresh := s.reference
	if s.excuse != "" {
		return
	}
	if call := failedCall(slices.Concat(s.LastingErrors(), fresh.LastingErrors())); call != "" {
		t.out.Reason = call
		return
	}
	why := t.refusedAfresh(s)
	switch {
	case why != "":
		t.refuse(s, why)
	case t.isHeldBySettings(s) && s.Pristine && !s.IsEmpty():
		// There has been no edit to excuse, but the operator need not undo what faults do.
	case t.isHeldBySettings(s):
		t.excuse(s, result.Held)
	case t.unfinished(fresh.Snapshot) != "", fresh.IsEmpty() && !s.IsEmpty() && len(s.Deleted) == 0 && len(fresh.Custom) > 0:
		t.excuse(s, result.NoReference)
	case t.undeleted, t.entangled && len(s.Custom) > 1:
		t.excuse(s, result.NoReference)
	case fresh.IsEmpty() && s.IsEmpty() && len(t.Invariants) == 0 && (s.before == nil || s.before.IsEmpty()):
		t.excuse(s, result.NoChild)
		s.sound = true // so it should stay under faults
	default:
		s.sound = true
	}
}

// excuse takes s out of the comparison.
func (t *trial) excuse(s *state, e result.Excuse) {
	s.excuse, s.sound = e, false
	t.use(s, e)
}

// blames reports whether a departure of s from what it should be is held
// against the operator. Excuses that cost further runs are tried only here.
func (t *trial) blames(s *state, property suite.Property, mayBeHeld bool) bool {
	switch call := failedCall(s.Signals()); {
	case !s.sound || !t.open():
	case !t.applies(property, s):
		t.use(s, result.BySettings)
		s.sound = property == suite.Rollout // the other children can still be compared
	case call != "":
		t.out.Reason = call
	case s.twin == nil && t.declinesEdit(s):
	case mayBeHeld && t.isHeldByValue(s, property):
		t.excuse(s, result.Held)
	default:
		return t.open()
	}
	return false
}

// failedCall says that the operator cannot reach something. That is no decision of its own, so it is never a refusal.
func failedCall(signals []evidence.Signal) string {
	if i := slices.IndexFunc(signals, evidence.Signal.IsFailedCall); i >= 0 {
		return "the operator cannot reach something outside the cluster's API: " + signals[i].Text
	}
	return ""
}

// whyUnjudged says why the last state of the calm run leaves the case inconclusive, or is empty.
func (t *trial) whyUnjudged(last *state) string {
	// In a search this is one refusal among others, if the operator reports it.
	if r := last.reference.PendingRejection(); r != nil && r.Resource == "pods" && (r.ByPodSecurity() || r.ByPolicy()) && !t.options.Generated {
		return "the cluster refuses the Pods: " + r.Message
	}
	why := t.unfinished(last.reference.Snapshot)
	if last.excuse != result.NoReference || why == "" || t.mayHold(last) || t.statesExpectations() {
		return ""
	}
	return "the last state is not healthy, even when created afresh: " + why
}
