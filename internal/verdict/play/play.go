package play

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/settle/settle/internal/base/coverage"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/server"
)

// Options vary a run.
type Options struct {
	// Epilogue adds checkpoints after a resync and after a restart.
	Epilogue bool
	// Exact turns off the short cuts: spacing out fruitless polls, and dropping managedFields.
	Exact bool
	// Previous starts with the previous build, as a scenario with an upgrade does anyway.
	Previous bool
	// Observer, if set, watches the run. It does not reach one in another process.
	Observer Observer
	// Revise, if set, may replace or blank the steps after the one that has just run. Nor does it reach another process.
	Revise func(run *Recording, step int) `json:"-"`
}

// Observer looks into a run.
type Observer interface {
	// Log is sim.Config's.
	Log(at time.Duration, line string)
	// Stepped is called with 0 once the operator has started, and then after each step, counted
	// from 1. failure is set if the step did not come to rest. An error ends the run.
	Stepped(step int, run *sim.Run, failure error) error
}

type player struct {
	subject *subject.Subject
	run     *sim.Run
	inputs  inputs
	// observer and revise may be nil.
	observer Observer
	revise   func(*Recording, int)
	*Recording
	next Checkpoint
	// traced is how much of the trace earlier checkpoints hold.
	traced int
	// unsettled is true if a step has come since the last checkpoint.
	unsettled bool
}

// Play runs a scenario. An error means that it could not be run; what the
// operator did wrong is in the recording.
func Play(s *subject.Subject, scenario scenarios.Scenario, options Options) (*Recording, error) {
	if s.Elsewhere != nil {
		return playElsewhere(s, scenario, options)
	}
	return playHere(s, scenario, options)
}

func playHere(s *subject.Subject, scenario scenarios.Scenario, options Options) (*Recording, error) {
	profiles, err := s.ProfilesNamed(scenario.Profiles)
	if err != nil {
		return nil, err
	}
	config := sim.Config{
		Server: s.Server, Operator: s.Operator, Cluster: cluster.New(profiles...), Objects: s.Installed,
		Seed: scenario.Seed, Limits: s.Limits, Invariant: invariants(s, false),
	}
	config.EveryPoll = config.EveryPoll || options.Exact
	if !config.EveryPoll {
		config.Cluster = lean{config.Cluster}
	}
	scenario.Steps = slices.Clone(scenario.Steps)
	coverage.Take() // what the run before did as it ended
	p := &player{subject: s, revise: options.Revise, Recording: &Recording{Scenario: scenario}, next: Checkpoint{Pristine: true}}
	if s.Previous != nil && (options.Previous || slices.ContainsFunc(scenario.Steps, func(step scenarios.Step) bool { return step.Upgrade })) {
		config.Operator, p.next.Previous = *s.Previous, true
	}
	if p.observer = options.Observer; p.observer != nil {
		config.Log = p.observer.Log
	}
	if p.run, err = sim.Start(config); err != nil {
		return nil, fmt.Errorf("starting the simulation: %w", err)
	}
	defer p.run.Close()

	err = p.steps()
	if err == nil && options.Epilogue && p.hasCustom() {
		err = p.epilogue()
	}
	if errors.As(err, &p.next.Unrest) {
		p.checkpoint()
		err = nil
	}
	p.Trace = p.run.Trace()
	return p.Recording, err
}

// lean lets the server take its short cut.
type lean struct{ sim.Cluster }

func (l lean) Configure(setup *server.Setup) error {
	setup.Lean = true
	return l.Cluster.Configure(setup)
}

func (p *player) steps() error {
	if err := p.observe(0, nil); err != nil {
		return err
	}
	for i, step := range p.Scenario.Steps {
		if err := p.observe(i+1, p.playStep(i, step)); err != nil {
			return err
		}
		if p.revise != nil {
			p.revise(p.Recording, i)
		}
	}
	if p.unsettled || len(p.Checkpoints) == 0 {
		return p.settle()
	}
	return nil
}

func (p *player) observe(step int, failure error) error {
	if p.observer == nil {
		return failure
	}
	return cmp.Or(p.observer.Stepped(step, p.run, failure), failure)
}

