package judge

import (
	"slices"

	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

func (t *trial) checkNoPanic(s *state) {
	// A call that the simulator does not model may be why the operator crashed, or did anything else.
	if i := slices.IndexFunc(s.Span, func(e *trace.Entry) bool { return e.Kind == trace.Unanswered }); i >= 0 {
		t.out.Reason = "nothing answers the operator's call to " + s.Span[i].Message
		return
	}
	if s.Unrest != nil && (s.Unrest.Cause == sim.Panicked || s.Unrest.Cause == sim.Exited) {
		t.checkPermitted(s)
		t.fail(s, explain.Crash(s.Snapshot))
		t.cannotGoOn(s, "")
	}
}
