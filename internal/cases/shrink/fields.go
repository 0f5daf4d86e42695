package shrink

import (
	"fmt"
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
)

// versions returns the indices of the steps that apply the same object as step i.
func versions(s scenarios.Scenario, i int) (all []int) {
	for n, step := range s.Steps {
		if step.Apply != nil && s.Steps[i].Apply != nil && play.Same(step.Apply, s.Steps[i].Apply) {
			all = append(all, n)
		}
	}
	return all
}

// smallerEdits takes one difference out of an edit, by undoing it.
func smallerEdits(s scenarios.Scenario) iter.Seq2[string, scenarios.Scenario] {
	return func(yield func(string, scenarios.Scenario) bool) {
		for i := range s.Steps {
			all := versions(s, i)
			at := slices.Index(all, i)
			if at < 1 {
				continue
			}
			differences := fieldpath.Diff(s.Steps[all[at-1]].Apply.Object, s.Steps[i].Apply.Object)
			if len(differences) < 2 {
				continue
			}
			for _, d := range differences {
				smaller := s.DeepCopy()
				if d.Path.Set(smaller.Steps[i].Apply.Object, runtime.DeepCopyJSONValue(d.Old)) != nil {
					continue
				}
				// Putting an element back may change the order, and so make the edit no smaller.
				if len(fieldpath.Diff(s.Steps[all[at-1]].Apply.Object, smaller.Steps[i].Apply.Object)) < len(differences) && !yield(fmt.Sprint(i, d.Path), smaller) {
					return
				}
			}
		}
	}
}

// fewerFields removes one field from every version of an object, outer fields first.
func fewerFields(s scenarios.Scenario) iter.Seq2[string, scenarios.Scenario] {
	return func(yield func(string, scenarios.Scenario) bool) {
		for i, step := range s.Steps {
			if step.Apply == nil {
				continue
			}
			for _, path := range removable(step.Apply) {
				smaller := s.DeepCopy()
				for _, n := range versions(s, i) {
					_ = path.Set(smaller.Steps[n].Apply.Object, nil) // removal cannot fail
				}
				if !yield(fmt.Sprint(step.Apply.GetKind(), step.Apply.GetName(), path), smaller) {
					return
				}
			}
		}
	}
}

// removable lists the paths in o, with list elements by name where they have
// one, so that a path means the same in every version. What identifies o or an element stays.
func removable(o *unstructured.Unstructured) (paths []fieldpath.Path) {
	fieldpath.Walk(o.Object, func(path fieldpath.Path, _ any) {
		switch last := path[len(path)-1]; path.String() {
		case "apiVersion", "kind", "metadata", "metadata.name", "metadata.namespace", "spec":
			return
		default:
			if last.Key == "name" && len(path) > 1 && path[len(path)-2].InList {
				return
			}
		}
		named := slices.Clone(path)
		for i, step := range path {
			if name, _ := path[:i+1].Key("name").Get(o.Object); step.InList && name != nil && name != "" {
				named[i] = fieldpath.Path{}.Named(fmt.Sprint(name))[0]
			}
		}
		paths = append(paths, named)
	})
	return paths
}
