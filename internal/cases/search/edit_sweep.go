package search

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
)

const (
	// maxEditSweeps bounds the distinct sequences of writes that are swept, and chainsPerSweep the chains that may be run to find one more.
	maxEditSweeps  = 24
	chainsPerSweep = 3
	// sweptWrites bounds the writes of one edit after which the operator crashes in turn.
	sweptWrites = 6
)

// survey is what the first chains of one seed have shown.
type survey struct {
	chains int
	seen   map[string]bool
	// sweeps has a scenario for each edit that caused a new sequence of writes.
	sweeps []scenarios.Scenario
	// foundAt has the chain of each, so that a sweep does not depend on how far a later one has made the survey go.
	foundAt []int
}

// editSweep is the move for the sweep with this number. It runs the chains that it needs, unless they have been run.
func (s *Search) editSweep(seed uint64, sweep int) move {
	if s.surveys[seed] == nil {
		s.surveys[seed] = &survey{seen: map[string]bool{}}
	}
	v := s.surveys[seed]
	for ; len(v.sweeps) <= sweep && v.chains < chainsPerSweep*(sweep+1); v.chains++ {
		if c := s.chainCase(seed, v.chains); len(c.Steps) > 0 {
			if r := s.judgedBefore(c); r.Verdict == result.Pass {
				s.addSweeps(v, c, r)
			}
		}
	}
	return func(*rapid.T) Case {
		if sweep >= len(v.sweeps) || v.foundAt[sweep] >= chainsPerSweep*(sweep+1) {
			return Case{}
		}
		return Case{Scenario: v.sweeps[sweep].DeepCopy()}
	}
}

// addSweeps takes the judged edits on a chain's way out. A sweep starts just before one, and makes it and undoes it again and again, each time with a fault.
func (s *Search) addSweeps(v *survey, c Case, r result.Result) {
	var inputs []*unstructured.Unstructured
	for step, now := range c.Steps[:len(c.Steps)-len(c.Edits)/2] {
		at := slices.IndexFunc(inputs, func(o *unstructured.Unstructured) bool { return play.Same(o, now.Apply) })
		if at < 0 {
			inputs = append(inputs, now.Apply)
			continue
		}
		undo := len(c.Steps) - 1 - (step - len(inputs))
		judged := func(step int) bool {
			return slices.ContainsFunc(r.Rulings, func(ruling result.Ruling) bool { return ruling.Step == step })
		}
		if sequence := fmt.Sprint(slices.Compact(slices.Clone(r.Writes[step])), slices.Compact(slices.Clone(r.Writes[undo]))); judged(step) && judged(undo) && !v.seen[sequence] {
			v.seen[sequence] = true
			sweep := s.Creation(inputs)
			faults := [2][]*fault.Fault{s.faultsFor(r.Writes[step]), s.faultsFor(r.Writes[undo])}
			if slices.Equal(r.Writes[step], r.Writes[undo]) {
				faults[0], faults[1] = faults[0][:len(faults[0])/2], faults[0][len(faults[0])/2:]
			}
			for i := range max(len(faults[0]), len(faults[1])) {
				for way, o := range []*unstructured.Unstructured{now.Apply, inputs[at]} {
					if i < len(faults[way]) {
						sweep.Steps = append(sweep.Steps, scenarios.Step{Fault: faults[way][i]})
					}
					sweep.Steps = append(sweep.Steps, scenarios.Step{Apply: o})
				}
			}
			if len(sweep.Steps) > len(inputs) {
				v.sweeps, v.foundAt = append(v.sweeps, sweep), append(v.foundAt, v.chains)
			}
		}
		inputs[at] = now.Apply
	}
}

// faultsFor returns a crash after each write, and a lag and an outage of each kind of child that is written.
func (s *Search) faultsFor(writes []result.Write) (faults []*fault.Fault) {
	var resources []string
	for _, w := range writes {
		if !strings.Contains(w.Resource, "/") && !slices.Contains(resources, w.Resource) {
			resources = append(resources, w.Resource)
		}
	}
	for _, resource := range resources {
		faults = append(faults,
			&fault.Fault{Kind: fault.Lag, Resource: resource, For: duration(30 * time.Second)},
			&fault.Fault{Kind: fault.APIError, Verb: "write", Resource: resource, For: duration(10 * time.Minute)})
	}
	for skip := range min(len(writes), sweptWrites) {
		if len(resources) > 0 && s.Traits().Restarts {
			faults = append(faults, &fault.Fault{Kind: fault.Crash, Skip: skip})
		}
	}
	return faults
}
