package judge

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/trace"
)

var (
	selectorPath  = fieldpath.MustParse("spec.selector")
	containerList = regexp.MustCompile(`\w*([cC]ontainers|[sS]idecars)$`)
	// mapKey is how the server ends the path of a map's entry.
	mapKey = regexp.MustCompile(`\[\D[^\]]*\]$`)
	// namedEntry is the place of a name that the user and the operator may both want.
	namedEntry = regexp.MustCompile(`([cC]ontainers|volumes|ports)(\[\d+\](\.name)?)?$`)
)

// checkValid fails if a write is still rejected as invalid, unless the value is the user's mistake and the operator says so.
func (t *trial) checkValid(s *state) {
	r := s.PendingRejection()
	if r == nil || !r.IsInvalid() {
		return
	}
	if contested, _, _ := rivals(s, r); contested != nil {
		return // that is for independent to judge
	}
	sent := evidence.Sent(r.Entry)
	if fields := r.Fields(); len(fields) > 0 {
		if path, err := fieldpath.Parse(fields[0]); err == nil && t.Excused(suite.Valid, sent.GetKind(), r.Name, path) {
			t.use(s, result.BySettings)
			return
		}
	}
	reported := t.reported(s.Snapshot) != ""
	switch field, value, repeated := r.Duplicate(); {
	case repeated && !repeatsInInputs(s, value):
		if !reported || !namedEntry.MatchString(field) || !s.Mentions(value) ||
			!t.asks(s, suite.NameCollision, "the operator refuses the name %s in %s, since it has one of its own", value, namedEntry.FindStringSubmatch(field)[1]) {
			t.fail(s, explain.Collision(s.Snapshot, r, value))
		}
	case movesSelector(s, r, sent) && !slices.ContainsFunc(s.Edits(), func(e evidence.Edit) bool { return passes(e.Path, "selector") }):
		t.fail(s, explain.MovedSelector(s.Snapshot, r))
	case r.Actor == trace.Operator && !s.Pristine && t.unfinished(t.referenceOf(s).Snapshot) == "" && !editsImmutable(s, r) && s.declined == nil &&
		t.refusedBySettings(s.Snapshot) == "" && (t.reported(s.reference.Snapshot) == "" || makesAnyway(s, r)):
		t.fail(s, explain.RejectedUpdate(s.Snapshot, r))
	case !reported && passesOn(s, r, sent) && t.asks(s, suite.UnreportedMistake, "%s is rejected for the user's value at %s", sent.GetKind(), r.Fields()[0]):
	case !reported:
		t.fail(s, explain.Invalid(s.Snapshot, r))
	}
}

// makesAnyway reports whether a fresh creation writes the child that the update cannot. A complaint there is then about something else.
func makesAnyway(s *state, r *evidence.Rejection) bool {
	return r.Target(s.View) != nil && r.Target(s.reference.View) != nil && s.reference.PendingRejection() == nil
}

// passesOn reports whether all that is wrong with a write is values that the user gave in fields of the same names, and the reconcile
// ended in that error. A value that is valid where the user wrote it, such as a name that becomes a label, is not of that sort.
func passesOn(s *state, r *evidence.Rejection, sent *unstructured.Unstructured) bool {
	if r.Within == nil || r.Within.Message == "" || len(r.Fields()) == 0 || len(r.Immutable()) > 0 {
		return false
	}
	return !slices.ContainsFunc(r.Fields(), func(field string) bool {
		path, err := fieldpath.Parse(mapKey.ReplaceAllString(field, ""))
		if err != nil || path[0].Key == "metadata" {
			return true
		}
		value, _ := path.Get(sent.Object)
		if value == nil && len(path) > 2 {
			// What is missing is missing from the user's own object.
			path = path[:len(path)-1]
			value, _ = path.Get(sent.Object)
		}
		given := false
		for _, in := range s.Inputs {
			fieldpath.Walk(in.Object["spec"], func(at fieldpath.Path, v any) {
				given = given || value != nil && lastKey(at) == lastKey(path) && lastKey(at) != "name" && !fieldpath.Differ(v, value)
			})
		}
		return !given
	})
}

func lastKey(path fieldpath.Path) string {
	for _, step := range slices.Backward(path) {
		if !step.InList {
			return step.Key
		}
	}
	return ""
}

// editsImmutable reports whether the server refused to change a field that the inputs do
// ask to change. That is no excuse in a Pod or a Job, which are made to be replaced.
func editsImmutable(s *state, r *evidence.Rejection) bool {
	fields := r.Immutable()
	if len(fields) == 0 || r.Resource == "pods" || r.Resource == "jobs" {
		return false
	}
	live, wanted := r.Target(s.View), r.Target(s.reference.View)
	if live == nil || wanted == nil {
		return true
	}
	return slices.ContainsFunc(fieldpath.Diff(wanted.Content, live.Content), func(d fieldpath.Difference) bool {
		return slices.ContainsFunc(fields, func(field fieldpath.Path) bool {
			if live.Kind == "StatefulSet" && len(field) == 1 {
				// Older releases do not say which of its fields they mean.
				return selectorPath.Covers(d.Path) || isImmutable(view.Mismatch{Difference: d, Live: live})
			}
			return field.General().Covers(d.Path) || d.Path.General().Covers(field)
		})
	}) || slices.ContainsFunc(fields, func(field fieldpath.Path) bool { return isAllocatedByUser(s, r, field) })
}

