package evidence

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/trace"
)

const rememberedRuns, rememberedCalmRuns = 64, 8

// Memory holds the runs that the cases of one subject share.
type Memory struct{ runs, calm *lru.Cache }

// NewMemory returns a memory of no runs.
func NewMemory() Memory { return Memory{lru.New(rememberedRuns), lru.New(rememberedCalmRuns)} }

// ShareCalm gives c the calm run of an earlier case that differed only in its faults. keep offers c's to later ones.
func (m Memory) ShareCalm(c *Case) (keep func()) {
	calm, hasFaults := withoutFaults(c.Scenario)
	if !hasFaults || c.Exact {
		return func() {}
	}
	key := keyOf(calm, c.Subject.Limits)
	if known, ok := m.calm.Get(key); ok {
		c.calm = known.([]*Snapshot)
	}
	return func() { m.calm.Add(key, c.calm) }
}

// Simulator is the Source that really runs the operator.
type Simulator struct {
	Subject *subject.Subject
	Memory  Memory
	// Runs counts the simulations so far.
	Runs int
}

// Play runs a scenario.
func (m *Simulator) Play(scenario scenarios.Scenario, options play.Options) (*play.Recording, error) {
	m.Runs++
	return play.Play(m.Subject, scenario, options)
}

// Recall returns the end of a run, from memory unless it is to be exact.
func (m *Simulator) Recall(scenario scenarios.Scenario, options play.Options) (*Snapshot, error) {
	if known, ok := m.Memory.runs.Get(m.keyOf(scenario, options)); ok && !options.Exact {
		return known.(*Snapshot), nil
	}
	return m.Learn(scenario, options)
}

func (m *Simulator) keyOf(scenario scenarios.Scenario, options play.Options) string {
	return keyOf(scenario, options.Previous, m.Subject.Limits)
}

// Learn runs a scenario, and remembers its end for Recall.
func (m *Simulator) Learn(scenario scenarios.Scenario, options play.Options) (*Snapshot, error) {
	run, err := m.Play(scenario, options)
	if err != nil {
		return nil, err
	}
	all := Snapshots(run, m.Subject.Effective)
	m.Memory.runs.Add(m.keyOf(scenario, options), all[len(all)-1])
	return all[len(all)-1], nil
}

// Admit creates o as a dry run, in a cluster that has only what admission may look up.
func (m *Simulator) Admit(among []trace.Object, o *unstructured.Unstructured, profileNames []string) map[string]any {
	profiles, err := m.Subject.ProfilesNamed(profileNames)
	if err != nil {
		return nil
	}
	idle := sim.Operator{Setup: func(manager.Manager) error { return nil }}
	run, err := sim.Start(sim.Config{Server: m.Subject.Server, Cluster: cluster.New(profiles...), Operator: idle})
	if err != nil {
		return nil
	}
	defer run.Close()
	lookedUp := []string{"namespaces", "serviceaccounts", "priorityclasses", "runtimeclasses"}
	for _, needed := range among {
		if needed.Creator != trace.Server && slices.Contains(lookedUp, needed.Resource.Resource) {
			plain := needed.DeepCopyObject().(client.Object)
			plain.SetResourceVersion("")
			plain.SetOwnerReferences(nil)
			_ = run.Client().Create(context.Background(), plain) // the dry run fails if it was needed
		}
	}
	admitted := o.DeepCopy()
	if run.Client().Create(context.Background(), admitted, client.DryRunAll) != nil {
		return nil
	}
	return view.Content(native.Typed(admitted))
}
