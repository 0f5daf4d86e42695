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
	// maxEditSweeps bounds the cases that sweep edits, and chainsPerSweep the chains that may be run to find one more.
	maxEditSweeps  = 60
	chainsPerSweep = 3
	// sweptWrites bounds the writes of one edit after which the operator crashes in turn.
	sweptWrites = 6
	// roundsPerSweep is how often one case makes its edit and undoes it.
	roundsPerSweep = 3
)

// survey is what the first chains of one seed have shown.
type survey struct {
	chains int
	seen   map[string]bool
	// sweeps are for the edits that caused a new sequence of writes.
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

// addSweeps takes the edits on a chain's way out that were judged both ways.
func (s *Search) addSweeps(v *survey, c Case, r result.Result) {
	created := len(c.Steps) - len(c.Edits)
	var inputs []*unstructured.Unstructured
	for _, step := range c.Steps[:created] {
		inputs = append(inputs, step.Apply)
	}
	for out, back := created, len(c.Steps)-1; out < back; out, back = out+1, back-1 {
		if !r.Compared(out) || !r.Compared(back) {
			continue
		}
		// The sweep starts from the state that the way back comes to.
		at := slices.IndexFunc(inputs, func(o *unstructured.Unstructured) bool { return play.Same(o, r.Steps[back].Apply) })
		inputs[at] = r.Steps[back].Apply
		sequence := fmt.Sprint(slices.Compact(slices.Clone(r.Writes[out])), slices.Compact(slices.Clone(r.Writes[back])))
		if v.seen[sequence] || out > created && !r.Compared(out-1) {
			continue
		}
		v.seen[sequence] = true
		for rounds := range slices.Chunk(s.rounds(r.Steps[out], r.Steps[back], r.Writes[out], r.Writes[back]), roundsPerSweep) {
			sweep := s.Creation(inputs)
			sweep.Steps = append(sweep.Steps, slices.Concat(rounds...)...)
			v.sweeps, v.foundAt = append(v.sweeps, sweep), append(v.foundAt, v.chains)
		}
	}
}

// rounds make an edit and undo it, each time with other faults. If both ways write alike, they share the faults out.
func (s *Search) rounds(edit, undo scenarios.Step, editWrites, undoWrites []result.Write) (rounds [][]scenarios.Step) {
	out, back := s.faultsFor(editWrites), s.faultsFor(undoWrites)
	if slices.Equal(editWrites, undoWrites) {
		out, back = out[:len(out)/2], out[len(out)/2:]
	}
	with := func(faults []*fault.Fault, i int, step scenarios.Step) []scenarios.Step {
		if i >= len(faults) {
			return []scenarios.Step{step}
		}
		return []scenarios.Step{{Fault: faults[i]}, step}
	}
	for i := range max(len(out), len(back)) {
		rounds = append(rounds, slices.Concat(with(out, i, edit), with(back, i, undo)))
	}
	return rounds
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
			&fault.Fault{Kind: fault.APIError, Verb: "write", Resource: resource, For: duration(2 * time.Minute)})
	}
	for skip := range min(len(writes), sweptWrites) {
		if len(resources) > 0 && s.Traits().Restarts {
			faults = append(faults, &fault.Fault{Kind: fault.Crash, Skip: skip})
		}
	}
	return faults
}
