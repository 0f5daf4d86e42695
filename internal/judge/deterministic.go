package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/trace"
)

// orderSamples is how many further creations it takes to see a map's order
// change, most of the time.
const orderSamples = 4

// isShuffle reports whether d's two sides hold the same things in another order:
// a list's elements, or the lines or items of a text.
func isShuffle(d fieldpath.Difference) bool {
	if d.IsReorder() {
		return true
	}
	was, wasText := d.Old.(string)
	now, isText := d.New.(string)
	parts := func(text string) []string {
		return slices.Sorted(strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n ,;[]{}", r) }))
	}
	return wasText && isText && len(parts(was)) > 1 && slices.Equal(parts(was), parts(now))
}

// shuffled returns a place at which two contents differ only in order.
func shuffled(a, b any) (fieldpath.Difference, bool) {
	for _, d := range fieldpath.Diff(a, b) {
		if shuffle, found := shuffleAround(d, a, b); found {
			return shuffle, true
		}
	}
	return fieldpath.Difference{}, false
}

// shuffleAround returns the change of order that d, a difference between a and b,
// is part of. Lists without names differ element by element, so its parents are tried too.
func shuffleAround(d fieldpath.Difference, a, b any) (fieldpath.Difference, bool) {
	if isShuffle(d) {
		return d, true
	}
	for i := len(d.Path) - 1; i > 0; i-- {
		was, _ := d.Path[:i].Get(a)
		now, _ := d.Path[:i].Get(b)
		if d.Path[i].InList && slices.Equal(sortedElements(was), sortedElements(now)) {
			return fieldpath.Difference{Path: d.Path[:i], Old: was, New: now}, true
		}
	}
	return fieldpath.Difference{}, false
}

func sortedElements(list any) (elements []string) {
	values, _ := list.([]any)
	for _, value := range values {
		elements = append(elements, fmt.Sprint(value))
	}
	slices.Sort(elements)
	return elements
}

func blameOrder(f *result.Finding, d fieldpath.Difference) {
	f.Property = suite.Deterministic
	f.Summary = fmt.Sprintf("the same inputs give %s in different orders", d.Path)
	f.Fields = []string{strings.TrimPrefix(d.Path.String(), "spec.template.")}
	f.Remedy = "Sort before writing: a Go map's order, and a cache's, changes from one time to the next."
}

// checkOrder looks into a difference of order, and fails if creations of the same inputs differ so too.
func (t *trial) checkOrder(s *state, m mismatch) bool {
	for variant := 1; variant <= orderSamples && t.open(); variant++ {
		if twin, _ := t.create(s.reference.state, variant).Closest(m.wanted); twin != nil {
			if d, found := shuffled(m.wanted.Content, twin.Content); found {
				return t.failOrder(s, m.live, d)
			}
		}
	}
	return false
}

// checkDeterministic fails if, while creating, the operator rewrote a template in another order.
func (t *trial) checkDeterministic(s *state) {
	if e, c, d, found := reshuffle(s); found {
		f := &result.Finding{Blame: []result.Blame{blame(kindAndName(c.Object), d, "the operator", "the operator, in a later pass")}}
		blameOrder(f, d)
		t.cite(s, f, e)
		if !t.Excused(suite.Deterministic, c.GetObjectKind().GroupVersionKind().Kind, d.Path) {
			t.fail(s, f)
		}
	}
}

// reshuffle finds a write that only changed the order of what the operator wrote earlier in the span.
func reshuffle(s *state) (*trace.Entry, trace.Change, fieldpath.Difference, bool) {
	written := map[string]map[string]any{}
	for _, e := range s.Span {
		if e.Actor == trace.User && len(e.Changes) > 0 {
			clear(written)
		}
		for _, c := range e.Changes {
			if e.Actor != trace.Operator || c.Creator != trace.Operator || c.Idle {
				continue
			}
			content := view.Content(c.Object.Object)
			if before := written[kindAndName(c.Object)]; before != nil {
				if d, found := shuffled(before, content); found && (templatePath.Covers(d.Path) || c.Resource.Resource == "pods") {
					return e, c, d, true
				}
			}
			written[kindAndName(c.Object)] = content
		}
	}
	return nil, trace.Change{}, fieldpath.Difference{}, false
}

func (t *trial) failOrder(s *state, c *view.Child, d fieldpath.Difference) bool {
	f := &result.Finding{Blame: []result.Blame{blame(c.String(), d, "the operator, in one run", "the operator, in another")}}
	blameOrder(f, d)
	t.citeReplacement(f, s, c)
	return !t.Excused(suite.Deterministic, c.Kind, d.Path) && t.fail(s, f)
}
