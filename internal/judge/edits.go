package judge

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/play"
)

// edit is one difference in an input since the checkpoint before.
type edit struct {
	fieldpath.Difference
	object *unstructured.Unstructured
}

func edits(s *state) (all []edit) {
	if s.before == nil {
		return nil
	}
	for _, now := range s.Inputs {
		if i := slices.IndexFunc(s.before.Inputs, func(was *unstructured.Unstructured) bool { return play.Same(was, now) }); i >= 0 {
			for _, d := range fieldpath.Diff(s.before.Inputs[i].Object, now.Object) {
				all = append(all, edit{d, now})
			}
		}
	}
	return all
}

func editedPaths(s *state) (paths []string) {
	for _, e := range edits(s) {
		paths = append(paths, e.Path.String())
	}
	return paths
}

// isScaling reports whether the edit changed one number, and with it how many Pods there should be.
func isScaling(s *state) bool {
	all := edits(s)
	if len(all) != 1 || len(s.before.reference.Pods) == len(s.reference.Pods) {
		return false
	}
	_, wasNumber := all[0].Old.(int64)
	_, isNumber := all[0].New.(int64)
	return wasNumber || isNumber
}
