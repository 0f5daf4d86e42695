package judge

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// allowForOrder takes another creation as the reference, if a resource took effect only with an edit. Which children it gets may
// depend on those that came before it, as when it draws on a pool. How many there are may not, or a missing watch would pass.
func (t *trial) allowForOrder(s *state) {
	creation := s.reference.creation
	creation.Inputs = slices.SortedStableFunc(slices.Values(creation.Inputs), func(a, b *unstructured.Unstructured) int {
		return cmp.Compare(stepOfEffect(s, a), stepOfEffect(s, b))
	})
	if slices.Equal(creation.Inputs, s.reference.creation.Inputs) || t.isBalanced(s, s.reference) {
		return
	}
	other := t.create(creation)
	if other.Unrest == nil && t.unfinished(other.Snapshot) == "" && maps.Equal(countByKind(other.View), countByKind(s.reference.View)) && t.isBalanced(s, other) {
		s.reference = other
		t.use(s, result.History)
	}
}

// stepOfEffect is the step that created an input, or that last edited it from having no child to having some.
func stepOfEffect(s *state, in *unstructured.Unstructured) int {
	for ; s.before != nil && s.before.Input(in) != nil; s = s.before {
		if fieldpath.Differ(s.before.Input(in).Object, s.Input(in).Object) && !hasChild(s.before, in) && hasChild(s, in) {
			break
		}
	}
	return s.Step
}

func hasChild(s *state, in *unstructured.Unstructured) bool {
	return slices.ContainsFunc(s.All(), func(c *view.Child) bool {
		owner := s.ResourceAbove(c)
		return owner != nil && play.Same(owner, in)
	})
}

func (t *trial) isBalanced(s *state, r *reference) bool {
	for range t.imbalances(suite.Fresh, s, r) {
		return false
	}
	return true
}

func countByKind(v *view.View) map[string]int {
	counts := map[string]int{}
	for _, c := range v.All() {
		counts[c.Kind]++
	}
	return counts
}
