package explain

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/result"
)

// fewValues is how many a spec may have for a story to show them all. Of a shrunk one, all matter.
const fewValues = 5

// commonKeys lie on the way to too many fields to point to one.
var commonKeys = []string{"spec", "metadata", "template", "containers", "name"}

// relevance is higher the surer it is that a value of the user's bears on f, and 0 if nothing says so.
func relevance(f *result.Finding, d fieldpath.Difference) (score int) {
	quoted := strings.Contains(f.Summary, show(d.New))
	fields := slices.Clone(f.Fields)
	for _, b := range f.Blame {
		fields = append(fields, b.Path)
		quoted = quoted || b.Values[0].Value == show(d.New) || b.Values[1].Value == show(d.New)
	}
	for _, field := range fields {
		blamed, _ := fieldpath.Parse(field) // one that is no path has no keys
		shared := slices.DeleteFunc(blamed, func(s fieldpath.Step) bool {
			return s.InList || slices.Contains(commonKeys, s.Key) || !slices.ContainsFunc(d.Path, func(own fieldpath.Step) bool { return own.Key == s.Key })
		})
		score = max(score, len(shared))
	}
	if _, isText := d.New.(string); isText && quoted {
		score++
	}
	return score
}

func mostRelevantFirst(f *result.Finding, differences []fieldpath.Difference) []fieldpath.Difference {
	slices.SortStableFunc(differences, func(a, b fieldpath.Difference) int { return relevance(f, b) - relevance(f, a) })
	return differences
}

// relevantValues returns the values in a new object's spec that bear most on f, or all if they are few.
func relevantValues(f *result.Finding, o *unstructured.Unstructured) (values []fieldpath.Difference) {
	fieldpath.Walk(map[string]any{"spec": o.Object["spec"]}, func(path fieldpath.Path, value any) {
		switch value.(type) {
		case nil:
		case map[string]any, []any:
			if isEmpty(value) && len(path) > 1 {
				values = append(values, fieldpath.Difference{Path: path, New: value})
			}
		default:
			values = append(values, fieldpath.Difference{Path: path, New: value})
		}
	})
	if len(values) <= fewValues {
		return values
	}
	if best := relevance(f, mostRelevantFirst(f, values)[0]); best > 0 {
		return slices.DeleteFunc(values[:maxStoryEdits], func(d fieldpath.Difference) bool { return relevance(f, d) < best })
	}
	// Shrinking leaves blank values where the schema requires a field.
	values = slices.DeleteFunc(values, func(d fieldpath.Difference) bool { return d.New == "" || d.New == false || isEmpty(d.New) })
	if len(values) > fewValues {
		return nil
	}
	return values
}

// editsBetween is Diff, or else the empty maps and lists that came or went. An operator may take one for a switch.
func editsBetween(before, after map[string]any) (edits []fieldpath.Difference) {
	if edits = fieldpath.Diff(before, after); len(edits) > 0 {
		return edits
	}
	for _, side := range []map[string]any{after, before} {
		fieldpath.Walk(side, func(path fieldpath.Path, value any) {
			old, _ := path.Get(before)
			if now, _ := path.Get(after); isEmpty(value) && (old == nil || now == nil) {
				edits = append(edits, fieldpath.Difference{Path: path, Old: old, New: now})
			}
		})
	}
	return edits
}

func isEmpty(value any) bool {
	fields, isMap := value.(map[string]any)
	list, isList := value.([]any)
	return isMap && len(fields) == 0 || isList && len(list) == 0
}
