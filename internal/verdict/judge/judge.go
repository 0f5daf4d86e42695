// Package judge decides whether the properties held in a scenario.
//
// It needs no model of the operator. What some inputs should lead to is learned
// from creating them in an empty cluster, and what faults should lead to from the
// run without them. [Decide] takes those runs from package evidence, applies the
// table in properties.go, and has package explain describe what failed. [Judge]
// connects it to the simulator.
package judge

import (
	"fmt"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
)

// Judge judges scenarios of one subject, remembering recent reference runs.
type Judge struct {
	*subject.Subject
	memory evidence.Memory
	// passwords are the places in Secrets that have been seen to be random.
	passwords map[string]bool
	// Runs counts the simulations so far.
	Runs int
}

// New returns a judge of s.
func New(s *subject.Subject) *Judge {
	return &Judge{Subject: s, memory: evidence.NewMemory(), passwords: map[string]bool{}}
}

// Options vary a judgement.
type Options struct {
	// Generated counts a step that the server rejects. In a scenario that a
	// person wrote, that is bad input.
	Generated bool
	// Exact uses no short cut: every poll runs, and no reference is remembered.
	Exact bool
	// MaxReconciles, if set, stands in for the subject's bound.
	MaxReconciles int
	// Rewordings are the steps whose edits are known to keep the meaning, and so to have no effect.
	Rewordings []int
	// Separable are those whose edits can be taken out of later steps without making these invalid for Kubernetes.
	Separable []int

	passwords map[string]bool
	// released marks the trial of a scenario whose holds have been lifted.
	released bool
}

// Judge runs a scenario and judges it.
func (j *Judge) Judge(scenario scenarios.Scenario, options Options) (result.Result, error) {
	runs, done := j.gather(scenario, options)
	defer done()
	if !options.Exact {
		options.passwords = j.passwords
	}
	if options.Generated && !options.Exact {
		runs.Troubled, runs.Separable = newTrial(runs, options).isTroubled, options.Separable
	}
	keep := j.memory.ShareCalm(runs)
	r, err := Decide(runs, options)
	if err == nil && r.Verdict == result.Pass {
		keep() // a failure has to show again in a new run
	}
	return r, err
}

func (j *Judge) gather(scenario scenarios.Scenario, options Options) (runs *evidence.Case, done func()) {
	s := j.Subject
	if options.MaxReconciles > 0 {
		s = new(*s)
		s.Limits.MaxReconciles = options.MaxReconciles
	}
	simulator := &evidence.Simulator{Subject: s, Memory: j.memory}
	return &evidence.Case{Source: simulator, Subject: s, Scenario: scenario, Exact: options.Exact}, func() { j.Runs += simulator.Runs }
}

// Confirm judges a finding's scenario again, without short cuts. If only they make
// it fail, the result is a pass with a note. If it does not recur at all, it is inconclusive.
func (j *Judge) Confirm(f *result.Finding, options Options) (again result.Result, err error) {
	options.Exact = true
	for range 2 * Tries(f) {
		if again, err = j.Judge(f.Scenario, options); err != nil || again.Finding != nil {
			return again, err
		}
	}
	options.Exact = false
	for range 2 {
		hasty, err := j.Judge(f.Scenario, options)
		if err != nil {
			return again, err
		}
		if hasty.Finding == nil || hasty.Finding.Cause != f.Cause {
			again.Verdict, again.Counts = result.Inconclusive, result.Counts{Inconclusive: 1, Unconfirmed: 1}
			again.Reason = fmt.Sprintf("%s failed once and not again: %s", f.Property, f.Summary)
			return again, nil
		}
	}
	again.Notes = append(again.Notes, result.Note{Property: f.Property, Summary: "seen only with the simulator's short cuts, so not reported: " + f.Summary})
	return again, nil
}

// Tries is how many runs it may take to see f again: outside lockstep, no seed decides the order of a Go map.
func Tries(f *result.Finding) int {
	if f.Property == suite.Deterministic {
		return 5
	}
	return 1
}
