package scenarios

import (
	"maps"
	"slices"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/scenarios/internal/redact"
)

// redacted returns a copy of s in which Secret data and password-like values are
// replaced by placeholders, also inside strings such as inline Helm values,
// command lines and URLs. Equal values get equal placeholders and unequal ones
// unequal, so the case stays the same. Names and references are left alone, and
// redacting again changes nothing.
func redacted(s Scenario) Scenario {
	s = s.DeepCopy()
	redact.All(func(visit redact.Visit) {
		for _, step := range s.Steps {
			if step.Apply != nil {
				visit(step.Apply.GetKind(), nil, step.Apply.Object)
			}
			if step.Patch != nil {
				visit(step.Patch.Kind, nil, step.Patch.Merge)
				redactByPath(visit, step.Patch.Kind, step.Patch.Set)
			}
			if step.Expect != nil {
				redactByPath(visit, step.Expect.Kind, step.Expect.Values)
			}
		}
		s.Description, _ = visit("", nil, s.Description).(string)
	})
	return s
}

func redactByPath(visit redact.Visit, kind string, values map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		path, err := fieldpath.Parse(key)
		if err != nil {
			path = path.Key(key)
		}
		values[key] = visit(kind, path, values[key])
	}
}
