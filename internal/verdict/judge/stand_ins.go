package judge

import (
	"slices"

	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
)

// A run that adds edit to edit, and then undoes them in reverse, checks itself. What the operator misses on the way
// out is either still missing at the turn, which is compared with a creation, or has been made good by a later edit,
// and then the same inputs have other children on the way back. So a state that is the same both ways needs no creation.

// findStandIns makes each such state the reference for both visits.
func (t *trial) findStandIns(states []*state) {
	if len(states[len(states)-1].JobsSoFar()) > 0 {
		return // Jobs pile up, so the way back cannot show one that was missed
	}
	for i, out := range states {
		away := slices.IndexFunc(states[i+1:], func(s *state) bool { return s.HasInputsOf(out.Snapshot) })
		if away < 1 {
			continue
		}
		inner, back := states[i+1:][:away], states[i+1+away]
		if slices.ContainsFunc(states[i:i+2+away], isMoreThanAnEdit) || !inner[0].HasInputsOf(inner[away-1].Snapshot) || !back.HasChildrenOf(out.Snapshot) {
			continue
		}
		inner[0].reversible, back.reversible = true, true
		if out.Pristine {
			back.reference = t.referenceOf(out)
		} else if out.reference == nil && !t.meetsTrouble(out) && !t.meetsTrouble(inner[0]) && !slices.ContainsFunc(inner, func(s *state) bool { return !s.Keeps(out.Snapshot) }) {
			out.reference = &reference{out.Snapshot, t.runs.CreationOf(out.Snapshot), true}
			back.reference = out.reference
		}
	}
}

func isMoreThanAnEdit(s *state) bool {
	return s.Unrest != nil || s.Interrupted || s.Resumed || s.Restarted || s.Upgraded || s.Resynced || s.Orphaned || len(s.Deleted) > 0
}

// isTroubled reports whether the operator may have refused or held the edit that led from start to now. It makes no run.
func (t *trial) isTroubled(start, now *evidence.Snapshot) bool {
	if now.WasRejected() || t.unhealthy(now) != "" || t.refusedBySettings(now) != "" || t.Held != nil && slices.ContainsFunc(now.Custom, t.Held) {
		return true
	}
	return len(holdsAt(&state{Snapshot: now})) > len(holdsAt(&state{Snapshot: start})) || len(unusual(now, now.Signals(), saidBy(start))) > 0
}

func (t *trial) meetsTrouble(s *state) bool {
	return t.isTroubled(t.runs.Calm()[evidence.StartOf(s.Run)], s.Snapshot)
}

// doubtsStandIns reports whether the case has to be judged again without them: they only ever vouch for a plain pass.
func (t *trial) doubtsStandIns() bool {
	if !slices.ContainsFunc(t.calm, func(s *state) bool { return s.reference != nil && s.reference.standsIn }) {
		return false
	}
	return !t.open() || slices.ContainsFunc(t.calm, func(s *state) bool {
		excused := slices.ContainsFunc(s.used, func(e result.Excuse) bool { return e != result.Random && e != result.BySettings })
		return (excused || !s.sound) && s.Writes > 0 && !t.meetsTrouble(s)
	})
}
