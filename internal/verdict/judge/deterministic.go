package judge

import (
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// orderSamples is how many further creations it takes to see a map's order change, most of the time.
const orderSamples = 4

// checkDeterministic fails if, while creating, the operator rewrote a template in another order.
func (t *trial) checkDeterministic(s *state) {
	if !s.Pristine {
		return
	}
	if r := s.Reshuffle(); r != nil && !t.excused(suite.Deterministic, view.NewChild(r.Object), r.Path) {
		t.fail(s, explain.Reshuffled(s.Snapshot, r))
	}
}

// checkOrder looks into a difference of order, and fails if creations of the same inputs differ so too.
func (t *trial) checkOrder(s *state, m view.Mismatch) (failed bool) {
	for variant := 1; variant <= orderSamples && t.open(); variant++ {
		if twin, _ := t.again(s.reference, variant).Closest(m.Wanted); twin != nil {
			if d, found := evidence.Shuffled(m.Wanted.Content, twin.Content); found {
				return !t.excused(suite.Deterministic, m.Live, d.Path) && t.fail(s, explain.OrderVaries(s.Snapshot, m.Live, d))
			}
		}
	}
	return false
}
