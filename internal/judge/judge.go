// Package judge runs a scenario and decides whether the properties held.
//
// It needs no model of the operator. What a set of inputs should lead to is
// learned from a reference run that creates them in an empty cluster, and what
// faults should lead to from the run without them.
package judge

import (
	"fmt"
	"slices"

	"k8s.io/utils/lru"

	"github.com/settle/settle/internal/play"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/subject"
	"github.com/settle/settle/internal/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
)

// Judge judges scenarios of one subject, remembering recent reference runs.
type Judge struct {
	*subject.Subject
	references *lru.Cache
	// passwords are the places in Secrets that have been seen to be random.
	passwords map[string]bool
	// Runs counts the simulations so far.
	Runs int
}

// New returns a judge of s.
func New(s *subject.Subject) *Judge {
	return &Judge{Subject: s, references: lru.New(rememberedReferences), passwords: map[string]bool{}}
}

// Options vary a judgement.
type Options struct {
	// Generated counts a step that the server rejects. In a scenario that a
	// person wrote, that is bad input.
	Generated bool
	// Exact uses no short cut: every poll runs, and no reference is remembered.
	Exact bool
}

// trial is one judgement under way.
type trial struct {
	*Judge
	options  Options
	scenario scenarios.Scenario
	result.Result
	// states are the judged checkpoints of the run without faults.
	states  []*state
	refused bool
	// random are the places that have been seen to vary in this trial.
	random map[string]bool
	// err is the first failure to run a simulation. Checks go on harmlessly after it.
	err error
}

// state is a checkpoint with what has been worked out about it.
type state struct {
	*play.Checkpoint
	*view.View
	run *play.Recording
	// before is the checkpoint before it in its run, or nil.
	before *state
	// reference is what creating its inputs gives.
	reference *reference
	// sound is true if it was healthy, and neither refused nor held.
	sound bool
}

// Judge runs a scenario and judges it.
func (j *Judge) Judge(scenario scenarios.Scenario, options Options) (result.Result, error) {
	t := &trial{Judge: j, options: options, scenario: scenario, random: map[string]bool{}}
	calm, hasFaults := withoutFaults(scenario)
	run := t.play(calm, play.Options{Epilogue: true})
	if t.err != nil {
		return result.Result{}, t.err
	}
	if err := t.rejections(run); err != nil {
		return result.Result{}, err
	}
	t.Writes, t.Shapes = writes(run), shapes(run)
	t.judgeRun(run)
	if hasFaults && t.open() {
		if run = t.play(scenario, play.Options{}); t.err == nil {
			t.judgeFaults(run)
		}
	}
	if t.err != nil {
		return result.Result{}, t.err
	}
	t.TraceHash, t.Trace = run.Trace.Hash(), run.Trace
	if t.Remarks != nil {
		for _, remark := range t.Remarks(run.Last().State) {
			t.Notes = append(t.Notes, result.Note{Summary: remark})
		}
	}
	return t.conclude(), nil
}

// Confirm judges a finding's scenario again, without short cuts. If that shows
// nothing, the result has a note in place of a finding.
func (j *Judge) Confirm(f *result.Finding, options Options) (again result.Result, err error) {
	options.Exact = true
	for range 2 * Tries(f) {
		if again, err = j.Judge(f.Scenario, options); err != nil || again.Finding != nil {
			return again, err
		}
	}
	again.Notes = append(again.Notes, result.Note{Property: f.Property, Summary: "seen once but not again, so not reported: " + f.Summary})
	return again, nil
}

// Tries is how many runs it may take to see f again: no seed decides the order of a Go map.
func Tries(f *result.Finding) int {
	if f.Property == suite.Deterministic {
		return 5
	}
	return 1
}

func (t *trial) play(scenario scenarios.Scenario, options play.Options) *play.Recording {
	if t.err != nil {
		return nil
	}
	options.Exact = t.options.Exact
	t.Runs++
	run, err := play.Play(t.Subject, scenario, options)
	t.err = err
	return run
}

func (t *trial) rejections(run *play.Recording) error {
	for _, r := range run.Rejected {
		switch {
		case r.ByWebhook:
			t.refused = true
			t.Refusals = append(t.Refusals, fmt.Sprintf("step %d was refused: %v", r.Step+1, r.Err))
		case t.options.Generated:
			t.Counts.Rejected++
		default:
			return &play.StepError{Step: r.Step, Err: r.Err}
		}
	}
	return nil
}

