package generate

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// attempts is how often a step is drawn before it is given up.
const attempts = 16

// plan is all that a case is drawn from.
type plan struct {
	seed                      uint64
	sample, variations, edits int
	focus                     *node
}

// draft is a case being drawn.
type draft struct {
	dice
	config   *Config
	learned  learned
	subjects []*subject
	edits    []Edit
}

// subject is a custom resource of a draft.
type subject struct {
	resource
	// history holds the object as created, and after each edit.
	history []object
	touched []place
	// collides says that it has used one of the operator's own names.
	collides bool
}

func (g *Generator) draw(p plan) Case {
	sample := g.samples[p.sample]
	d := &draft{dice: newDice(p.seed), config: &g.config, learned: sample.learned}
	for _, r := range sample.resources {
		d.subjects = append(d.subjects, &subject{resource: r, history: []object{r.doc}})
	}
	shuffle(d.dice, d.subjects)

	if d.percent(6) {
		d.try(pick(d.dice, d.subjects), true, (*step).lengthenName)
	}
	focusAt, focused := -1, (*subject)(nil)
	onFocus := func(s *step) string { return s.touch(p.focus) }
	if p.focus != nil {
		focused = d.subjects[slices.IndexFunc(d.subjects, func(s *subject) bool { return s.kind.root == p.focus.root() })]
		focusAt = p.edits - 1
		if p.focus.rarest() != stalling {
			focusAt = d.below(p.edits)
			// Setting the leaf first lets the edit change that one field alone.
			if p.variations > 0 && d.percent(35) && d.try(focused, true, onFocus) {
				p.variations--
			}
		}
	}
	for range p.variations {
		d.try(pick(d.dice, d.subjects), true, d.chooseVariation())
	}
	for i := range p.edits {
		if i == focusAt && d.try(focused, false, onFocus) {
			continue
		}
		for range 4 {
			if s := pick(d.dice, d.subjects); d.try(s, false, d.chooseEdit(s, p.focus != nil)) {
				break
			}
		}
	}
	return Case{Sample: p.sample, Objects: d.objects(sample), Edits: d.edits}
}

func (d *draft) chooseVariation() func(*step) string {
	switch roll := d.below(100); {
	case roll < 10:
		return (*step).reword
	case roll < 14:
		return (*step).spellEmpties
	case roll < 20:
		return (*step).collide
	}
	return (*step).themed
}

func (d *draft) chooseEdit(s *subject, focused bool) func(*step) string {
	// The focus takes one edit, so more of the others must be neutral to make a quarter.
	if d.percent(25) || focused && d.percent(12) {
		return (*step).reword
	}
	switch roll := d.below(100); {
	case roll < 30 && len(s.touched) > 0:
		return (*step).followUp
	case roll >= 92 && len(s.history) > 1:
		return (*step).revert
	case roll >= 30 && roll < 40:
		return (*step).swap
	case roll >= 40 && roll < 47:
		return (*step).collide
	case roll >= 47 && roll < 49:
		return (*step).release
	}
	return (*step).themed
}

// try draws a step until one is acceptable, and records that.
func (d *draft) try(subject *subject, creating bool, move func(*step) string) bool {
	last := len(subject.history) - 1
	for attempt := range attempts {
		s := &step{draft: d, subject: subject, old: subject.history[last], creating: creating, attempt: attempt, removal: 40}
		s.doc = clone(s.old)
		op := move(s)
		if op == "" || op != "revert" && !isRewording(op) && !s.mend() || equal(s.old, s.doc) || !s.obeysHints() || !s.accepted() {
			continue
		}
		if creating {
			subject.history[last] = s.doc
		} else {
			edit := Edit{Object: wrap(s.doc), Op: op, Paths: differences(s.old, s.doc, nil)}
			if edit.Effect = s.effect(edit.Paths); edit.Effect == Scale && op != "revert" {
				edit.Op = "scale"
			}
			d.edits = append(d.edits, edit)
			subject.history = append(subject.history, s.doc)
		}
		if s.aim.node != nil && !isRewording(op) {
			subject.touched = append(subject.touched, s.aim)
		}
		subject.collides = subject.collides || s.borrowed
		return true
	}
	return false
}

// accepted reports whether the server would take the result. An edit must be
// valid as a creation too, since its outcome is compared with a fresh one.
func (s *step) accepted() bool {
	objections := s.kind.objections(s.doc, nil)
	if !s.creating && s.kind.rules != nil && len(objections) <= len(s.tolerated) {
		objections = append(objections, s.kind.objections(s.doc, s.old)...)
	}
	return !slices.ContainsFunc(objections, func(o string) bool { return !slices.Contains(s.tolerated, o) })
}

func (d *draft) objects(sample *sample) []*unstructured.Unstructured {
	var states, created []object
	for _, s := range d.subjects {
		states = append(states, s.history...)
		created = append(created, s.history[0])
	}
	support := slices.DeleteFunc(supportFor(states), func(o object) bool {
		return slices.ContainsFunc(sample.others, func(other object) bool {
			return other["kind"] == o["kind"] && nameOf(other["metadata"]) == nameOf(o["metadata"])
		})
	})
	var objects []*unstructured.Unstructured
	for _, o := range slices.Concat(sample.others, support, created) {
		objects = append(objects, wrap(o))
	}
	return objects
}

func wrap(o object) *unstructured.Unstructured { return &unstructured.Unstructured{Object: clone(o)} }
