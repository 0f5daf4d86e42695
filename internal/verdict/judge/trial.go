package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/trace"
)

// trial is one judgement under way.
type trial struct {
	*subject.Subject
	runs    *evidence.Case
	options Options
	out     result.Result
	// checking is the property whose check is running.
	checking suite.Property
	// calm are the states of the run without faults, as far as they are judged.
	calm []*state
	// random are the places that have been seen to vary, and kept the slots of children that may stay.
	random, kept map[string]bool
	// mayRetrace lets a state that the run comes back to stand in for a creation.
	mayRetrace bool
	// underFaults is true once the run with faults is being judged.
	underFaults bool
	// entangled is true once two resources have been seen to want one child.
	entangled bool
	// undeleted is true once a deletion has, with an excuse, left something that would mislead later comparisons.
	undeleted bool
	// released is the judgement of the same steps without the values that may hold edits, once that is needed.
	released *result.Result
}

// state is a snapshot with what has been decided about it.
type state struct {
	*evidence.Snapshot
	before *state
	// reference is what creating its inputs gives.
	reference *reference
	// twin, in the run with faults, is the calm run's state after the same steps.
	twin *state
	// excuse, if set, is why it was not compared with its reference.
	excuse result.Excuse
	// sound is true for as long as it should be, and is, like its reference.
	sound bool
	// reversible is true if the edit that led to it has been seen to be undone exactly.
	reversible bool
	// duties are what the edit that led to it requires of the Pods that were there before.
	duties map[*view.Child]result.Duty
	// behind is true if a hold lets some Pod keep an old spec.
	behind bool
	// declined are the edits that the operator would not make, though it accepts them at creation.
	declined []evidence.Edit
	// unscaled are the slots of the workloads whose size is not the operator's to set.
	unscaled map[string]bool
	// used are the excuses that have been counted for it.
	used []result.Excuse
}

// Decide judges the evidence about one scenario. An error means that a run could not be made.
func Decide(runs *evidence.Case, options Options) (result.Result, error) {
	t := newTrial(runs, options)
	t.mayRetrace = runs.Troubled != nil
	last, err := t.judge()
	if err == nil && t.doubtsStandIns() {
		t = newTrial(runs, options)
		last, err = t.judge()
	}
	if err = cmp.Or(runs.Err, err); err != nil {
		return result.Result{}, err
	}
	t.out.TraceHash, t.out.Trace = last.Trace.Hash(), last.Trace
	if t.Remarks != nil {
		for _, remark := range t.Remarks(last.Last().State) {
			t.out.Notes = append(t.out.Notes, result.Note{Summary: remark})
		}
	}
	return t.conclude(), nil
}

func newTrial(runs *evidence.Case, options Options) *trial {
	t := &trial{Subject: runs.Subject, runs: runs, options: options, random: map[string]bool{}, kept: map[string]bool{}}
	t.out.Excused, t.out.Effects = map[result.Excuse]int{}, map[string]bool{}
	return t
}

// judge returns the scenario's own run, or the calm one if that has failed already.
func (t *trial) judge() (*play.Recording, error) {
	calm := t.runs.Calm()
	if calm == nil {
		return nil, nil
	}
	run := calm[0].Run
	if err := t.checkSteps(run); err != nil {
		return nil, err
	}
	t.countRejections(run)
	t.out.Steps = run.Scenario.Steps
	t.out.Writes, t.out.Blocks, t.out.Shapes = evidence.Writes(run), evidence.Blocks(run), evidence.Shapes(run)
	if t.judgeCalm(statesOf(calm)); !t.open() {
		return run, nil
	}
	if withFaults := t.runs.Faulty(); withFaults != nil {
		run = withFaults[0].Run
		if err := t.checkSteps(run); err != nil {
			return nil, err
		}
		t.judgeFaulty(statesOf(withFaults))
	}
	return run, nil
}

func statesOf(snapshots []*evidence.Snapshot) (states []*state) {
	var before *state
	for _, s := range snapshots {
		before = &state{Snapshot: s, before: before}
		states = append(states, before)
	}
	return states
}

// checkSteps refuses a written scenario with a step that the server rejects.
func (t *trial) checkSteps(run *play.Recording) error {
	for _, r := range run.Rejected {
		if !r.ByWebhook && !t.options.Generated {
			return &play.StepError{Step: r.Step, Err: r.Err}
		}
	}
	return nil
}

func (t *trial) judgeCalm(states []*state) {
	if t.mayRetrace {
		t.findStandIns(states)
	}
	for _, s := range states {
		t.calm = append(t.calm, s)
		if t.check(anyState, s); !t.open() {
			return
		}
		if s.before == nil || s.Writes > 0 {
			t.judgeWritten(s)
			continue
		}
		if s.inherit(s.before); s.Upgraded {
			s.reference = t.newReference(s.Snapshot)
		}
		t.check(unedited, s)
	}
	if t.open() {
		t.out.Reason = t.whyUnjudged(states[len(states)-1])
	}
}

