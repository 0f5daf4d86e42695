package judge

import (
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// checkDeletionFinishes fails if something that the user deleted is still there.
func (t *trial) checkDeletionFinishes(s *state) {
	for _, deleted := range s.Deleted {
		isNamespace := deleted.GetKind() == "Namespace"
		for _, o := range s.Objects() {
			// Of a namespace, what holds it up says more than the namespace itself.
			if isNamespace && (o.GetNamespace() != deleted.GetName() || len(o.GetFinalizers()) == 0) || !isNamespace && o.GetUID() != deleted.GetUID() {
				continue
			}
			switch {
			case !isNamespace && len(s.Inputs) > 0 && (!t.IsCustom(deleted) || len(s.Custom) > 1):
				// It may be in use by what remains.
				t.note(suite.CleansUp, s, "deleting %s waits while other resources remain", view.KindAndName(o))
				t.excuse(s, result.Refused)
			case failedCall(s.Signals()) != "":
				t.out.Reason = failedCall(s.Signals())
			case t.isHeldByValue(s, suite.CleansUp):
				t.excuse(s, result.Held)
			default:
				t.fail(s, explain.NeverDeleted(s.Snapshot, o))
			}
			t.undeleted = true
			return
		}
	}
}

// checkNothingLeft fails unless a deletion leaves what creating the other inputs gives.
func (t *trial) checkNothingLeft(s *state) {
	if len(s.Deleted) == 0 {
		return
	}
	if !t.applies(suite.CleansUp, s) {
		s.sound, t.undeleted = false, len(s.All()) > len(s.reference.All())
		return
	}
	for odd := range t.imbalances(suite.CleansUp, s, s.reference) {
		if odd.Extra() && t.mayOutlive(s, odd.Child) || t.keepsOldChildren(s, odd) {
			t.kept[odd.Slot] = true
			continue
		}
		if t.blames(s, suite.CleansUp, true) {
			t.fail(s, explain.Imbalance(s.Snapshot, odd, explain.NeverHad))
		}
		return
	}
	// A Job that was made to clean up, or that expires, may stay.
	for _, job := range s.Jobs {
		if len(s.Custom) == 0 && s.before != nil && s.before.Has(job) && job.At(fieldpath.MustParse("spec.ttlSecondsAfterFinished")) == nil &&
			!t.excused(suite.CleansUp, job, nil) && t.blames(s, suite.CleansUp, true) {
			t.fail(s, explain.Imbalance(s.Snapshot, view.Imbalance{Child: job, Have: 1}, explain.NeverHad))
		}
	}
}

// mayOutlive asks about a child that stays after its resource, if that may be meant.
func (t *trial) mayOutlive(s *state, c *view.Child) bool {
	if c.Kind == "Secret" && len(c.GetOwnerReferences()) == 0 && hasStorage(s) {
		return t.asks(s, suite.KeptSecret, "%s stays after its resource is deleted", c)
	}
	return t.isShared(s, c) && t.asks(s, suite.SharedChild, "%s, which every resource gets alike, stays after they are deleted", c)
}

func hasStorage(s *state) bool {
	for ; s != nil; s = s.before {
		if len(s.Claims) > 0 || slices.ContainsFunc(s.Others, func(c *view.Child) bool { return c.At(fieldpath.MustParse("spec.volumeClaimTemplates")) != nil }) {
			return true
		}
	}
	return false
}
