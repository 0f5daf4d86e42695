package judge

import "github.com/settle/settle/internal/verdict/explain"

func (t *trial) checkExpectations(s *state) {
	if len(s.Unmet) > 0 {
		t.fail(s, explain.Unmet(s.Unmet[0]))
	}
}
