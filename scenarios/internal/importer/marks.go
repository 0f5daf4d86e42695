package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/shape"
)

var (
	// mark is a value that the author hid, or a variable that no shell expanded.
	mark = regexp.MustCompile(`^(?:<[\w .-]+>|[xX]{3,}|\+{3,}|\*{3,}|#{3,}|\[?(?:REDACTED|redacted|HIDDEN|hidden|removed|masked|censored)\]|REDACTED|\$\{?[A-Za-z_]\w*\}?)$`)
	// A name may also have a mark inside.
	nameKey, markInside = regexp.MustCompile(`(?:^n|N)ame(?:space)?$|^key$`), regexp.MustCompile(`<[\w .-]+>|\$\{\w+\}|\{\{.*\}\}`)
	notInName           = regexp.MustCompile(`[^a-z0-9.]+`)
)

// validName makes a name of one that is hidden or has a variable in it, in the same way wherever it stands.
func validName(text string) string {
	return cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-."), "hidden")
}

// identify gives a pasted object a name and a namespace that a server accepts.
func (im *importer) identify(o object.Object, custom bool) {
	metadata, isMap := o.Object["metadata"].(map[string]any)
	if !isMap {
		metadata = map[string]any{}
		o.Object["metadata"] = metadata
	}
	if metadata["name"] == nil || metadata["name"] == "" {
		name := cmp.Or(strings.TrimRight(o.GetGenerateName(), "-"), "example")
		if previous := im.lastCustom; custom && previous.Unstructured != nil && previous.GetKind() == o.GetKind() && o.GetGenerateName() == "" {
			name = previous.GetName()
			o.SetNamespace(cmp.Or(o.GetNamespace(), previous.GetNamespace()))
		}
		o.SetName(name)
		im.Notes.Addf(o.Line, "the name is missing: took this for %s", o)
	}
	for _, key := range []string{"name", "namespace"} {
		if text, isString := metadata[key].(string); isString && (strings.ContainsAny(text, "<>$*+[]{} ") || mark.MatchString(text)) {
			if metadata[key] = validName(text); metadata[key] != text {
				im.Notes.Addf(o.Line, "metadata.%s is hidden or a variable: made it %.253q", key, metadata[key])
			}
		} else if number, isNumber := metadata[key].(int64); isNumber {
			metadata[key] = fmt.Sprint(number)
		}
	}
}

// marks notes the values that stand in for the real ones, and in pasted text
// drops those that cannot be of their field's type.
func (im *importer) marks(o object.Object, root *shape.Shape) {
	var kept, dropped, renamed []fieldpath.Path
	fieldpath.Walk(o.Object, func(path fieldpath.Path, value any) {
		text, _ := value.(string)
		isName := !im.wellFormed && nameKey.MatchString(path[len(path)-1].Key) && root.At(path[:len(path)-1]).Names(path[len(path)-1].Key)
		if len(text) > 100 || !mark.MatchString(text) && (!isName || !markInside.MatchString(text)) {
			return
		}
		switch s := root.At(path); {
		case isName && validName(text) != text && path.Set(o.Object, validName(text)) == nil:
			renamed = append(renamed, path)
		case s != nil && !s.Takes(value) && !im.wellFormed:
			dropped = append(dropped, path)
		default:
			kept = append(kept, path)
		}
	})
	for _, path := range slices.Backward(dropped) {
		_ = path.Set(o.Object, nil) // the walk has just been there
	}
	note := func(done string, paths []fieldpath.Path) {
		if len(paths) > 0 {
			im.Notes.Addf(o.Line, "%s: %s %s, where a mark or a variable seems to stand for the real value", o, done, object.List(paths))
		}
	}
	note("made a valid name of", renamed)
	note("left out", dropped)
	note("kept", kept)
}
