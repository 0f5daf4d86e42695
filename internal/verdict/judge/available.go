package judge

import (
	"maps"
	"slices"

	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// otherSchedules is how many further calm runs must keep more Pods up, before faults are blamed.
const otherSchedules = 3

// checkAvailable fails if, under faults, more Pods of one role were down at once than in the calm run.
func (t *trial) checkAvailable(s *state) {
	if !hasSamePath(s) {
		return
	}
	outages, calm := s.Outages(), s.twin.Outages()
	for _, role := range slices.Sorted(maps.Keys(outages)) {
		// One Pod more than none is a needless roll, which has rules of its own.
		if o := outages[role]; o.Down > max(calm[role].Down, 1) && !t.excused(suite.Available, view.NewChild(o.Pod), nil) {
			// A child that is handed to a resource which is gone is collected, though the operator deletes nothing.
			if s.RestartedOntoOlderSpec() || s.RestartedOntoNamesake() {
				t.use(s, result.StaleCache)
			} else if t.goesDownWithoutFaults(s, role, o.Down) {
				t.use(s, result.Random)
			} else {
				t.fail(s, explain.TooManyDown(s.Snapshot, o, calm[role].Down))
			}
			return
		}
	}
}

// goesDownWithoutFaults reports whether the calm run owed its Pods to luck. If the operator takes all down at once, some
// schedules still bring the first back before the last has gone.
func (t *trial) goesDownWithoutFaults(s *state, role string, down int) bool {
	for variant := 1; variant <= otherSchedules; variant++ {
		if slices.ContainsFunc(t.runs.Rescheduled(variant), func(calm *evidence.Snapshot) bool {
			return calm.Step == s.Step && calm.Outages()[role].Down >= down
		}) {
			return true
		}
	}
	return false
}
