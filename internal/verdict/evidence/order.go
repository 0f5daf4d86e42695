package evidence

import (
	"fmt"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/sim/trace"
)

// IsShuffle reports whether d's two sides hold the same things in another order:
// a list's elements, or the lines or items of a text.
func IsShuffle(d fieldpath.Difference) bool {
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

// Shuffled returns a place at which two contents differ only in order.
func Shuffled(a, b any) (fieldpath.Difference, bool) {
	for _, d := range fieldpath.Diff(a, b) {
		if shuffle, found := ShuffleAround(d, a, b); found {
			return shuffle, true
		}
	}
	return fieldpath.Difference{}, false
}

// ShuffleAround returns the change of order that d, a difference between a and b,
// is part of. Lists without names differ element by element, so its parents are tried too.
func ShuffleAround(d fieldpath.Difference, a, b any) (fieldpath.Difference, bool) {
	if IsShuffle(d) {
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

// Reshuffle is a write that only changed the order of something in a Pod or its template.
type Reshuffle struct {
	fieldpath.Difference
	Write  *trace.Entry
	Object trace.Object
}

// Reshuffle finds one among what the operator wrote earlier in the span, or is nil.
func (s *Snapshot) Reshuffle() *Reshuffle {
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
			if before := written[view.KindAndName(c.Object)]; before != nil {
				if d, found := Shuffled(before, content); found && (view.TemplatePath.Covers(d.Path) || c.Resource.Resource == "pods") {
					return &Reshuffle{d, e, c.Object}
				}
			}
			written[view.KindAndName(c.Object)] = content
		}
	}
	return nil
}
