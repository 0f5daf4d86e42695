package importer

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/shape"
)

// element stands in a fragment for a given element of the list underneath.
type element struct {
	index int
	value any
}

// overlay lays top over base, which it may change. Maps are merged, and so are
// lists whose elements have names. Other values replace.
func overlay(base, top any) any {
	switch top := top.(type) {
	case map[string]any:
		fields, isMap := base.(map[string]any)
		if !isMap {
			fields = map[string]any{}
		}
		for key, value := range top {
			if fields[key] = overlay(fields[key], value); value == nil {
				delete(fields, key)
			}
		}
		return fields
	case []any:
		list, _ := base.([]any)
		matches, merges := match(list, top)
		if !merges {
			list = nil
		}
		for i, value := range top {
			if at := matches[i]; at >= 0 {
				list[at] = overlay(list[at], unplace(value))
			} else {
				list = append(list, overlay(nil, unplace(value)))
			}
		}
		return append([]any{}, list...)
	}
	return top
}

// match returns for each element of top its position in list, or -1, and
// whether top adds to list and does not replace it.
func match(list, top []any) (matches []int, merges bool) {
	byName, claimed := map[string]int{}, map[string]bool{}
	for i, value := range list {
		byName[nameOf(value)] = i
	}
	for _, value := range top {
		claimed[nameOf(value)] = true
	}
	for i, value := range top {
		name := nameOf(value)
		at, found := byName[name]
		switch placed, isPlaced := value.(element); {
		case isPlaced && placed.index < len(list):
			at = placed.index
		case found && name != "":
		case i < len(list) && (nameOf(list[i]) == "" || !claimed[nameOf(list[i])]) && hasImage(list[i]) && !hasImage(value):
			// A container cannot stand without an image, so this is part of one that has.
			at = i
		default:
			at = -1
		}
		matches, merges = append(matches, at), merges || at >= 0 || name != ""
	}
	return matches, merges
}

func nameOf(value any) string {
	fields, _ := value.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

func hasImage(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, hasImage)
	case map[string]any:
		for key, field := range value {
			if key == "image" || hasImage(field) {
				return true
			}
		}
	}
	return false
}

// subtract removes from base what before has and after has not.
func subtract(base, before, after any) any {
	switch before := before.(type) {
	case map[string]any:
		fields, _ := base.(map[string]any)
		kept, _ := after.(map[string]any)
		for key, value := range before {
			if _, stays := kept[key]; !stays {
				delete(fields, key)
			} else if field, exists := fields[key]; exists {
				fields[key] = subtract(field, value, kept[key])
			}
		}
	case []any:
		list, _ := base.([]any)
		kept, _ := after.([]any)
		was, merges := match(list, before)
		if !merges {
			return base
		}
		is, _ := match(list, kept)
		stays, goes := map[int]any{}, map[int]bool{}
		for i, at := range is {
			stays[at] = kept[i]
		}
		for i, at := range was {
			if next, found := stays[at]; at >= 0 && found {
				list[at] = subtract(list[at], unplace(before[i]), unplace(next))
			} else {
				goes[at] = true
			}
		}
		rest := []any{}
		for at, value := range list {
			if !goes[at] {
				rest = append(rest, value)
			}
		}
		return rest
	}
	return base
}

func unplace(value any) any {
	if placed, isPlaced := value.(element); isPlaced {
		return placed.value
	}
	return value
}

func (im *importer) sampleOf(kind schema.GroupVersionKind) map[string]any {
	if i := slices.IndexFunc(im.samples, func(s *unstructured.Unstructured) bool { return s.GroupVersionKind() == kind }); i >= 0 {
		return im.samples[i].Object
	}
	return nil
}

// fillIn supplies what the author of o left out: from the object as it was
// shown before, or from a sample if o cannot do without.
func (im *importer) fillIn(o object.Object, s *shape.Shape) (object.Object, error) {
	var base map[string]any
	sample := im.sampleOf(o.GroupVersionKind())
	previous, exists := im.latest[o.ID()]
	if exists {
		base = previous.Desired()
		im.Notes.Addf(o.Line, "%s: took what is left out from line %d", o, previous.Line)
	} else if sample != nil && (o.Object["spec"] == nil || len(s.Fit(o.Desired()).Missing) > 0 || hasImage(sample) && !hasImage(o.Object)) {
		base = object.New(sample, 0).Desired()
		delete(base, "metadata")
		im.Notes.Addf(o.Line, "%s: took what is left out from the sample %q", o, object.New(sample, 0).GetName())
	} else {
		return o, nil
	}
	o.Object = im.merge(base, document.Copy(o.Object), o.GroupVersionKind(), !exists, o.Line)
	return o, im.chargeCopy(base, o.Line)
}
