package search

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
	"github.com/settle/settle/internal/cases/generate"
	"github.com/settle/settle/internal/cases/shrink"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
)

// doomedNamespace is where a case runs that deletes its namespace, since "default" cannot be deleted.
const doomedNamespace = "team-a"

// step is a scenario's step with the edit that it stands for, if any.
type step struct {
	scenarios.Step
	edit *generate.Edit
}

// draft is a case being put together.
type draft struct {
	*Search
	t *rapid.T
	baseline
	steps []step
}

// Generator returns a generator of cases. One edit goes to the schema's leaf
// number focus, unless that is negative.
func (s *Search) Generator(focus int) *rapid.Generator[Case] {
	return rapid.Custom(func(t *rapid.T) Case {
		drawn := s.generator.Case(focus).Draw(t, "edits")
		d := &draft{Search: s, t: t, baseline: s.baselines[drawn.Sample]}
		for _, o := range drawn.Objects {
			d.steps = append(d.steps, step{Step: scenarios.Step{Apply: o}})
		}
		for _, e := range drawn.Edits {
			d.steps = append(d.steps, step{scenarios.Step{Apply: e.Object}, &e})
		}
		c := Case{Scenario: s.Creation(nil), Edits: map[int]generate.Edit{}}
		c.Seed = uint64(dice.Below(d.t, "schedule", 1<<12))
		for len(d.profiles) > 0 && dice.Chance(d.t, "another profile", []int{55, 30, 0}[len(c.Profiles)]) {
			if name := pick(d, "profile", d.profiles...); !slices.Contains(c.Profiles, name) {
				c.Profiles = append(c.Profiles, name)
			}
		}
		if at := slices.Index(c.Profiles, autoscaler); at >= 0 && s.Profiles == nil && !d.staysUnsized() {
			c.Profiles = slices.Delete(c.Profiles, at, at+1)
		}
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
		if len(d.pairNames) > 0 && dice.Chance(d.t, "second resource", 10) {
			d.addSecond()
		}
		for i, step := range d.steps {
			if c.Steps = append(c.Steps, step.Step); step.edit != nil {
				c.Edits[i] = *step.edit
			}
		}
		return c
	})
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

// delete ends the case by deleting its namespace, or its custom resources in
// any order, which may then be created again.
func (d *draft) delete() {
	var latest []*unstructured.Unstructured
	for _, s := range d.steps {
		if d.IsCustom(s.Apply) {
			latest = append(slices.DeleteFunc(latest, func(o *unstructured.Unstructured) bool { return play.Same(o, s.Apply) }), s.Apply)
		}
	}
	if dice.Chance(d.t, "delete the namespace", 30) && d.relocate() {
		d.insert(len(d.steps), scenarios.Step{Delete: &scenarios.Delete{Ref: scenarios.Ref{Kind: "Namespace", Name: doomedNamespace}}})
		return
	}
	policy := pick(d, "propagation", "", "", metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan)
	for left := slices.Clone(latest); len(left) > 0; {
		i := dice.Below(d.t, "resource", len(left))
		d.insert(len(d.steps), scenarios.Step{Delete: &scenarios.Delete{Ref: subject.RefTo(left[i]), Propagation: policy}})
		left = slices.Delete(left, i, i+1)
	}
	if policy != metav1.DeletePropagationOrphan && dice.Chance(d.t, "create again", 50) {
		for _, o := range latest {
			d.insert(len(d.steps), scenarios.Step{Apply: o})
		}
		if !d.NoFaults && dice.Chance(d.t, "old caches", 60) {
			d.revisitThePast()
		}
	}
}

// relocate moves the case out of "default". It does nothing if the sample names another namespace.
func (d *draft) relocate() bool {
	if slices.ContainsFunc(d.steps, func(s step) bool {
		return s.Apply != nil && cmp.Or(s.Apply.GetNamespace(), metav1.NamespaceDefault) != metav1.NamespaceDefault
	}) || slices.ContainsFunc(d.Installed, func(o *unstructured.Unstructured) bool { return o.GetNamespace() == metav1.NamespaceDefault }) {
		return false
	}
	for i, s := range d.steps {
		if s.Apply != nil {
			d.steps[i].Apply = s.Apply.DeepCopy()
			d.steps[i].Apply.SetNamespace(doomedNamespace)
		}
	}
	return true
}

func duration(d time.Duration) metav1.Duration { return metav1.Duration{Duration: d} }
