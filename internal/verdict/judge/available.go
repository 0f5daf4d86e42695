package judge

import (
	"maps"
	"slices"

	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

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
			} else {
				t.fail(s, explain.TooManyDown(s.Snapshot, o, calm[role].Down))
			}
			return
		}
	}
}
