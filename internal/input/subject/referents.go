package subject

import (
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/shape"
	"github.com/settle/settle/scenarios"
)

// maxReferrals is how long a chain of custom resources in separate files may be.
const maxReferrals = 3

// addReferents puts before each sample those of its folder that it refers to, as a claim does to its template.
func (r *SampleReader) addReferents() {
	alone, catalog := slices.Clone(r.Cases), shape.NewCatalog(r.Options.CRDs)
	created := make([][]*unstructured.Unstructured, len(alone))
	for i, c := range alone {
		created[i], _ = endsOf(c.Scenario)
	}
	for i := range r.Cases {
		c, objects := &r.Cases[i], created[i]
		isReferent := func(o *unstructured.Unstructured) bool {
			return catalog.IsCustom(o.GroupVersionKind()) && isWanted(o, objects)
		}
		for range maxReferrals {
			for j, other := range alone {
				if filepath.Dir(other.File) != filepath.Dir(c.File) || len(created[j]) != len(other.Steps) || !slices.ContainsFunc(created[j], isReferent) {
					continue
				}
				steps := slices.DeleteFunc(slices.Clone(other.Steps), func(step scenarios.Step) bool { return has(objects, step.Apply) })
				c.Steps, c.With = slices.Concat(steps, c.Steps), append(slices.Clip(c.With), other.File)
				objects, _ = endsOf(c.Scenario)
			}
		}
	}
}

func has(objects []*unstructured.Unstructured, o *unstructured.Unstructured) bool {
	return slices.ContainsFunc(objects, func(other *unstructured.Unstructured) bool {
		return object.New(other.Object, 0).ID() == object.New(o.Object, 0).ID()
	})
}

// isWanted reports whether objects lack o, and one of another kind has its name in a field that is called after its kind or is a reference.
func isWanted(o *unstructured.Unstructured, objects []*unstructured.Unstructured) (wanted bool) {
	for _, referrer := range objects {
		fieldpath.Walk(referrer.Object["spec"], func(path fieldpath.Path, value any) {
			if value != o.GetName() || referrer.GetKind() == o.GetKind() {
				return
			}
			field := path[len(path)-1].Key
			if field == "name" && len(path) > 1 {
				field = path[len(path)-2].Key
			}
			field = strings.TrimSuffix(strings.ToLower(field), "name")
			wanted = wanted || strings.HasSuffix(field, "ref") || field != "" && strings.HasSuffix(strings.ToLower(o.GetKind()), field)
		})
	}
	return wanted && !has(objects, o)
}