func (p *player) playStep(i int, step scenarios.Step) error {
	if step == (scenarios.Step{}) {
		return nil // the place of a step that has been left out
	}
	if step.Expect != nil {
		return p.expect(*step.Expect, i)
	}
	p.next.Step, p.unsettled = i, true
	err := p.step(step)
	if status := apierrors.APIStatus(nil); errors.As(err, &status) || meta.IsNoMatchError(err) {
		p.Rejected = append(p.Rejected, Rejection{i, err, strings.Contains(err.Error(), "admission webhook")})
	} else if err != nil {
		return &StepError{i, err}
	}
	switch {
	case step.Wait != nil:
		p.next.Interrupted, p.next.Pristine = true, false
		return p.run.Advance(step.Wait.Duration)
	case step.Fault != nil && Waits(*step.Fault), step.Apply != nil && !p.hasCustom(), step.Advance != nil && !p.hasCustom():
		return nil
	}
	return p.settle()
}

// Waits reports whether a fault waits for what later steps bring, so that the
// cluster does not settle after it.
func Waits(f fault.Fault) bool {
	return !Tampers(f) && !slices.Contains(fault.Disruptions(), f.Kind) && f.Kind != fault.StaleRestart
}

// Tampers reports whether a fault is another writer's change to a child.
func Tampers(f fault.Fault) bool {
	return f.Kind == fault.Drift || f.Kind == fault.Annotate || f.Kind == fault.Remove
}

func (p *player) step(step scenarios.Step) error {
	if step.Apply == nil && step.Advance == nil && !step.Settle {
		p.next.Pristine = false
	}
	switch {
	case step.Apply != nil:
		return p.apply(step.Apply)
	case step.Patch != nil:
		return p.patch(*step.Patch)
	case step.Delete != nil:
		return p.delete(*step.Delete)
	case step.Advance != nil:
		return p.run.Advance(step.Advance.Duration)
	case step.Fault != nil:
		p.next.Tampered = p.next.Tampered || Tampers(*step.Fault)
		return p.run.Inject(*step.Fault)
	case step.Restart:
		p.next.Restarted = true
		return p.run.Restart()
	case step.Upgrade:
		p.next.Upgraded, p.next.Previous = true, false
		return p.run.Upgrade(p.subject.Operator)
	}
	return nil
}

func (p *player) settle() error {
	if err := p.run.Settle(); err != nil {
		return err
	}
	if check := invariants(p.subject, true); check != nil {
		if err := check(p.run.State()); err != nil {
			return &sim.Unrest{Cause: sim.InvariantBroken, Detail: err.Error()}
		}
	}
	p.checkpoint()
	return nil
}

func (p *player) checkpoint() {
	c, all := p.next, p.run.Trace()
	c.Span, c.State, c.Inputs, c.Blocks = all[p.traced:], p.run.State(), p.inputs.wanted(), coverage.Take()
	p.Checkpoints, p.traced, p.unsettled = append(p.Checkpoints, &c), len(all), false
	p.next.Happened, p.next.Unmet = Happened{}, nil
}

// epilogue comes last because a resync or a restart releases a lost wake-up, and so hides it.
func (p *player) epilogue() error {
	p.next.Pristine = false
	for range 2 {
		p.next.Resynced = true
		if err := errors.Join(p.run.Resync(), p.settle()); err != nil {
			return err
		}
		if !p.Last().Changed() {
			break
		}
	}
	if !p.subject.Traits().Restarts {
		return nil
	}
	if err := p.step(scenarios.Step{Restart: true}); err != nil {
		return err
	}
	return p.settle()
}

func (p *player) hasCustom() bool {
	return slices.ContainsFunc(p.inputs, func(in *input) bool { return p.subject.IsCustom(in.wanted) })
}

// invariants returns one check for those due at rest or at each change. Its
// error starts with the invariant's name.
func invariants(s *subject.Subject, settled bool) func(sim.State) error {
	var check func(sim.State) error
	for _, invariant := range slices.Backward(s.Invariants) {
		if invariant.Settled != settled || slices.Contains(s.Off, invariant.Name) {
			continue
		}
		rest := check
		check = func(state sim.State) error {
			if err := invariant.Check(state); err != nil {
				return fmt.Errorf("%s: %w", invariant.Name, err)
			}
			if rest == nil {
				return nil
			}
			return rest(state)
		}
	}
	return check
}
