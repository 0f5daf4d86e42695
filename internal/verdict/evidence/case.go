// Package evidence makes the runs that a verdict needs, each when it is first
// asked for, and answers questions of fact about them. It decides nothing.
package evidence

import (
	"crypto/sha256"
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/trace"
)

// secondStart shifts a further creation in time, so that its timestamps differ from the first one's.
const secondStart = time.Hour + time.Minute + time.Second

// variantSeeds spaces the seeds of further creations. Under some hosts the seed decides what the operator draws at random.
const variantSeeds = 0x9e3779b9

// Source makes runs. Tests give it recordings in place of a simulator.
type Source interface {
	// Play runs a scenario.
	Play(scenarios.Scenario, play.Options) (*play.Recording, error)
	// Recall is Play for a run that many cases need, and that may be remembered.
	Recall(scenarios.Scenario, play.Options) (*Snapshot, error)
	// Admit returns the content that creating o would store under some profiles, or nil if that fails.
	Admit(among []trace.Object, o *unstructured.Unstructured, profiles []string) map[string]any
}

// Case is the evidence about one scenario.
type Case struct {
	Source   Source
	Subject  *subject.Subject
	Scenario scenarios.Scenario
	// Exact turns off the short cuts: every poll runs, and no run is remembered from another case.
	Exact bool
	// Troubled, if set, recognises an edit on which later ones cannot build. The calm run then takes it out of those,
	// if its step is among the Separable ones, and otherwise leaves them out.
	Troubled  func(start, now *Snapshot) bool
	Separable []int
	// Err is the first failure to make a run. From then on no run is made, and an empty one stands in.
	Err error

	made map[string]*Snapshot
	calm []*Snapshot
	// dropped are the troubled edits so far.
	dropped []*unstructured.Unstructured
}

// With returns the evidence about another scenario of the same subject.
func (c *Case) With(scenario scenarios.Scenario) *Case {
	return &Case{Source: c.Source, Subject: c.Subject, Scenario: scenario, Exact: c.Exact}
}

// Calm runs the scenario without its faults and other writers, and then resyncs and restarts the operator.
func (c *Case) Calm() []*Snapshot {
	if c.calm == nil {
		calm, hasFaults := withoutFaults(c.Scenario)
		options := play.Options{Epilogue: true}
		if c.Troubled != nil && !hasFaults {
			options.Revise = c.avoidTrouble
		}
		c.calm = c.play(calm, options)
	}
	return c.calm
}

// Rescheduled runs the scenario without its faults, on another schedule. Variants count from 1.
func (c *Case) Rescheduled(variant int) []*Snapshot {
	calm, _ := withoutFaults(c.Scenario)
	calm.Seed += uint64(variant) * variantSeeds
	return c.play(calm, play.Options{})
}

// Faulty runs the scenario as it stands. It returns nothing for one without faults.
func (c *Case) Faulty() []*Snapshot {
	if _, hasFaults := withoutFaults(c.Scenario); !hasFaults {
		return nil
	}
	return c.play(c.Scenario, play.Options{})
}

func (c *Case) play(scenario scenarios.Scenario, options play.Options) []*Snapshot {
	if c.Err != nil {
		return nil
	}
	options.Exact = c.Exact
	run, err := c.Source.Play(scenario, options)
	if c.Err = err; err != nil {
		return nil
	}
	return Snapshots(run, c.Subject.Effective)
}

// Creation describes a run that creates some objects in an empty cluster.
type Creation struct {
	Inputs   []*unstructured.Unstructured
	Profiles []string
	// Previous runs the operator's previous build.
	Previous bool
	// Variant, if above zero, gives the run a seed and a start time of its own.
	Variant int
}

// CreationOf describes creating s's inputs afresh, on the same kind of cluster.
func (c *Case) CreationOf(s *Snapshot) Creation {
	return Creation{Inputs: s.effectiveInputs(), Profiles: s.Run.Scenario.Profiles, Previous: s.Previous}
}

// Create returns the end of a creation.
func (c *Case) Create(creation Creation) *Snapshot {
	return c.recall(c.scenarioOf(creation), play.Options{Previous: creation.Previous, Exact: c.Exact})
}

// Try creates some objects on a plain cluster and then applies an edit. It serves
// to explain a finding and not to decide one, so it always takes the short cuts.
func (c *Case) Try(inputs []*unstructured.Unstructured, edits ...*unstructured.Unstructured) *Snapshot {
	scenario := c.scenarioOf(Creation{Inputs: inputs})
	for _, edit := range edits {
		scenario.Steps = append(scenario.Steps, scenarios.Step{Apply: edit})
	}
	return c.recall(scenario, play.Options{})
}

func (c *Case) scenarioOf(creation Creation) scenarios.Scenario {
	scenario := scenarios.Scenario{Version: scenarios.Version, Operator: c.Scenario.Operator, Profiles: creation.Profiles}
	if creation.Variant > 0 {
		// The first creation has the seed 0, or the scenario's if it is the scenario's own start.
		if scenario.Seed = uint64(creation.Variant) * variantSeeds; scenario.Seed == c.Scenario.Seed {
			scenario.Seed++
		}
		scenario.Steps = append(scenario.Steps, scenarios.Step{Advance: &metav1.Duration{Duration: time.Duration(creation.Variant) * secondStart}})
	}
	// Supporting objects first: one added by a later step may be needed from the start.
	for _, custom := range []bool{false, true} {
		for _, in := range creation.Inputs {
			if c.Subject.IsCustom(in) == custom {
				scenario.Steps = append(scenario.Steps, scenarios.Step{Apply: in})
			}
		}
	}
	return scenario
}

func (c *Case) recall(scenario scenarios.Scenario, options play.Options) *Snapshot {
	key := keyOf(scenario, options)
	if c.made[key] == nil && c.Err == nil {
		if c.made == nil {
			c.made = map[string]*Snapshot{}
		}
		c.made[key], c.Err = c.Source.Recall(scenario, options)
	}
	if c.made[key] == nil {
		return Snapshots(&play.Recording{Scenario: scenario, Checkpoints: []*play.Checkpoint{{Pristine: true}}}, nil)[0]
	}
	return c.made[key]
}

func keyOf(parts ...any) string {
	data, _ := json.Marshal(parts) // plain data always encodes
	sum := sha256.Sum256(data)
	return string(sum[:])
}