func (s *state) inherit(from *state) {
	s.reference, s.excuse, s.sound, s.declined, s.unscaled = from.reference, from.excuse, from.sound, from.declined, from.unscaled
}

func (t *trial) judgeWritten(s *state) {
	if r := t.referenceOf(s); !s.Pristine && !r.standsIn {
		t.check(anyState, &state{Snapshot: r.Snapshot, reference: r})
	}
	if t.check(written, s); t.open() {
		t.qualify(s)
	}
	if s.sound && !s.Pristine && !s.Orphaned {
		t.allowForOrder(s)
		t.allowForKubernetes(s)
		t.check(compared, s)
	} else if s.excuse != "" {
		t.check(excused, s)
	}
	s.sound = s.sound && !s.behind
	t.countEdit(s)
}

func (t *trial) judgeFaulty(states []*state) {
	t.underFaults = true
	for _, s := range states {
		for _, c := range t.calm {
			if c.Step <= s.Step && !c.Resynced && (s.twin == nil || c.Step > s.twin.Step) {
				s.twin = c
			}
		}
		if s.twin != nil {
			s.inherit(s.twin)
		}
		if t.check(anyState, s); !t.open() {
			return
		}
		if s.twin == nil {
			continue
		}
		if t.haveParted(s) {
			break
		}
		if s.sound {
			t.allowForStall(s)
		}
		t.check(faulty, s)
	}
	if t.open() && !t.options.Generated {
		t.noteUnfired(states[0].Run)
	}
}

// haveParted reports whether the two runs differ for good reason, so that no later states can be compared.
func (t *trial) haveParted(s *state) bool {
	property := suite.Recovers
	if s.Tampered {
		property = suite.Heals
	}
	harmsChildren := func(e *trace.Entry) bool {
		return e.Actor == trace.Intruder || e.Actor == trace.User && e.Verb != "create"
	}
	return len(s.Run.Rejected) != len(s.twin.Run.Rejected) || !t.applies(property, s) || !s.sound && slices.ContainsFunc(s.Span, harmsChildren)
}

// open reports whether there is still something to decide.
func (t *trial) open() bool { return t.runs.Err == nil && t.out.Finding == nil && t.out.Reason == "" }

// applies reports whether a property is to be checked at s.
func (t *trial) applies(property suite.Property, s *state) bool {
	exempt := t.Exempt[property]
	return !slices.Contains(t.Off, property) && (exempt == nil || !slices.ContainsFunc(slices.Concat(s.Custom, s.Deleted), exempt))
}

// fail records a finding at s, unless its property does not apply there.
func (t *trial) fail(s *state, f *result.Finding) (recorded bool) {
	if !t.open() {
		return false
	}
	if f.Property = cmp.Or(f.Property, t.checking); !t.applies(f.Property, s) {
		t.use(s, result.BySettings)
		return false
	}
	if t.out.Finding = explain.Complete(s.Snapshot, f); t.options.Generated {
		f.Scenario.Steps = f.Scenario.Steps[:len(f.Scenario.Steps)-needlessSteps(s)]
	}
	return true
}

// needlessSteps counts those after s, which cannot have led to it. An upgrade can, since the run then starts with the previous build.
func needlessSteps(s *state) int {
	steps := s.Run.Scenario.Steps
	later := slices.DeleteFunc(slices.Clone(steps[min(s.Step+1, len(steps)):]), func(step scenarios.Step) bool { return step == scenarios.Step{} })
	if slices.ContainsFunc(later, func(step scenarios.Step) bool { return step.Upgrade || step.Expect != nil }) {
		return 0
	}
	return len(later)
}

// asks raises a question about s. It returns false if the settings have made it a rule, for the caller to enforce.
func (t *trial) asks(s *state, q suite.Question, format string, args ...any) bool {
	accepted := slices.Contains(t.Accept, q) || !t.applies(t.checking, s)
	if !accepted && (t.Strict || slices.Contains(t.Require, q)) {
		return false
	}
	if t.use(s, result.Asked); !accepted {
		t.out.Questions = result.Ask(t.out.Questions, result.NewQuestion(q, t.checking, fmt.Sprintf(format, args...)))
	}
	return true
}

// ask raises a question about s, or fails if the settings have made it a rule.
func (t *trial) ask(s *state, q suite.Question, format string, args ...any) {
	if !t.asks(s, q, format, args...) {
		t.fail(s, explain.Required(s.Snapshot, q, fmt.Sprintf(format, args...)))
	}
}

func (t *trial) note(property suite.Property, s *state, format string, args ...any) {
	if !slices.Contains(t.Off, property) {
		t.out.Notes = append(t.out.Notes, result.Note{Property: property, Step: s.Step, Summary: fmt.Sprintf(format, args...)})
	}
}
