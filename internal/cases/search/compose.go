package search

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
	"github.com/settle/settle/internal/cases/generate"
	"github.com/settle/settle/internal/cases/shrink"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
)

// step is a scenario's step with the edit that it stands for, if any.
type step struct {
	scenarios.Step
	edit *generate.Edit
}

// draft is a case being put together.
type draft struct {
	*Search
	t *rapid.T
	*baseline
	steps []step
	// chosen are its profiles.
	chosen []string
}

// Generator returns a generator of cases. One edit goes to the schema's leaf
// number focus, unless that is negative.
func (s *Search) Generator(focus int) *rapid.Generator[Case] {
	return rapid.Custom(func(t *rapid.T) Case {
		c := s.compose(t, s.generator.Case(focus).Draw(t, "edits"))
		c.Seed = drawSchedule(t)
		return c
	})
}

func (s *Search) newDraft(t *rapid.T, drawn generate.Case) *draft {
	d := &draft{Search: s, t: t, baseline: s.baselines[drawn.Sample]}
	d.insert(0, s.Creation(drawn.Objects).Steps...)
	for _, e := range drawn.Edits {
		d.steps = append(d.steps, step{scenarios.Step{Apply: e.Object}, &e})
	}
	return d
}

// compose puts profiles, faults, upgrades and deletions around the generator's edits.
func (s *Search) compose(t *rapid.T, drawn generate.Case) Case {
	d := s.newDraft(t, drawn)
	d.chooseProfiles()
	if dice.Chance(d.t, "bad image", 8) {
		d.breakImage()
	}
	if s.Previous != nil && dice.Chance(d.t, "upgrade", 10) {
		d.insert(d.afterSomeWrite(), scenarios.Step{Upgrade: true})
	}
	if dice.Chance(d.t, "deletion", 25) {
		d.delete()
	}
	if !s.NoFaults {
		d.addFaults()
	}
	if !s.Traits().Restarts {
		d.steps = slices.DeleteFunc(d.steps, func(s step) bool { return play.Restarts(s.Step) })
	}
	if dice.Chance(d.t, "second resource", 10) && len(d.pairNames()) > 0 {
		d.addSecond()
	}
	return d.finish()
}

func (d *draft) chooseProfiles() {
	for dice.Chance(d.t, "another profile", []int{55, 30, 0}[len(d.chosen)]) && len(d.profiles()) > 0 {
		if name := pick(d, "profile", d.profiles()...); !slices.Contains(d.chosen, name) {
			d.chosen = append(d.chosen, name)
		}
	}
	if at := slices.Index(d.chosen, autoscaler); at >= 0 && d.Profiles == nil && !d.staysUnsized() {
		d.chosen = slices.Delete(d.chosen, at, at+1)
	}
}

func (d *draft) hasEdits() bool {
	return slices.ContainsFunc(d.steps, func(s step) bool { return s.edit != nil })
}

func (d *draft) finish() Case {
	c := Case{Scenario: d.Creation(nil), Edits: map[int]generate.Edit{}}
	c.Profiles = d.chosen
	for i, step := range d.steps {
		if c.Steps = append(c.Steps, step.Step); step.edit != nil {
			c.Edits[i] = *step.edit
		}
	}
	return c
}

func pick[T any](d *draft, label string, choices ...T) T { return dice.Pick(d.t, label, choices) }

func (d *draft) insert(at int, steps ...scenarios.Step) {
	for i, s := range steps {
		d.steps = slices.Insert(d.steps, at+i, step{Step: s})
	}
}

// someWrite returns the index of a step that applies or deletes a custom resource.
func (d *draft) someWrite() int {
	var writes []int
	for i, s := range d.steps {
		if d.IsCustom(s.Apply) || s.Delete != nil {
			writes = append(writes, i)
		}
	}
	return pick(d, "write", writes...)
}

// afterSomeWrite returns a place at which a custom resource exists.
func (d *draft) afterSomeWrite() int {
	at := d.someWrite()
	for d.steps[at].Apply == nil {
		at--
	}
	return at + 1
}

// breakImage adds an edit to an image that cannot be pulled, and its correction.
func (d *draft) breakImage() {
	at := d.afterSomeWrite()
	good := d.steps[at-1].Apply
	var images []fieldpath.Path
	fieldpath.Walk(good.Object, func(path fieldpath.Path, value any) {
		if _, isText := value.(string); isText && path[len(path)-1].Key == "image" && !d.isFixed(path) {
			images = append(images, path)
		}
	})
	if len(images) > 0 {
		bad := good.DeepCopy()
		_ = pick(d, "image", images...).Set(bad.Object, shrink.MissingImage) // the path was just found
		d.insert(at, scenarios.Step{Apply: bad}, scenarios.Step{Apply: good})
	}
}

// isFixed reports whether the user has a say in path's values.
func (d *draft) isFixed(path fieldpath.Path) bool {
	return slices.ContainsFunc(d.fixed, func(p fieldpath.Path) bool { return p.General().Covers(path) })
}

func duration(d time.Duration) metav1.Duration { return metav1.Duration{Duration: d} }
