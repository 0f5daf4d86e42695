package scenarios

import (
	"maps"
	"slices"

	"github.com/settle/settle/internal/base/secrets"
)

// redacted returns a copy of s in which Secret data and password-like values are
// replaced by placeholders, also inside strings such as inline Helm values,
// command lines and URLs. Equal values get equal placeholders and unequal ones
// unequal, so the case stays the same. Names and references are left alone, and
// redacting again changes nothing.
func redacted(s Scenario) Scenario {
	s = s.DeepCopy()
	secrets.Replace(func(visit secrets.Visit) { s.EditValues(visit) })
	return s
}

// EditValues replaces each manifest, patch and expected value, and the description, by what edit
// makes of it. That is given the object's kind, and the value's path in the object if it is not the whole.
// It may change the value in place.
func (s *Scenario) EditValues(edit func(kind, path string, value any) any) {
	whole := func(kind string, object map[string]any) map[string]any {
		edited, _ := edit(kind, "", object).(map[string]any)
		return edited
	}
	byPath := func(kind string, values map[string]any) {
		for _, path := range slices.Sorted(maps.Keys(values)) {
			values[path] = edit(kind, path, values[path])
		}
	}
	for _, step := range s.Steps {
		if step.Apply != nil {
			step.Apply.Object = whole(step.Apply.GetKind(), step.Apply.Object)
		}
		if step.Patch != nil {
			step.Patch.Merge = whole(step.Patch.Kind, step.Patch.Merge)
			byPath(step.Patch.Kind, step.Patch.Set)
		}
		if step.Expect != nil {
			byPath(step.Expect.Kind, step.Expect.Values)
		}
	}
	s.Description, _ = edit("", "", s.Description).(string)
}
