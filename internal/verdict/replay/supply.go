package replay

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/input/standin"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/trace"
)

// wholePatch is the part of the server's error for an unknown field that repeats the whole request.
var wholePatch = regexp.MustCompile(`(?s)\s*"" is invalid: patch: Invalid value: ".*": (strict decoding error)`)

// WithStandIns is AsExpected. If that finds nothing and cannot judge every step, it runs the scenario
// again with stand-ins for the objects that the scenario names and lacks. The first run comes first
// so that no stand-in hides a failure, and none is supplied where the scenario says what it expects.
func WithStandIns(j *judge.Judge, scenario scenarios.Scenario) (r result.Result, departure string, err error) {
	r, departure, err = AsExpected(j, scenario)
	if err != nil && wholePatch.MatchString(err.Error()) {
		err = errors.New(wholePatch.ReplaceAllString(err.Error(), " $1"))
	}
	if err != nil || r.Finding != nil || r.Verdict == result.Pass && len(r.Refusals) == 0 || StatesOutcome(scenario) {
		return r, departure, err
	}
	missing, notes := Missing(j.Subject, scenario)
	if len(missing) == 0 {
		return r, departure, nil
	}
	scenario.Steps = slices.Concat(j.Creation(missing).Steps, scenario.Steps)
	r, departure, err = AsExpected(j, scenario)
	for _, note := range slices.Backward(notes) {
		r.Notes = slices.Insert(r.Notes, 0, result.Note{Summary: note})
	}
	return r, departure, err
}

// StatesOutcome reports whether a scenario says what should come of it, which may be a refusal.
func StatesOutcome(scenario scenarios.Scenario) bool {
	return scenario.Fails != nil || slices.ContainsFunc(scenario.Steps, func(step scenarios.Step) bool { return step.Expect != nil })
}

// Missing returns a stand-in, with a note, for each object that a scenario names and that never exists
// in a run of it. Only a run can tell, because the operator may make such an object itself.
func Missing(s *subject.Subject, scenario scenarios.Scenario) (missing []*unstructured.Unstructured, notes []string) {
	run, err := play.Play(s, scenario, play.Options{})
	if err != nil {
		return nil, nil // whoever judges the scenario reports it
	}
	var inputs []*unstructured.Unstructured
	for _, c := range run.Checkpoints {
		inputs = append(inputs, c.Inputs...)
	}
	for _, standIn := range standin.For(inputs) {
		exists := func(c *play.Checkpoint) bool {
			return slices.ContainsFunc(c.State.Objects, func(o trace.Object) bool { return play.Same(o.Object, standIn) })
		}
		if !slices.ContainsFunc(run.Checkpoints, exists) {
			missing = append(missing, standIn)
			notes = append(notes, fmt.Sprintf("supplied %s, which the case names but does not include", standin.Describe(standIn)))
		}
	}
	return missing, notes
}
