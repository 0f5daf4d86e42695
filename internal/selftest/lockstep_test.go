//go:build unix

package selftest

import (
	"testing"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
)

// inLockstep is reference for the operator's own main.
func inLockstep(t testing.TB, name string, defects ...string) *subject.Subject {
	t.Helper()
	s := reference(t, name, embedded.New)
	asMain := func(args ...string) sim.Operator {
		for _, defect := range defects {
			args = append(args, "--defect", defect)
		}
		return sim.Operator{Scheme: s.Operator.Scheme, Main: &sim.Main{Dir: "../../operator/" + name + "/cmd", Args: args}}
	}
	if s.Operator = asMain(); s.Previous != nil {
		s.Previous = new(asMain("--previous"))
	}
	return s
}

func TestEachDefectGetsTheSameVerdictInLockstep(t *testing.T) {
	eachDefect(t, func(t *testing.T, scenario scenarios.Scenario, defect string) {
		failsOnlyOn(t, inLockstep(t, scenario.Operator, defect), inLockstep(t, scenario.Operator), scenario)
	})
}
