package judge

import (
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// checkReachesTemplate judges an edit whose Pods could not start, so that creating it afresh does not finish. That
// creation's templates still show where the user's value belongs. It fails if the operator did nothing, and said nothing.
func (t *trial) checkReachesTemplate(s *state) {
	if s.excuse != result.NoReference || !s.before.isSound() || t.undeleted || t.entangled || t.mayHold(s) || !t.applies(suite.Rollout, s) {
		return
	}
	if hadEffect(s) || t.unfinished(s.Snapshot) != "" || len(t.complaints(s.Snapshot)) > 0 {
		return
	}
	for _, child := range s.Others {
		for _, m := range t.mismatches(suite.Rollout, s, s.reference, child) {
			if view.TemplatePath.Covers(m.Path) && s.Gives(m.Old) && isStale(s, m) {
				t.fail(s, t.describe(s, suite.Rollout, m, stale))
				return
			}
		}
	}
}
