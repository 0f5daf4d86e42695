package search

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/cases/dice"
	"github.com/settle/settle/internal/cases/generate"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
)

// moveEvery is how many cases there are for each move, while there are any.
const moveEvery = 4

// move draws a case that needs no luck. It has no steps if there turns out to be nothing to do.
type move func(*rapid.T) Case

func (s *Search) listMoves() (moves []move) {
	if !s.NoFaults {
		moves = s.tamperings()
	}
	for _, o := range overwritten {
		if m := s.generator.WalkOf(o.field); m != nil {
			moves = append(moves, s.under(o.profile, m))
		}
	}
	for _, m := range s.generator.Moves() {
		moves = append(moves, s.under("", m))
	}
	return moves
}

// overwritten are the profiles that change a Pod only if a field has some values, each with that field.
var overwritten = []struct{ profile, field string }{
	{"always-pull-images", "Container.imagePullPolicy"},
	{"limit-range", "Container.resources"},
}

// under makes a case of the generator's move, with a profile unless that is empty.
func (s *Search) under(profile string, m generate.Move) move {
	return func(t *rapid.T) Case {
		drawn := m(t)
		if len(drawn.Edits) == 0 || profile != "" && !slices.Contains(s.baselines[drawn.Sample].profiles, profile) {
			return Case{}
		}
		c := Case{Scenario: s.Creation(drawn.Objects), Edits: map[int]generate.Edit{}}
		if profile != "" {
			c.Profiles = []string{profile}
		}
		for _, e := range drawn.Edits {
			c.Edits[len(c.Steps)], c.Steps = e, append(c.Steps, scenarios.Step{Apply: e.Object})
		}
		return c
	}
}

// withSchedule makes m a generator.
func (m move) withSchedule() *rapid.Generator[Case] {
	return rapid.Custom(func(t *rapid.T) Case {
		c := m(t)
		c.Seed = uint64(dice.Below(t, "schedule", 1<<12))
		return c
	})
}

var (
	// drifting are the kinds in which another writer's edit is simulated.
	drifting = []string{"ConfigMap", "DaemonSet", "Deployment", "Service", "StatefulSet"}
	// notRemade hold data or history, or do their work once.
	notRemade = []string{"ControllerRevision", "Job", "Lease", "Namespace", "PersistentVolume", "PersistentVolumeClaim"}
)

// tamperings has another writer remove one child of each kind, and edit one. The faults name their targets.
func (s *Search) tamperings() (moves []move) {
	var done []string
	for _, b := range s.baselines {
		c := Case{Scenario: s.Creation(b.Objects)}
		for _, child := range slices.SortedFunc(slices.Values(b.Children), func(a, b *unstructured.Unstructured) int {
			return cmp.Or(cmp.Compare(a.GetKind(), b.GetKind()), cmp.Compare(a.GetName(), b.GetName()))
		}) {
			// What a workload makes is Kubernetes' to replace.
			owner := metav1.GetControllerOf(child)
			if kind := child.GetKind(); slices.Contains(done, kind) || slices.Contains(notRemade, kind) || child.GetGenerateName() != "" ||
				owner != nil && !slices.ContainsFunc(b.Objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == owner.Kind }) {
				continue
			}
			done = append(done, child.GetKind())
			resource, _ := meta.UnsafeGuessKindToResource(child.GroupVersionKind())
			c.Steps = append(c.Steps, scenarios.Step{Fault: &fault.Fault{Kind: fault.Remove, Resource: resource.Resource, Name: child.GetName()}})
			if slices.Contains(drifting, child.GetKind()) {
				c.Steps = append(c.Steps, scenarios.Step{Fault: &fault.Fault{Kind: fault.Drift, Resource: resource.Resource, Name: child.GetName()}})
			}
		}
		if len(c.Steps) > len(b.Objects) {
			moves = append(moves, func(*rapid.T) Case { return Case{Scenario: c.DeepCopy()} })
		}
	}
	return moves
}

// refuses reports whether the operator makes nothing healthy of objects, and breaks no property by that.
func (s *Search) refuses(objects []*unstructured.Unstructured) bool {
	if s.fatal != nil {
		return false
	}
	scenario := s.Creation(objects)
	if s.BeforeProbe != nil {
		s.BeforeProbe(scenario)
	}
	o, err := judge.New(s.Subject).Try(scenario)
	s.fatal = o.Fatal
	return err == nil && o.Obstacle != "" && !o.Broken
}
