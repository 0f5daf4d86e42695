package search

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
)

var (
	// ErrUnhealthy means that no sample reaches health, so that every case would pass emptily.
	ErrUnhealthy = errors.New("no sample becomes healthy")
	// ErrLeak means that one run of the operator changes the next.
	ErrLeak = errors.New("leaked state")
)

// baseline is a sample with what one plain run of it showed.
type baseline struct {
	subject.Sample
	judge.Outcome
	index int
	// profiles are those that admit its Pods, and pairNames those under which a copy of it may run beside it. Each takes runs to tell.
	profiles, pairNames func() []string
}

// guard keeps the samples that reach health, and do the same twice. One that
// breaks a property as it stands is kept too: the search then reports that.
func (s *Search) guard() error {
	var obstacles []string
	for i, sample := range s.Starts {
		scenario := s.Creation(sample.Objects)
		first, err := s.Try(scenario)
		if err != nil {
			return fmt.Errorf("%s: %w", sample.File, err)
		}
		if first.Obstacle != "" && !first.Broken {
			obstacles = append(obstacles, sample.File+": "+first.Obstacle)
			s.note("%s is skipped: %s", sample.File, first.Obstacle)
			continue
		}
		// A new process with the same seed could only do the same again.
		if traits := s.Traits(); !first.Broken && (!traits.Repeatable || !traits.OwnProcess) {
			second, err := s.Try(scenario)
			if unrest := (*sim.Unrest)(nil); errors.As(err, &unrest) {
				summary, _, _ := strings.Cut(unrest.Detail, "\n")
				return leak(sample.File, first, judge.Outcome{Obstacle: summary})
			} else if err != nil {
				return fmt.Errorf("%s: %w", sample.File, err)
			}
			// A failure that comes and goes with the order of a map is a finding, not a leak.
			if second.Obstacle != "" && second.Property != suite.Deterministic && (!second.Broken || s.failsAlways(i)) ||
				second.Obstacle == "" && !slices.Equal(first.Kinds, second.Kinds) {
				return leak(sample.File, first, second)
			}
		}
		b := &baseline{Sample: sample, Outcome: first, index: len(s.baselines)}
		b.profiles, b.pairNames = s.lazily(b, s.admitting), s.lazily(b, s.namesForCopy)
		s.baselines = append(s.baselines, b)
	}
	if len(s.baselines) == 0 {
		return fmt.Errorf("%w:\n  %s", ErrUnhealthy, strings.Join(obstacles, "\n  "))
	}
	return nil
}

// lazily leaves an error for the next case to report.
func (s *Search) lazily(b *baseline, find func(*baseline) ([]string, error)) func() []string {
	return sync.OnceValue(func() []string {
		names, err := find(b)
		if err != nil && s.fatal == nil {
			s.err = fmt.Errorf("%s: %w", b.File, err)
		}
		return names
	})
}

// Complete finds out all about the samples that would otherwise wait until it is needed, and so completes the Notes.
func (s *Search) Complete() error {
	for _, b := range s.baselines {
		b.profiles()
		b.pairNames()
	}
	return s.err
}

func (s *Search) failsAlways(sample int) bool {
	const tries = 8
	for range tries {
		if o, err := s.Try(s.Creation(s.Starts[sample].Objects)); err == nil && o.Obstacle == "" {
			return false
		}
	}
	return true
}

func leak(file string, first, second judge.Outcome) error {
	difference := second.Obstacle
	if difference == "" {
		difference = fmt.Sprintf("its children are %v, and were %v", second.Kinds, first.Kinds)
	}
	return fmt.Errorf("%w: %s is healthy in the first run but not the same in the second: %s\n"+
		"The operator probably keeps something in a package variable, such as an index registered under sync.Once. "+
		"Clear it in Operator.Reset, or set Suite.Isolate to give each run its own process", ErrLeak, file, difference)
}

// admitting returns the profiles to draw from, less those that refuse the sample's own Pods.
func (s *Search) admitting(sample *baseline) (names []string, _ error) {
	profiles := s.Profiles
	if profiles == nil {
		profiles = slices.DeleteFunc(cluster.Profiles(), func(p cluster.Profile) bool { return p.Name == autoscaler && !sample.Unsized })
	}
	for _, p := range profiles {
		if _, err := cluster.Named(p.Name); err != nil || p.Name == restricted {
			scenario := s.Creation(sample.Objects)
			scenario.Profiles = []string{p.Name}
			o, err := s.probe(scenario)
			if err != nil {
				return nil, fmt.Errorf("profile %s: %w", p.Name, err)
			}
			if o.Obstacle != "" && !o.Broken {
				s.note("the profile %s is left out for %s, whose Pods it does not admit", p.Name, sample.File)
				continue
			}
		}
		names = append(names, p.Name)
	}
	return names, nil
}
