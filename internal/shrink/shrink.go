// Package shrink makes a failing scenario smaller while it fails for the same reason.
package shrink

import (
	"encoding/json"
	"errors"
	"iter"

	"github.com/settle/settle/internal/judge"
	"github.com/settle/settle/internal/play"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/scenarios"
)

// A reduction proposes smaller versions of a scenario. Each has a name, by
// which the shrinker knows what it has tried since the scenario last changed.
type reduction func(scenarios.Scenario) iter.Seq2[string, scenarios.Scenario]

// Finding returns f for a scenario from which no step, profile, part of an edit
// or field can be removed without losing it.
func Finding(j *judge.Judge, f *result.Finding) (*result.Finding, error) {
	s := shrinker{judge: j, best: f, seen: map[string]bool{}}
	for progress := true; progress; {
		progress = false
		for _, reduce := range []reduction{fewerSteps, fewerProfiles, plainerSteps, smallerEdits, fewerFields} {
			shrunk, err := s.exhaust(reduce)
			if err != nil {
				return nil, err
			}
			progress = progress || shrunk
		}
	}
	return s.best, nil
}

type shrinker struct {
	judge *judge.Judge
	best  *result.Finding
	// seen holds the scenarios already judged.
	seen map[string]bool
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
	s.seen[string(key)] = true
	for range judge.Tries(s.best) {
		r, err := s.judge.Judge(candidate, judge.Options{Generated: true})
		if bad := (*play.StepError)(nil); errors.As(err, &bad) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		if r.Finding != nil && r.Finding.Cause == s.best.Cause {
			s.best = r.Finding
			return true, nil
		}
	}
	return false, nil
}
