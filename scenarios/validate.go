package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/suggest"
	"github.com/settle/settle/sim/fault"
)

// Validate reports the first thing that keeps s from running. A Version of 0
// stands for the current one. The names of operators, profiles and properties
// are left to whoever runs the scenario, since users add their own.
func (s Scenario) Validate() error {
	if p := s.check(); p != nil {
		return p
	}
	return nil
}

// problem is a fault at a path, which Parse turns into a line.
type problem struct {
	path  fieldpath.Path
	cause string
}

func (p *problem) Error() string { return p.path.String() + ": " + p.cause }

func unless(ok bool, at fieldpath.Path, format string, args ...any) *problem {
	if ok {
		return nil
	}
	return &problem{at, fmt.Sprintf(format, args...)}
}

// oneOf also accepts the empty value, which stands for a default.
func oneOf[S ~string](value S, at fieldpath.Path, choices []S) *problem {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return &problem{at, fmt.Sprintf("unknown value %.60q: %s", value, suggest.Hint(value, choices))}
}

func tooNew(version int64) string {
	return fmt.Sprintf("this scenario has format version %d, and this build reads up to version %d: upgrade settle", version, Version)
}

var (
	verbs        = []string{"get", "list", "create", "update", "patch", "delete", "write"}
	propagations = []metav1.DeletionPropagation{
		metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan,
	}
)

func (s Scenario) check() *problem {
	var root fieldpath.Path
	p := cmp.Or(
		unless(s.Version >= 0, versionPath, "cannot be negative"),
		unless(s.Version <= Version, versionPath, "%s", tooNew(int64(s.Version))),
		unless(!slices.Contains(s.Profiles, ""), root.Key("profiles"), "a name is empty"),
		unless(s.Fails == nil || s.Fails.Property != "", root.Key("fails"), "name the property that fails"),
		unless(len(s.Steps) > 0, root.Key("steps"), "a scenario needs at least one step"),
	)
	for i := 0; p == nil && i < len(s.Steps); i++ {
		p = s.Steps[i].check(root.Key("steps").Index(i))
	}
	return p
}

func (s Step) check(at fieldpath.Path) *problem {
	var all, given []string
	for _, f := range document.FieldsOf(reflect.TypeFor[Step]()) {
		if f.Key == "wait" {
			continue
		}
		all = append(all, f.Key)
		if !reflect.ValueOf(s).FieldByIndex(f.Index).IsZero() {
			given = append(given, f.Key)
		}
	}
	if p := cmp.Or(
		unless(len(given) > 0, at, "the step does nothing: give one of %s", strings.Join(all, ", ")),
		unless(len(given) < 2, at, `a step does one thing, and this has %s: start each with "- "`, strings.Join(given, " and ")),
		unless(s.Wait == nil || s.Wait.Duration >= 0, at.Key("wait"), "cannot be negative"),
	); p != nil {
		return p
	}
	at = at.Key(given[0])
	switch {
	case s.Apply != nil:
		err := object.Check(s.Apply.Object)
		return unless(err == nil, at, "%v", err)
	case s.Patch != nil:
		return cmp.Or(s.Patch.check(at),
			unless((len(s.Patch.Merge) > 0) != (len(s.Patch.Set) > 0), at, "give exactly one of merge and set"),
			checkPaths(s.Patch.Set, at.Key("set")))
	case s.Delete != nil:
		return cmp.Or(s.Delete.check(at), oneOf(s.Delete.Propagation, at.Key("propagation"), propagations))
	case s.Advance != nil:
		return unless(s.Advance.Duration > 0, at, "must be more than zero")
	case s.Fault != nil:
		return checkFault(*s.Fault, at)
	case s.Expect != nil:
		return cmp.Or(s.Expect.check(at),
			unless(!s.Expect.Absent || len(s.Expect.Values) == 0, at, "an absent object has no values"),
			checkPaths(s.Expect.Values, at.Key("values")))
	}
	return nil
}

func (r Ref) check(at fieldpath.Path) *problem {
	return cmp.Or(unless(r.Kind != "", at, "kind is missing"), unless(r.Name != "", at, "name is missing"))
}

func checkPaths(values map[string]any, at fieldpath.Path) *problem {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		parsed, err := fieldpath.Parse(key)
		wildcard := slices.ContainsFunc(parsed, func(s fieldpath.Step) bool { return s.Any })
		if p := cmp.Or(
			unless(err == nil, at.Key(key), "%v", err),
			unless(!wildcard, at.Key(key), "a wildcard names no single value"),
		); p != nil {
			return p
		}
	}
	return nil
}

func checkFault(f fault.Fault, at fieldpath.Path) *problem {
	_, badPattern := path.Match(f.Name, "")
	return cmp.Or(
		unless(f.Kind != "", at, "kind is missing: %s", suggest.Hint("", fault.Kinds())),
		oneOf(f.Kind, at.Key("kind"), fault.Kinds()),
		oneOf(f.Verb, at.Key("verb"), verbs),
		oneOf(f.Error, at.Key("error"), fault.Errors()),
		unless(f.Resource == strings.ToLower(f.Resource), at.Key("resource"), `write a plural in lower case, such as "statefulsets"`),
		unless(badPattern == nil, at.Key("name"), `write a name, or a pattern such as "web-*"`),
		unless(f.Skip >= 0, at.Key("skip"), "cannot be negative"),
		unless(f.Count >= 0, at.Key("count"), "cannot be negative"),
		unless(f.For.Duration >= 0, at.Key("for"), "cannot be negative"),
	)
}
