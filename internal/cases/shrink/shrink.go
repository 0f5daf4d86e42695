// Package shrink makes a failing scenario smaller while it fails for the same reason.
package shrink

import (
	"encoding/json"
	"errors"
	"iter"

	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

// A reduction proposes smaller versions of a scenario. Each has a name, by
// which the shrinker knows what it has tried since the scenario last changed.
type reduction func(scenarios.Scenario) iter.Seq2[string, scenarios.Scenario]

// Finding returns f for a scenario from which no step, profile, part of an edit
// or field can be removed without losing it.
func Finding(j *judge.Judge, f *result.Finding) (*result.Finding, error) {
	small, _, err := Until(j, f, func() bool { return false })
	return small, err
}

// Until is Finding, but settles for the smallest so far once stop returns true.
func Until(j *judge.Judge, f *result.Finding, stop func() bool) (small *result.Finding, minimal bool, _ error) {
	if f.Slow {
		return f, false, nil
	}
	patient := judge.Options{Generated: true}
	if f.CycleStart == nil || j.Limits.MaxReconciles != 0 {
		return until(j, patient, f, stop)
	}
	// A cycle shows in far fewer reconciles than it takes to be sure of it.
	small, minimal, err := until(j, judge.Options{Generated: true, MaxReconciles: reconcilesToSeeACycle}, f, stop)
	if err != nil {
		return nil, false, err
	}
	for range judge.Tries(small) {
		if r, err := j.Judge(small.Scenario, patient); err != nil || sameReason(small, r.Finding) {
			return r.Finding, minimal, err
		}
	}
	return until(j, patient, f, stop)
}

const reconcilesToSeeACycle = 25

func sameReason(known, other *result.Finding) bool {
	return other != nil && (other.Cause == known.Cause || known.Guessed && other.Guessed && other.Site == known.Site)
}

func until(j *judge.Judge, options judge.Options, f *result.Finding, stop func() bool) (small *result.Finding, minimal bool, _ error) {
	s := shrinker{judge: j, options: options, best: f, seen: map[string]bool{}, stop: stop}
	for progress := true; progress; {
		progress = false
		for _, reduce := range []reduction{fewerEdits, fewerSteps, fewerProfiles, plainerSteps, smallerEdits, fewerFields} {
			shrunk, err := s.exhaust(reduce)
			if errors.Is(err, errStopped) {
				return s.best, false, nil
			} else if err != nil {
				return nil, false, err
			}
			progress = progress || shrunk
		}
	}
	if _, err := s.exhaust(s.namedTargets); err != nil && !errors.Is(err, errStopped) {
		return nil, false, err
	}
	return s.best, true, nil
}

var errStopped = errors.New("stopped")

type shrinker struct {
	judge   *judge.Judge
	options judge.Options
	best    *result.Finding
	// seen holds the scenarios already judged.
	seen map[string]bool
	stop func() bool
}

// exhaust tries each of a reduction's proposals once, going on from each that works.
func (s *shrinker) exhaust(reduce reduction) (shrunk bool, _ error) {
	tried := map[string]bool{}
	for again := true; again; {
		again = false
		for name, candidate := range reduce(s.best.Scenario) {
			if tried[name] {
				continue
			}
			better, err := s.try(candidate)
			if err != nil {
				return false, err
			}
			if tried[name] = !better; better {
				again, shrunk = true, true
				break
			}
		}
	}
	return shrunk, nil
}

func (s *shrinker) try(candidate scenarios.Scenario) (better bool, _ error) {
	key, err := json.Marshal(candidate)
	if err != nil || s.seen[string(key)] || len(candidate.Steps) == 0 {
		return false, err
	}
	if s.stop() {
		return false, errStopped
	}
	s.seen[string(key)] = true
	for range judge.Tries(s.best) {
		r, err := s.judge.Judge(candidate, s.options)
		if bad := (*play.StepError)(nil); errors.As(err, &bad) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		if sameReason(s.best, r.Finding) {
			s.best = r.Finding
			return true, nil
		}
	}
	return false, nil
}
