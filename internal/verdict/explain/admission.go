package explain

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/sim/trace"
)

const (
	serverDefault = "the API server's defaulting"
	maxBlamed     = 3
)

// suspect is a difference between what the operator sent and what was stored.
type suspect struct {
	fieldpath.Difference
	writer string
	weight int
}

// blameAdmission finds what changed a child on its way into the server, by
// creating it again as a dry run: once on a plain cluster and once under each profile.
func blameAdmission(runs *evidence.Case, f *result.Finding, s *evidence.Snapshot, create *trace.Entry) {
	sent := evidence.Sent(create)
	sent.SetNamespace(create.Namespace)
	plain := runs.Source.Admit(s.Objects(), sent, nil)
	if plain == nil {
		return
	}
	var suspects []suspect
	for _, name := range s.Run.Scenario.Profiles {
		if under := runs.Source.Admit(s.Objects(), sent, []string{name}); under != nil {
			for _, d := range fieldpath.Diff(plain, under) {
				d.Old, _ = d.Path.Get(sent.Object)
				suspects = append(suspects, suspect{d, "admission, under the profile " + name, 2})
			}
		}
	}
	for _, d := range fieldpath.Diff(view.Content(sent), plain) {
		if d.Old != nil || insideGiven(s, d.Path) {
			suspects = append(suspects, suspect{d, serverDefault, 1})
		} else {
			suspects = append(suspects, suspect{d, serverDefault, -2})
		}
	}
	for _, in := range s.Inputs {
		fieldpath.Walk(in.Object, func(path fieldpath.Path, value any) {
			if list, isList := value.([]any); isList && len(list) == 0 && podFields()[path[len(path)-1].Key] {
				suspects = append(suspects, suspect{fieldpath.Difference{Path: path, Old: list}, "the API server, which stores no empty list", 1})
			}
		})
	}
	// Every Pod gets the same few defaults, so those are suspects only if nothing else is.
	if isUsual := func(s suspect) bool { return s.weight < 0 }; slices.ContainsFunc(suspects, func(s suspect) bool { return !isUsual(s) }) {
		suspects = slices.DeleteFunc(suspects, isUsual)
	}
	// The operator often says what it did not like.
	said := squeeze(strings.Join(f.Logs, " "))
	for i, one := range suspects {
		for _, step := range one.Path[max(1, len(one.Path)-3):] {
			name := squeeze(strings.TrimSuffix(step.Key, "Name"))
			if !step.InList && !slices.Contains([]string{"containers", "spec"}, step.Key) && len(name) > 2 && strings.Contains(said, name) {
				suspects[i].weight += len(name)
				break
			}
		}
	}
	// Of a name and the number that follows from it, the name is what people compare.
	isText := func(s suspect) int {
		if _, is := s.New.(string); is {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(suspects, func(a, b suspect) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(isText(b), isText(a)))
	})
	for _, one := range suspects[:min(len(suspects), maxBlamed)] {
		if one.weight > 0 && one.weight == suspects[0].weight {
			f.Fields = append(f.Fields, one.Path.String())
			f.Blame = append(f.Blame, blame(sent.GetKind()+" "+create.Name, one.Difference, "the operator", one.writer))
		}
	}
	f.Guessed = len(suspects) == 0 || !strings.HasPrefix(suspects[0].writer, "admission")
	f.Remedy = "Do not compare with the live object, which the server and admission have changed. " +
		"Compare with what was last asked for, for example by a hash in an annotation."
}

// blameDefaults names what the server changed in an update that recurs: the
// operator may be writing because it never finds there what it sent.
func blameDefaults(f *result.Finding, s *evidence.Snapshot, write *trace.Entry) {
	sent, stored := evidence.Sent(write), write.Changes[0].Object
	if sent.Object["spec"] == nil || write.Verb != "update" || stored.Creator != trace.Operator {
		return
	}
	for _, d := range fieldpath.Diff(view.Content(sent), view.Content(stored.Object)) {
		if len(f.Blame) < maxBlamed && d.New != nil && (d.Old != nil || insideGiven(s, d.Path)) {
			f.Fields, f.Blame = append(f.Fields, d.Path.String()), append(f.Blame, blame(view.KindAndName(stored), d, "the operator", serverDefault))
			f.Remedy = "The server completes what the operator sends, so the two never compare equal. " +
				"Fill in the defaults before comparing, or use server-side apply."
		}
	}
}

// podFields are the names of the fields at any depth of a Pod.
var podFields = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	var add func(reflect.Type)
	add = func(t reflect.Type) {
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice:
			add(t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				if tag, isSent := field.Tag.Lookup("json"); isSent {
					name, _, _ := strings.Cut(tag, ",")
					names[name] = true
					add(field.Type)
				}
			}
		}
	}
	add(reflect.TypeFor[corev1.PodSpec]())
	return names
})

var notLetters = regexp.MustCompile(`[^a-z]`)

func squeeze(text string) string { return notLetters.ReplaceAllString(strings.ToLower(text), "") }

// insideGiven reports whether a default at path completes a value that the user
// wrote in part, such as a probe. Those of a Pod or a container as such are expected.
func insideGiven(s *evidence.Snapshot, path fieldpath.Path) (inside bool) {
	if len(path) < 3 {
		return false
	}
	parent := path[len(path)-2]
	if parent.InList {
		parent = path[len(path)-3]
	}
	if slices.Contains([]string{"spec", "containers", "initContainers", "metadata", "labels", "annotations"}, parent.Key) {
		return false
	}
	for _, in := range s.Inputs {
		fieldpath.Walk(in.Object["spec"], func(given fieldpath.Path, _ any) { inside = inside || given[len(given)-1].Key == parent.Key })
	}
	return inside
}

// hiddenDefaults lists the defaults that the server added, when the operator
// created c in a reference run, to values that the user wrote in part.
func hiddenDefaults(s, fresh *evidence.Snapshot, c *view.Child) (paths []string) {
	if c.Workload != nil {
		c = c.Workload
	}
	e := fresh.FirstWrite(c)
	if e == nil {
		return nil
	}
	sent := evidence.Sent(e)
	for _, d := range fieldpath.Diff(sent.Object["spec"], c.Content["spec"]) {
		full := slices.Concat(fieldpath.Path{}.Key("spec"), d.Path)
		if sent.Object["spec"] != nil && d.Old == nil && insideGiven(s, full) && (c.Kind == "Pod" || view.TemplatePath.Covers(full)) {
			paths = append(paths, strings.TrimPrefix(full.String(), "spec.template."))
		}
	}
	return paths
}
