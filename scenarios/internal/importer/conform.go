package importer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/shape"
	"github.com/settle/settle/internal/base/suggest"
)

// conform makes o fit its schema where that takes no guess, and notes the rest. It returns the dropped values by path.
func (im *importer) conform(o object.Object, s *shape.Shape, from origin) (dropped map[string]any) {
	dropped = map[string]any{}
	fit := s.Fit(o.Desired())
	for _, path := range fit.Mistyped {
		value, _ := path.Get(o.Object)
		node := from.nodeAt(path)
		if retyped := retype(value, node.Value, s.At(path)); retyped != nil && path.Set(o.Object, retyped) == nil {
			im.Notes.Addf(node.Line, "%s: gave %.253s the type that its schema asks for", o, path)
		} else {
			im.Notes.Addf(node.Line, "%s has a value of the wrong type at %.253s", o, path)
		}
	}
	for _, path := range fit.Missing {
		value, inSample := firstElements(path).Get(im.sampleOf(o.GroupVersionKind()))
		parent := path[:len(path)-1]
		switch rival := slices.IndexFunc(fit.Unknown, func(p fieldpath.Path) bool { return len(p) == len(path) && parent.Covers(p) }); {
		case rival >= 0:
			im.incomplete(from.nodeAt(fit.Unknown[rival]).Line, "%s lacks %s, and has %.253s, which is not in the schema", o, path, fit.Unknown[rival])
		case inSample && !im.wellFormed && path.Set(o.Object, document.Copy(value)) == nil:
			im.Notes.Addf(o.Line, "%s: took %s, which its schema requires, from the sample", o, path)
		default:
			im.Notes.Addf(from.nodeAt(path).Line, "%s lacks the required field %s", o, path)
		}
	}
	for _, path := range fit.Unknown {
		dropped[path.String()], _ = path.Get(o.Object)
		_ = path.Set(o.Object, nil) // Fit has just been there
		hint := ""
		if near := suggest.Nearest(path[len(path)-1].Key, slices.Sorted(maps.Keys(s.At(path[:len(path)-1]).Fields))); near != "" {
			hint = fmt.Sprintf(": did you mean %q?", near)
		}
		im.Notes.Addf(from.nodeAt(path).Line, "%s: dropped %.253s, which is not in the schema%s", o, path, hint)
	}
	return dropped
}

// retype puts back the quotes or the dash that a value has lost, or takes off quotes that it has gained.
func retype(value any, typed string, s *shape.Shape) any {
	if reread, _ := document.Value(typed); reread == nil || fmt.Sprint(reread) != fmt.Sprint(value) {
		typed = fmt.Sprint(value)
	}
	switch value := value.(type) {
	case bool, int64, float64:
		if s.Is(shape.String) {
			return typed
		}
	case string:
		if bare, _ := document.Value(value); bare != nil && s.HasTypeOf(bare) {
			return bare
		}
	}
	if s.Is(shape.List) && s.Rest.Fit(value).Misfits() == 0 {
		return []any{value}
	}
	return nil
}

// firstElements returns path with every index set to 0.
func firstElements(path fieldpath.Path) fieldpath.Path {
	path = slices.Clone(path)
	for i := range path {
		path[i].Index = 0
	}
	return path
}
