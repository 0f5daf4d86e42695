package judge

import (
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// checkFresh fails if editing, or resuming from a dump, did not end like creating.
func (t *trial) checkFresh(s *state) {
	if len(s.Deleted) == 0 {
		for odd := range t.imbalances(suite.Fresh, s, s.reference) {
			if odd.Kind == "Pod" && s.behind || !t.isTheOperatorsDoing(s, odd) || t.keepsOldChildren(s, odd) {
				continue
			}
			if t.blames(s, suite.Fresh, true) {
				t.fail(s, explain.Imbalance(s.Snapshot, odd, explain.Created))
			}
			return
		}
	}
	for _, child := range s.Others {
		if t.kept[child.Slot] {
			continue // it has outlived the resource that shaped it
		}
		for _, m := range t.mismatches(suite.Fresh, s, s.reference, child) {
			if o, isFault := t.isFault(s, m); isFault {
				if t.blames(s, suite.Fresh, !isHoldKey(m.Path)) {
					t.fail(s, t.describe(s, suite.Fresh, m, o))
				}
				return
			}
		}
	}
	if why := t.unhealthy(s.Snapshot); why != "" && !s.behind && t.blames(s, suite.Fresh, true) {
		t.fail(s, explain.Unhealthy(s.Snapshot, why, explain.Created))
	}
}

// isTheOperatorsDoing is false for a leftover that no inputs ever called for, such as a
// backup made during a roll. A copy of a child that is wanted is not of that sort.
func (t *trial) isTheOperatorsDoing(s *state, odd view.Imbalance) bool {
	wasWanted := slices.ContainsFunc(earlier(s), func(r *reference) bool { return len(r.InSlot(odd.Slot)) > 0 })
	isCopy := slices.ContainsFunc(s.Others, func(c *view.Child) bool {
		return c != odd.Child && c.Kind == odd.Kind && !fieldpath.Differ(c.Content, odd.Content)
	})
	if !odd.Extra() || odd.Kind == "Pod" || wasWanted || odd.Want > 0 && isCopy {
		return true
	}
	t.use(s, result.History)
	t.note(suite.Fresh, s, "an edit leaves a %s that creating anew does not make", odd.Kind)
	return false
}

// checkJobs fails unless each Job that a creation makes has been made from these inputs too. It need not still exist.
func (t *trial) checkJobs(s *state) {
	for _, wanted := range s.reference.JobsSoFar() {
		m, missed := t.missedInJobs(s, wanted)
		switch {
		case !missed || t.excused(suite.Fresh, wanted, m.Path):
			continue
		case runsPods(s.reference.View) && t.asks(s, suite.KeptJob, "no Job is made like the %s that creating the edited resource makes", wanted):
			// Beside Pods that keep running, it may be one that sets them up once.
		case !t.blames(s, suite.Fresh, !isHoldKey(m.Path)):
		case m.Live == nil:
			t.fail(s, explain.Imbalance(s.Snapshot, view.Imbalance{Child: wanted, Want: 1}, explain.Created))
		default:
			t.fail(s, explain.StaleJob(s.Snapshot, m))
		}
		return
	}
}

// runsPods is true also of a workload that is scaled to zero.
func runsPods(v *view.View) bool {
	return len(v.Pods) > 0 || slices.ContainsFunc(v.Others, func(c *view.Child) bool { return c.At(view.TemplatePath) != nil })
}

func (t *trial) missedInJobs(s *state, wanted *view.Child) (_ view.Mismatch, missed bool) {
	live, _ := view.Closest(s.JobsSoFar(), wanted)
	if live == nil {
		return view.Mismatch{Wanted: wanted}, !s.Resumed && s.before != nil // a dump may say that it has run
	}
	for _, d := range fieldpath.Diff(wanted.Content, live.Content) {
		isStale := slices.ContainsFunc(earlier(s), func(r *reference) bool {
			was, _ := view.Closest(r.JobsSoFar(), live)
			return was != nil && !fieldpath.Differ(was.At(d.Path), d.New)
		})
		if d.Path[0].Key != "spec" || !isStale {
			continue
		}
		if twin, _ := view.Closest(t.again(s.reference, 1).JobsSoFar(), wanted); twin != nil && !fieldpath.Differ(twin.At(d.Path), d.Old) {
			return view.Mismatch{Difference: d, Live: live, Wanted: wanted}, true
		}
	}
	return view.Mismatch{}, false
}

// checkClaimSizes asks about a claim that is smaller than a new one. Not every class of storage can grow.
func (t *trial) checkClaimSizes(s *state) {
	if claim, wanted := smallerClaim(s.View, s.reference.View); claim != nil && !t.excused(suite.Fresh, claim, view.SizePath) {
		t.ask(s, suite.KeptClaimSize, "%s stays at %s, where a new one has %s", claim, claim.Size(), wanted.Size())
	}
}

func smallerClaim(live, other *view.View) (claim, larger *view.Child) {
	for _, claim := range live.Claims {
		for _, twin := range inSlot(other.Claims, claim.Slot) {
			if claim.Named() && claim.Size().Cmp(*twin.Size()) < 0 {
				return claim, twin
			}
		}
	}
	return nil, nil
}
