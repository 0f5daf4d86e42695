package generate

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// sweptPerChain is how many leaves of the schema a chain takes besides its leg.
const sweptPerChain = 2

// Chain adds edit to edit, each to another field, and then undoes them in reverse. That takes few
// creations to judge. Consecutive numbers go through the tour, and sweep the schema from leaf on.
func (g *Generator) Chain(number, leaf int) Move {
	l := g.tour[number%len(g.tour)]
	var swept []*node
	for i := range min(sweptPerChain, len(g.sweep)) {
		n := g.sweep[(leaf+number*sweptPerChain+i)%len(g.sweep)]
		if n.rarest() != stalling && n.root() == l.sample.resources[l.resource].kind.root {
			swept = append(swept, n)
		}
	}
	return func(t *rapid.T) Case { return g.chain(t, l, swept) }
}

// Legs is how many chains it takes to go through the tour.
func (g *Generator) Legs() int { return len(g.tour) }

func (g *Generator) chain(t *rapid.T, l leg, swept []*node) Case {
	d := g.newDraft(t, l.sample)
	s := d.subjects[l.resource]
	moves := []func(*step) string{(*step).themed, (*step).reword}
	for _, stop := range l.stops {
		// A field that is there from the start gets changed or removed, and not only set.
		if stop.field != nil && len(expand(stop.field.path, s.doc, nil)) == 0 && dice.Chance(t, "set at creation", 25) {
			d.preset(s, stop)
		}
		moves = append(moves, stop.move)
	}
	dice.Shuffle(t, "order of edits", moves)
	for _, leaf := range swept {
		// These come last, since they are the likeliest to be refused.
		moves = append(moves, touching(leaf))
	}
	d.chained, d.forced = true, true
	for _, move := range moves {
		d.try(s, false, move)
	}
	out := slices.Clone(d.edits)
	for i, doc := range slices.Backward(slices.Clone(s.history[:len(out)])) {
		undo := &step{draft: d, subject: s, old: s.history[len(s.history)-1], doc: doc, neutral: out[i].Effect == Neutral}
		if isRewording(out[i].Op) {
			undo.record(out[i].Op)
		} else {
			undo.record("revert")
		}
	}
	return d.result()
}

// preset makes a stop's edit at creation, unless that adds a section which the operator refuses: no edit of the chain could then be judged.
func (d *draft) preset(s *subject, at stop) {
	was := *s
	was.history = slices.Clone(s.history)
	if !d.try(s, true, at.move) {
		return
	}
	made := &step{draft: d, subject: s, old: was.history[0], doc: s.history[0]}
	if made.addsOwnSection() && made.refused(at.field.path.String(), at.move) {
		*s = was
	}
}

func touching(n *node) func(*step) string { return func(s *step) string { return s.touch(n) } }

// extendsChain reports whether the step leaves the earlier edits standing, and may itself be undone.
func (s *step) extendsChain() bool {
	for i, doc := range s.history[1:] {
		if equal(s.history[i], s.doc) || slices.ContainsFunc(fieldpath.Diff(s.history[i], doc), func(d fieldpath.Difference) bool { return !d.StandsIn(s.doc) }) {
			return false
		}
	}
	undo := *s
	undo.old, undo.doc = s.doc, s.old
	return undo.obeysHints() && (s.kind.rules == nil || undo.accepted())
}