// isAllocatedByUser recognises a value that the user gave for a field that the server otherwise picks, which views leave out.
func isAllocatedByUser(s *state, r *evidence.Rejection, field fieldpath.Path) bool {
	sent := evidence.Sent(r.Entry).Object
	address, _ := fieldpath.MustParse("spec.clusterIP").Get(sent)
	live, _ := fieldpath.MustParse("spec.clusterIP").Get(evidence.Whole(r.Target(s.View).Object.Object))
	wanted, _ := fieldpath.MustParse("spec.clusterIP").Get(evidence.Whole(r.Target(s.reference.View).Object.Object))
	return passes(field, "clusterIP", "clusterIPs") && (s.Gives(address) || (live == corev1.ClusterIPNone) != (wanted == corev1.ClusterIPNone))
}

// repeatsInInputs reports whether the user wrote value twice in one list, which is bad in itself.
func repeatsInInputs(s *state, value string) (repeats bool) {
	for _, in := range s.Inputs {
		seen := map[string]bool{}
		fieldpath.Walk(in.Object, func(path fieldpath.Path, v any) {
			if len(path) < 2 || !strings.Contains(value, fmt.Sprint(v)) || fmt.Sprint(v) != value && !strings.HasPrefix(value, "{") {
				return
			}
			// All lists of containers share their names.
			place := containerList.ReplaceAllString(path[:len(path)-2].String(), "containers") + path[len(path)-2:].General().String()
			repeats, seen[place] = repeats || seen[place], true
		})
	}
	return repeats
}

// movesSelector reports whether a write was rejected for changing a selector.
func movesSelector(s *state, r *evidence.Rejection, sent *unstructured.Unstructured) bool {
	selector, _ := selectorPath.Get(sent.Object)
	live := r.Target(s.View)
	return slices.ContainsFunc(r.Immutable(), func(field fieldpath.Path) bool {
		return selectorPath.Covers(field) || field.Covers(selectorPath) && selector != nil && live != nil && fieldpath.Differ(live.At(selectorPath), selector)
	})
}

// checkProfiles fails if a kind of cluster refuses a child that a plain one accepts, for something that the operator chose.
func (t *trial) checkProfiles(s *state) {
	r := s.reference.PendingRejection()
	if r == nil || r.ByPolicy() || len(s.reference.creation.Profiles) == 0 {
		return
	}
	container := addedContainerAtFault(s, r)
	if r.ByPodSecurity() && container == "" || !r.ByPodSecurity() && namesUsersField(s, r.Message) {
		return
	}
	plain := s.reference.creation
	if plain.Profiles = nil; t.unfinished(t.runs.Create(plain)) != "" {
		return
	}
	// A generator may have removed the user's own settings for that container.
	if r.ByPodSecurity() && t.options.Generated && t.asks(s, suite.RestrictedPods, "the container %s keeps a Pod from the restricted level", container) {
		return
	}
	t.fail(s, explain.ImpossibleUnderProfile(s.reference.Snapshot, r))
}

// addedContainerAtFault returns a container of the operator's own that breaks a level of PodSecurity which the user's containers meet.
func addedContainerAtFault(s *state, r *evidence.Rejection) (name string) {
	pod, isPod := native.Typed(evidence.Sent(r.Entry)).(*corev1.Pod)
	if !isPod || !slices.Contains(keysOf(s), "allowPrivilegeEscalation") {
		return ""
	}
	oneMeetsIt := false
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		switch {
		case !strings.Contains(r.Message, strconv.Quote(c.Name)):
			oneMeetsIt = true
		case s.Gives(c.Name):
			return ""
		default:
			name = c.Name
		}
	}
	if !oneMeetsIt {
		return ""
	}
	return name
}

// namesUsersField reports whether a message names a field that the user set, or quotes a value that the user gave.
func namesUsersField(s *state, message string) bool {
	_, message, _ = strings.Cut(message, ": ") // it starts with the object's name
	words := strings.FieldsFunc(message, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' })
	return slices.ContainsFunc(keysOf(s), func(key string) bool {
		return !slices.Contains([]string{"spec", "name", "value", "containers", "template", "pod"}, key) &&
			slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, key) })
	}) || slices.ContainsFunc(strings.Split(message, `"`), func(quoted string) bool { return s.Gives(quoted) })
}

func keysOf(s *state) (keys []string) {
	for _, in := range s.Inputs {
		fieldpath.Walk(in.Object["spec"], func(path fieldpath.Path, _ any) { keys = append(keys, path[len(path)-1].Key) })
	}
	return keys
}
