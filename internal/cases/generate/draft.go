package generate

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// attempts is how often a step is drawn before it is given up.
const attempts = 16

// plan is the outline of a case.
type plan struct {
	sample            *sample
	variations, edits int
	focus             *node
}

// draft is a case being drawn.
type draft struct {
	t         *rapid.T
	generator *Generator
	sample    *sample
	config    *Config
	learned   learned
	subjects  []*subject
	edits     []Edit
	// forced steps are made whether or not the operator would refuse them.
	forced bool
	// chained steps will be undone.
	chained bool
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

func (g *Generator) newDraft(t *rapid.T, sample *sample) *draft {
	d := &draft{t: t, generator: g, sample: sample, config: &g.config, learned: sample.learned}
	for _, r := range sample.resources {
		d.subjects = append(d.subjects, &subject{resource: r, history: []object{r.doc}})
	}
	return d
}

func (g *Generator) draw(t *rapid.T, p plan) Case {
	d := g.newDraft(t, p.sample)
	dice.Shuffle(t, "order of creation", d.subjects)

	if dice.Chance(t, "long name", 6) {
		d.try(dice.Pick(t, "resource", d.subjects), true, (*step).lengthenName)
	}
	focusAt, focused := -1, (*subject)(nil)
	onFocus := func(s *step) string {
		s.vouched = !s.creating && s.attempt >= attempts/2 // the sweep edits even a field that is always refused
		return s.touch(p.focus)
	}
	if p.focus != nil {
		focused = d.subjects[slices.IndexFunc(d.subjects, func(s *subject) bool { return s.kind.root == p.focus.root() })]
		focusAt = p.edits - 1
		if p.focus.rarest() != stalling {
			focusAt = dice.Below(t, "edit of the focus", p.edits)
			// Setting the leaf first lets the edit change that one field alone.
			if p.variations > 0 && dice.Chance(t, "focus set at creation", 35) && d.try(focused, true, onFocus) {
				p.variations--
			}
		}
	}
	for range p.variations {
		d.try(dice.Pick(t, "resource", d.subjects), true, d.chooseVariation())
	}
	for i := range p.edits {
		if i == focusAt && d.try(focused, false, onFocus) {
			continue
		}
		for range 4 {
			if s := dice.Pick(t, "resource", d.subjects); d.try(s, false, d.chooseEdit(s, p.focus != nil)) {
				break
			}
		}
	}
	return d.result()
}

func (d *draft) result() Case {
	return Case{Sample: d.sample.index, Objects: d.objects(), Edits: d.edits}
}

func (d *draft) chooseVariation() func(*step) string {
	return d.chooseMove("variation", move{80, (*step).themed}, move{10, (*step).reword}, move{4, (*step).spellEmpties}, move{6, (*step).collide})
}

func (d *draft) chooseEdit(s *subject, focused bool) func(*step) string {
	// The focus takes one edit, so more of the others must be neutral to make a quarter.
	neutral, followUp, revert := 33, 30*min(len(s.touched), 1), 8*min(len(s.history)-1, 1)
	if focused {
		neutral = 52
	}
	return d.chooseMove("edit", move{81 - followUp - revert, (*step).themed}, move{neutral, (*step).reword}, move{followUp, (*step).followUp},
		move{revert, (*step).revert}, move{10, (*step).swap}, move{7, (*step).collide}, move{2, (*step).release})
}

// move is a kind of step with its weight.
type move struct {
	weight int
	make   func(*step) string
}

func (d *draft) chooseMove(label string, moves ...move) func(*step) string {
	return dice.Weighted(d.t, label, moves, func(m move) int { return m.weight }).make
}

// try draws a step until one is acceptable, and records that.
func (d *draft) try(subject *subject, creating bool, move func(*step) string) bool {
	last := len(subject.history) - 1
	for attempt := range attempts {
		s := &step{draft: d, subject: subject, old: subject.history[last], creating: creating, attempt: attempt, removal: 40}
		s.doc = clone(s.old)
		op := move(s)
		if op == "" || op != "revert" && !isRewording(op) && !s.mend() || equal(s.old, s.doc) || s.repeatsContainer() || !s.obeysHints() ||
			d.chained && !s.extendsChain() || !s.accepted() {
			continue
		}
		if !s.vouched && !isRewording(op) && s.setsRefusedValue() {
			continue
		}
		if creating {
			subject.history[last] = s.doc
		} else {
			s.record(op)
		}
		if s.aim.node != nil && !isRewording(op) {
			subject.touched = append(subject.touched, s.aim)
		}
		subject.collides = subject.collides || s.borrowed
		return true
	}
	return false
}

func (s *step) record(op string) {
	edit := Edit{Object: wrap(s.doc), Op: op, Paths: differences(s.old, s.doc, nil)}
	if edit.Effect = s.effect(edit.Paths); edit.Effect == Scale && op != "revert" {
		edit.Op = "scale"
	}
	edit.Own = !slices.ContainsFunc(edit.Paths, func(at fieldpath.Path) bool {
		return slices.ContainsFunc(s.kind.root.descend(at), func(n *node) bool { return n.nearest((*node).isCore) != nil })
	})
	s.edits, s.history = append(s.edits, edit), append(s.history, s.doc)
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

func (d *draft) objects() []*unstructured.Unstructured {
	var states, created []object
	for _, s := range d.subjects {
		states = append(states, s.history...)
		created = append(created, s.history[0])
	}
	support := slices.DeleteFunc(supportFor(states), func(o object) bool {
		return slices.ContainsFunc(d.sample.others, func(other object) bool {
			return other["kind"] == o["kind"] && nameOf(other["metadata"]) == nameOf(o["metadata"])
		})
	})
	var objects []*unstructured.Unstructured
	for _, o := range slices.Concat(d.sample.others, support, created) {
		objects = append(objects, wrap(o))
	}
	return objects
}

func wrap(o object) *unstructured.Unstructured { return &unstructured.Unstructured{Object: clone(o)} }
