package importer

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/shape"
)

// merge lays top over base, after taking from base the fields that top's would conflict with.
//
// A schema does not say which fields exclude each other. So a map in which the author wrote as many
// fields as the sample has is taken to be complete, and keeps none of the sample's optional values.
func (im *importer) merge(base, top map[string]any, kind schema.GroupVersionKind, isSample bool, line int) map[string]any {
	var kept, removed []fieldpath.Path
	var walk func(base, top any, s *shape.Shape, path fieldpath.Path, complete bool) any
	walk = func(base, top any, s *shape.Shape, path fieldpath.Path, complete bool) any {
		list, _ := base.([]any)
		elements, _ := top.([]any)
		matches, _ := match(list, elements)
		var matched []any
		renames := false
		for i, at := range matches {
			if at >= 0 && s.Rest != nil {
				renames = renames || isSample && isRenamed(list[at], elements[i])
				matched = append(matched, walk(list[at], unplace(elements[i]), s.Rest, path.Index(at), complete))
			}
		}
		if renames && len(matched) < len(list) { // the others might refer to the old name
			removed = append(removed, path)
			return matched
		}
		fields, _ := base.(map[string]any)
		written, _ := top.(map[string]any)
		complete = complete || isSample && len(path) > 0 && len(written) >= max(len(fields), 2)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			switch field := s.Fields[key]; {
			case field == nil || len(written) == 0 || key == "metadata":
			case written[key] != nil:
				fields[key] = walk(fields[key], written[key], field, path.Key(key), complete)
			case len(path) == 0 || key == "name" || key == "image" || slices.Contains(s.Required, key):
			case isSample && isRenamed(base, top) && !hasImage(fields[key]), complete && field.Is(shape.Scalar),
				slices.ContainsFunc(rivalsOf(key, s), func(rival string) bool { return written[rival] != nil }):
				removed = append(removed, path.Key(key))
				delete(fields, key)
			case isSample && field.Is(shape.Scalar) && slices.ContainsFunc(slices.Collect(maps.Values(written)), field.HasTypeOf):
				kept = append(kept, path.Key(key))
			}
		}
		return base
	}
	if walk(base, top, im.catalog.Of(kind), nil, false); len(removed) > 0 {
		im.Notes.Addf(line, "took what is written here to replace %s", object.List(removed))
	}
	if len(kept) > 0 {
		im.Notes.Addf(line, "kept %s from the sample, beside what is written here", object.List(kept))
	}
	return overlay(base, top).(map[string]any)
}

func isRenamed(base, top any) bool {
	return nameOf(base) != "" && nameOf(top) != "" && nameOf(base) != nameOf(top)
}

// rivalsOf lists the keys beside which key cannot stand: its plural, and the others of one of Kubernetes' own unions.
func rivalsOf(key string, s *shape.Shape) []string {
	rivals := []string{key + "s", map[string]string{"value": "valueFrom", "valueFrom": "value"}[key]}
	for _, union := range []reflect.Type{reflect.TypeFor[corev1.ProbeHandler](), reflect.TypeFor[corev1.VolumeSource]()} {
		var keys []string
		for _, f := range document.FieldsOf(union) {
			keys = append(keys, f.Key)
		}
		if slices.Contains(keys, key) && s.Fields[keys[0]] != nil && s.Fields[keys[1]] != nil {
			rivals = append(rivals, keys...)
		}
	}
	return rivals
}
