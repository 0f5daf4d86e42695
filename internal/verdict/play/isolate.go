package play

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/settle/settle/internal/base/runsecrets"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/fault"
)

// order is a run that another process is to make.
type order struct {
	Scenario scenarios.Scenario
	Options  Options
}

// Restarts reports whether a step may start the operator a second time in one run.
func Restarts(step scenarios.Step) bool {
	return step.Restart || step.Upgrade || step.Fault != nil && slices.Contains([]fault.Kind{fault.Crash, fault.StaleRestart, fault.Random}, step.Fault.Kind)
}

func playElsewhere(s *subject.Subject, scenario scenarios.Scenario, options Options) (*Recording, error) {
	if i := slices.IndexFunc(scenario.Steps, Restarts); i >= 0 {
		return nil, &StepError{i, errors.New("with Isolate the operator cannot restart, since its package variables would outlive it: use Operator.Reset")}
	}
	request, err := json.Marshal(order{scenario, options})
	if err != nil {
		return nil, err
	}
	answer, err := s.Elsewhere(request)
	if exit := (*sim.Unrest)(nil); errors.As(err, &exit) {
		return &Recording{Scenario: scenario, Checkpoints: []*Checkpoint{{Step: len(scenario.Steps) - 1, Unrest: exit}}}, nil
	} else if err != nil {
		return nil, err
	}
	var p packed
	if err := json.Unmarshal(answer, &p); err != nil {
		return nil, err
	}
	run, err := p.unpack(scenario)
	if run != nil {
		runsecrets.Learn(run.Trace)
	}
	return run, err
}

// Answer makes the run that another process of the same program has passed to Subject.Elsewhere.
func Answer(s *subject.Subject, request []byte) ([]byte, error) {
	var o order
	if err := json.Unmarshal(request, &o); err != nil {
		return nil, err
	}
	run, err := playHere(s, o.Scenario, o.Options)
	if bad := (*StepError)(nil); errors.As(err, &bad) {
		return json.Marshal(packed{Failed: &packedRejection{Rejection{Step: bad.Step}, bad.Err.Error()}})
	} else if err != nil {
		return nil, err
	}
	p, err := pack(run)
	if err != nil {
		return nil, err
	}
	return json.Marshal(p)
}
