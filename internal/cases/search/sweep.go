package search

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
)

// sweeps creates the samples during a lag and a long outage of each resource in
// turn, and then creates and deletes them with a crash after each write in turn.
func (s *Search) sweeps() (cases []Case) {
	if s.NoFaults {
		return nil
	}
	if cases = slices.Concat(s.lags(), s.outages(), s.applicationSweep()); s.Traits().Restarts {
		cases = append(cases, s.crashes()...)
	}
	return cases
}

// outages takes each resource from the first sample that needs it.
func (s *Search) outages() (cases []Case) {
	done := map[string]bool{}
	for _, b := range s.baselines {
		for _, resource := range b.Requested {
			if done[resource] {
				continue
			}
			done[resource], cases = true, append(cases, s.duringOutage(b, resource))
		}
	}
	return cases
}

func (s *Search) duringOutage(b *baseline, resource string) Case {
	c := Case{Scenario: s.Creation(b.Objects)}
	c.Steps = slices.Insert(c.Steps, 0, scenarios.Step{Fault: &fault.Fault{Kind: fault.APIError, Resource: resource, For: duration(20 * time.Minute)}})
	return c
}

// lags creates a sample while the cache of one kind of child lags, once for each kind. Where it can, it creates a
// copy beside the sample, since the first resource may wait for that cache and so never act on it while it is behind.
func (s *Search) lags() (cases []Case) {
	done := map[string]bool{}
	for _, b := range s.baselines {
		for _, child := range b.Children {
			plural, _ := meta.UnsafeGuessKindToResource(child.GroupVersionKind())
			if done[plural.Resource] || !slices.Contains(b.Watched, plural.Resource) {
				continue
			}
			done[plural.Resource] = true
			lag := scenarios.Step{Fault: &fault.Fault{Kind: fault.Lag, Resource: plural.Resource, For: duration(30 * time.Second)}}
			c := Case{Scenario: s.Creation(b.Objects)}
			if len(b.pairNames()) > 0 {
				c.Steps = append(c.Steps, lag, scenarios.Step{Apply: b.copyNamed(s, b.pairNames()[0])})
			} else {
				c.Steps = slices.Insert(c.Steps, 0, lag)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

// crashes has a case for each write of a creation or deletion. A later sample gets one only between two writes that no earlier one had in a row.
func (s *Search) crashes() (cases []Case) {
	done := map[string]bool{}
	for _, plain := range s.plain() {
		clean, earlier := s.judgedBefore(plain), maps.Clone(done)
		if clean.Verdict == result.Fail {
			continue
		}
		for _, step := range slices.Sorted(maps.Keys(clean.Writes)) {
			writes := clean.Writes[step]
			for i := range writes {
				place := fmt.Sprint(writes[i:min(i+2, len(writes))])
				if done[place] = true; !earlier[place] {
					c := plain
					c.Steps = slices.Insert(slices.Clone(plain.Steps[:step+1]), step, scenarios.Step{Fault: &fault.Fault{Kind: fault.Crash, Skip: i}})
					cases = append(cases, c)
				}
			}
		}
	}
	return cases
}
