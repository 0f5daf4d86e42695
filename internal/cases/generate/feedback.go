package generate

import (
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/base/fieldpath"
)

// feedback is what the operator has been found to refuse. Each answer comes from
// creating a sample with one change, so it is the same whenever and wherever it is first needed.
type feedback struct {
	mu      sync.Mutex
	refuses func([]*unstructured.Unstructured) bool
	answers map[string]bool
}

// refused asks about the sample with this one change, unless that has been asked before.
// The answer is no if the change cannot be made.
func (s *step) refused(what string, change func(*step) string) bool {
	f := s.generator.feedback
	if f == nil || s.forced {
		return false
	}
	index := slices.IndexFunc(s.sample.resources, func(r resource) bool { return equal(r.doc, s.resource.doc) })
	question := fmt.Sprint(s.sample.index, s.sample.variant, " ", index, " ", what)
	f.mu.Lock()
	defer f.mu.Unlock()
	answer, known := f.answers[question]
	if !known {
		objects := example(func(t *rapid.T) []*unstructured.Unstructured {
			d := s.generator.newDraft(t, s.sample)
			if d.forced = true; !d.try(d.subjects[index], true, change) {
				return nil
			}
			return d.objects()
		})
		answer = objects != nil && f.refuses(objects)
		f.answers[question] = answer
	}
	return answer
}

// example returns the same value each time.
func example[T any](draw func(*rapid.T) T) T {
	return rapid.Custom(func(t *rapid.T) T {
		rapid.Bool().Draw(t, "unused") // rapid rejects a generator that draws nothing
		return draw(t)
	}).Example(0)
}

// usableNames returns the operator's own names for a core field, less those that it keeps for itself.
func (s *step) usableNames(key string) []any {
	return slices.DeleteFunc(slices.Clone(s.learned.names[key]), func(name any) bool {
		return s.refused(fmt.Sprint(key, " ", name), func(probe *step) string {
			if offers := probe.offering(key); len(offers) > 0 {
				return probe.reuse(offers[0], key, name)
			}
			return ""
		})
	})
}

// setsRefusedValue reports whether the step gave one of the operator's own fields,
// beside those in the sample, a value that the operator refuses there.
func (s *step) setsRefusedValue() bool {
	return slices.ContainsFunc(differences(s.old, s.doc, nil), func(at fieldpath.Path) bool {
		nodes, value := s.kind.root.descend(at), valueAt(s.doc, at)
		if len(nodes) != 1 || !nodes[0].isOwnValue() || imageName.MatchString(nodes[0].name) || s.supplier(at) != nil ||
			valueAt(s.resource.doc, at[:len(at)-1]) == nil || valueAt(s.doc, at[:len(at)-1]) == nil || equal(value, valueAt(s.resource.doc, at)) {
			return false
		}
		return s.refused(fmt.Sprint(at, " ", jsonText(value)), func(probe *step) string { return probe.assign(at, value) })
	})
}

// addsOwnSection reports whether the step set one of the operator's own fields along with its parent, which setsRefusedValue does not ask about.
func (s *step) addsOwnSection() bool {
	return slices.ContainsFunc(differences(s.old, s.doc, nil), func(at fieldpath.Path) bool {
		return valueAt(s.old, at[:len(at)-1]) == nil && slices.ContainsFunc(s.kind.root.descend(at), (*node).isOwnValue)
	})
}

// isOwnValue reports whether n is a plain field that Kubernetes does not define.
func (n *node) isOwnValue() bool {
	return n.shape == scalarShape && n.key == "" && !n.isElement() && !n.isIdentity()
}

// assign removes the value if it is nil.
func (s *step) assign(at fieldpath.Path, value any) string {
	if value == nil {
		return s.remove(at, "remove")
	}
	return s.put(at, value, "set")
}
