package search

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/cases/generate"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/cluster"
)

// move draws a case that needs no luck. It has no steps if there turns out to be nothing to do.
type move func(*rapid.T) Case

// listMoves puts those first that find most for their cost. A move may depend on the seed's earlier cases.
func (s *Search) listMoves() (listed []func(seed uint64) move) {
	byDetail := slices.SortedStableFunc(slices.Values(s.baselines), func(a, b *baseline) int { return b.Size() - a.Size() })
	first := s.baselines[0]
	moves := []move{s.crowded(byDetail[0]), s.life(first, nil), s.badImage(byDetail[0]), s.under("", s.generator.LongName(first.index)), s.rebirth(first), s.outage(first)}
	if i := slices.IndexFunc(s.baselines, func(b *baseline) bool { return b.Unsized }); i >= 0 {
		moves = append(moves, s.autoscaled(s.baselines[i]))
	}
	for _, o := range overwritten {
		if m := s.generator.WalkOf(o.field); m != nil {
			moves = append(moves, s.under(o.profile, m))
		}
	}
	// The other samples take turns with the generator's moves, so that many of either hold up neither.
	generated := s.generator.Moves()
	for i := 1; i < len(s.baselines) || len(generated) > 0; i++ {
		some := generated[:min(len(generated), 4)]
		for _, m := range some {
			moves = append(moves, s.under("", m))
		}
		if generated = generated[len(some):]; i < len(s.baselines) {
			moves = append(moves, s.life(s.baselines[i], s.baselines[:i]), s.crowded(byDetail[i]))
		}
	}
	for i, m := range moves {
		listed = append(listed, func(uint64) move { return m })
		if sweep := i/3 - 1; i%3 == 2 && sweep >= 0 && sweep < maxEditSweeps && !s.NoFaults {
			listed = append(listed, func(seed uint64) move { return s.editSweep(seed, sweep) })
		}
	}
	return listed
}

// overwritten are the profiles that change a Pod only if a field has some values, each with that field.
var overwritten = []struct{ profile, field string }{
	{"always-pull-images", "Container.imagePullPolicy"},
	{"limit-range", "Container.resources"},
}

// under makes a case of the generator's move, with a profile unless that is empty.
func (s *Search) under(profile string, m generate.Move) move {
	return func(t *rapid.T) Case {
		d := s.newDraft(t, m(t))
		if profile != "" {
			d.chosen = []string{profile}
		}
		if !d.hasEdits() || profile != "" && !slices.Contains(d.profiles(), profile) {
			return Case{}
		}
		return d.finish()
	}
}

// chain makes a case of the generator's chain, on some kind of cluster.
func (s *Search) chain(m generate.Move) move {
	return func(t *rapid.T) Case {
		d := s.newDraft(t, m(t))
		if !d.hasEdits() {
			return Case{}
		}
		d.chooseProfiles()
		return d.finish()
	}
}

// crowded has every built-in profile that only adds to what the operator writes.
func (s *Search) crowded(b *baseline) move {
	return func(t *rapid.T) Case {
		d := s.newDraft(t, s.generator.Crowded(b.index)(t))
		for _, p := range cluster.Profiles() {
			if s.Profiles == nil && p.Name != autoscaler && p.Name != restricted {
				d.chosen = append(d.chosen, p.Name)
			}
		}
		return d.finish()
	}
}

func (s *Search) asItIs(t *rapid.T, b *baseline) *draft {
	d := s.newDraft(t, generate.Case{Sample: b.index})
	d.baseline = b
	d.insert(0, s.Creation(b.Objects).Steps...)
	return d
}

// life upgrades the operator, tampers with each kind of child that the earlier samples lack, and deletes the namespace.
func (s *Search) life(b *baseline, earlier []*baseline) move {
	return func(t *rapid.T) Case {
		d := s.asItIs(t, b)
		if s.Previous != nil && s.Traits().Restarts {
			d.insert(len(d.steps), scenarios.Step{Upgrade: true})
		}
		if !s.NoFaults {
			d.insert(len(d.steps), tamperings(b, earlier)...)
		}
		if !d.deleteNamespace() {
			d.deleteResources(metav1.DeletePropagationForeground)
		}
		return d.finish()
	}
}

func (s *Search) badImage(b *baseline) move {
	return func(t *rapid.T) Case {
		d := s.asItIs(t, b)
		d.breakImage()
		d.deleteResources(metav1.DeletePropagationForeground)
		return d.finish()
	}
}

// rebirth deletes a sample and creates it again, and then restarts the operator onto caches from those times.
func (s *Search) rebirth(b *baseline) move {
	return func(t *rapid.T) Case {
		d := s.asItIs(t, b)
		if d.createAgain(d.deleteResources("")); !s.NoFaults && s.Traits().Restarts {
			d.revisitThePast()
		}
		return d.finish()
	}
}

// outage creates a sample while the first kind of child cannot be written for a long time.
func (s *Search) outage(b *baseline) move {
	return func(*rapid.T) Case {
		if s.NoFaults || len(b.Children) == 0 {
			return Case{}
		}
		resource, _ := meta.UnsafeGuessKindToResource(b.Children[0].GroupVersionKind())
		return s.duringOutage(b, resource.Resource)
	}
}

// refuses reports whether the operator makes nothing healthy of objects, and breaks no property by that.
func (s *Search) refuses(objects []*unstructured.Unstructured) bool {
	o, err := s.probe(s.Creation(objects))
	return err == nil && o.Obstacle != "" && !o.Broken
}
