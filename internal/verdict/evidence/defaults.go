package evidence

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/play"
)

// effectiveInputs are s's inputs, but for an object that the server filled in and that the user then stated in part.
// Applying merges the two, so the operator is given more than a creation would give it.
func (s *Snapshot) effectiveInputs() []*unstructured.Unstructured {
	inputs := slices.Clone(s.Inputs)
	for i, in := range inputs {
		live := slices.IndexFunc(s.Custom, func(c *unstructured.Unstructured) bool { return play.Same(c, in) })
		if live < 0 {
			continue
		}
		for _, path := range s.filledIn(s.Custom[live]) {
			stated, _ := path.Get(in.Object)
			if merged, _ := path.Get(s.Custom[live].Object); stated != nil && fieldpath.Differ(stated, merged) {
				inputs[i] = inputs[i].DeepCopy()
				_ = path.Set(inputs[i].Object, runtime.DeepCopyJSONValue(merged)) // the path was just found
			}
		}
	}
	return inputs
}

// filledIn returns the objects in a resource's spec that it had on being stored, and that the user had left out.
func (s *Snapshot) filledIn(resource *unstructured.Unstructured) (paths []fieldpath.Path) {
	for s.Before.Input(resource) != nil {
		s = s.Before
	}
	for _, e := range s.Span {
		for _, c := range e.Changes {
			stored, isCustom := c.Object.Object.(*unstructured.Unstructured)
			if c.Old != nil || !isCustom || c.GetUID() != resource.GetUID() {
				continue
			}
			fieldpath.Walk(stored.Object, func(path fieldpath.Path, value any) {
				// A list is replaced whole.
				if _, isMap := value.(map[string]any); isMap && len(path) > 1 && path[0].Key == "spec" && !slices.ContainsFunc(path, func(step fieldpath.Step) bool { return step.InList }) {
					if stated, _ := path.Get(s.Input(resource).Object); stated == nil {
						paths = append(paths, path)
					}
				}
			})
		}
	}
	return paths
}