func (t *trial) statesOf(run *play.Recording) []*state {
	var states []*state
	var before *state
	for _, c := range run.Checkpoints {
		before = &state{Checkpoint: c, View: view.New(c.State, c.Inputs, t.Effective), run: run, before: before}
		states = append(states, before)
	}
	return states
}

func (t *trial) judgeRun(run *play.Recording) {
	for _, s := range t.statesOf(run) {
		if t.checkOwn(s); !t.open() {
			return
		}
		t.states = append(t.states, s)
		if t.checkAgainstReference(s); !t.open() {
			return
		}
	}
	last := t.states[len(t.states)-1]
	// In a search this is one refusal among others, if the operator reports it.
	if why := profileRefusal(last.reference.state); why != "" && !t.options.Generated {
		t.Reason = "the cluster refuses the Pods: " + why
	} else if why := t.unhealthy(last.reference.state); why != "" && !t.refused && !t.isHeld(last) {
		t.Reason = "the last state is not healthy, even when created afresh: " + why
	}
}

// checkOwn applies the properties that need no other run.
func (t *trial) checkOwn(s *state) {
	for _, check := range []func(*state){t.checkRest, t.checkValid, t.checkExpectations} {
		if t.open() {
			check(s)
		}
	}
}

func (t *trial) checkExpectations(s *state) {
	if len(s.Unmet) > 0 {
		f := &result.Finding{Property: suite.Expect, Summary: s.Unmet[0].Message}
		if s.Unmet[0].Path != "" {
			f.Fields = []string{s.Unmet[0].Path}
		}
		t.fail(s, f)
	}
}

func (t *trial) checkAgainstReference(s *state) {
	if s.before != nil && s.Writes == 0 {
		s.reference, s.sound = s.before.reference, s.before.sound
		if s.Upgraded {
			s.reference = t.reference(s)
		}
		t.checkUnedited(s)
		return
	}
	if s.reference = t.reference(s); !t.open() {
		return
	}
	if s.Pristine {
		t.checkDeterministic(s)
	} else if t.checkOwn(s.reference.state); !t.open() {
		return
	}
	if t.checkDeletion(s); !t.open() {
		return
	}
	if why := t.refusal(s); why != "" {
		t.refused = true
		t.Refusals = append(t.Refusals, "the operator declined a spec: "+why)
		return
	}
	if t.unhealthy(s.reference.state) != "" {
		return // no rollout can be expected to finish
	}
	if s.sound = !t.isHeld(s); s.Pristine {
		return
	}
	for _, check := range []func(*state){t.checkStalePods, t.checkNeedlessRolls, t.checkFresh} {
		if t.open() {
			check(s)
		}
	}
}

// open reports whether there is still something to decide.
func (t *trial) open() bool { return t.err == nil && t.Finding == nil && t.Reason == "" }

func (t *trial) note(property suite.Property, step int, format string, args ...any) {
	if !slices.Contains(t.Off, property) {
		t.Notes = append(t.Notes, result.Note{Property: property, Step: step, Summary: fmt.Sprintf(format, args...)})
	}
}

// applies reports whether a property is to be checked at s.
func (t *trial) applies(property suite.Property, s *state) bool {
	exempt := t.Exempt[property]
	return !slices.Contains(t.Off, property) && (exempt == nil || !slices.ContainsFunc(slices.Concat(s.Custom, s.Deleted), exempt))
}

// fail records a finding at s, unless its property does not apply there.
func (t *trial) fail(s *state, f *result.Finding) (recorded bool) {
	if !t.open() || !t.applies(f.Property, s) {
		return false
	}
	t.complete(s, f)
	t.Finding = f
	return true
}

func (t *trial) conclude() result.Result {
	switch {
	case t.Finding != nil:
		t.Verdict, t.Counts.Judged = result.Fail, 1
	case t.Reason != "":
		t.Verdict, t.Counts.Inconclusive = result.Inconclusive, 1
	case t.refused:
		t.Verdict, t.Counts.Refused = result.Pass, 1
	default:
		t.Verdict, t.Counts.Judged = result.Pass, 1
	}
	for _, r := range t.Rulings {
		t.Counts.Add(result.Counts{MustRoll: r.MustRoll, MustStay: r.MustStay, MayRoll: r.MayRoll})
	}
	return t.Result
}
