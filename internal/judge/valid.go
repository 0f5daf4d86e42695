package judge

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/trace"
)

var (
	selectorPath = fieldpath.MustParse("spec.selector")

	invalidField   = regexp.MustCompile(`(?:is invalid: \[?|, )([\w.\[\]/-]+): (?:Invalid|Duplicate|Required|Unsupported|Forbidden|Not found|Too)`)
	applyField     = regexp.MustCompile(`\.([\w.]+(?:\[[^\]]*\][\w.]*)*): duplicate entries`)
	duplicateValue = regexp.MustCompile(`Duplicate value: "?([^",\]]+)|Invalid value: "([^"]*)": must be unique|duplicate entries for key \[\w+="?([^",\]]+)`)
	notAuthorized  = regexp.MustCompile(`User "[^"]+" cannot \w+ resource|attempting to grant RBAC permissions|you can't set finalizers on`)
)

// pendingRejection returns a write that the server refuses outright, and that no
// later write to the same object made good. A dry run is the operator's own validation.
func pendingRejection(s *state) (*trace.Entry, bool) {
	superseded := map[[3]string]bool{}
	for _, e := range slices.Backward(s.Span) {
		if !e.IsWrite() || e.DryRun || e.Injected || e.Actor == trace.User || e.Actor == trace.Intruder {
			continue
		}
		name := e.Name
		if len(e.Changes) > 0 && e.Changes[0].GetGenerateName() != "" {
			superseded[[3]string{e.Resource, e.Namespace, e.Changes[0].GetGenerateName() + "*"}] = true
		}
		key := [3]string{e.Resource, e.Namespace, name}
		refusal := isInvalid(e) || e.Code == http.StatusForbidden && !strings.Contains(e.Message, "being terminated") || strings.Contains(e.Message, "admission webhook")
		if refusal && !superseded[key] && e.Resource != "events" && stillTrying(s, e) {
			return e, true
		}
		// An operator may find out by trying that it must replace a child.
		superseded[key] = superseded[key] || e.Code < http.StatusBadRequest
	}
	return nil, false
}

// stillTrying is false for one of Kubernetes' controllers that has moved on. They
// never give up, so a rejection that still matters recurs within the longest back-off.
func stillTrying(s *state, e *trace.Entry) bool {
	if e.Actor == trace.Operator {
		return true
	}
	return !slices.ContainsFunc(s.Span, func(later *trace.Entry) bool {
		return later.At > e.At && later.Actor == trace.Operator && slices.ContainsFunc(later.Changes, func(c trace.Change) bool {
			return !c.Idle && c.Creator == trace.Operator
		})
	})
}

// profileRefusal returns the message with which a policy of the cluster's turned down the last Pod asked for.
func profileRefusal(s *state) string {
	i := lastIndex(s.Span, func(e *trace.Entry) bool { return e.Verb == "create" && e.Resource == "pods" })
	if i < 0 || !strings.Contains(s.Span[i].Message, "violates PodSecurity") && !strings.Contains(s.Span[i].Message, "denied request") {
		return ""
	}
	return s.Span[i].Message
}

func isInvalid(e *trace.Entry) bool {
	if strings.Contains(e.Message, "denied request") || strings.Contains(e.Message, "admission webhook") {
		return false // a policy of the cluster's, not the API's own rules
	}
	return e.Code == http.StatusUnprocessableEntity && strings.Contains(e.Message, " is invalid") || strings.Contains(e.Message, "failed to create typed patch object")
}

func (t *trial) checkValid(s *state) {
	if t.checkPermitted(s); !t.open() {
		return
	}
	e, ok := pendingRejection(s)
	if !ok || !isInvalid(e) {
		return
	}
	f := &result.Finding{Property: suite.Valid, Summary: "the server keeps rejecting a child: " + e.Message}
	for _, pattern := range []*regexp.Regexp{invalidField, applyField} {
		for _, m := range pattern.FindAllStringSubmatch(e.Message, -1) {
			f.Fields = append(f.Fields, m[1])
		}
	}
	sent := decode(e.Body)
	if len(f.Fields) > 0 {
		if path, err := fieldpath.Parse(f.Fields[0]); err == nil && t.Excused(suite.Valid, sent.GetKind(), path) {
			return
		}
	}
	switch value, repeated := duplicate(e.Message); {
	case repeated && !repeatsInInputs(s, value) && !namesBothSorts(sent.Object, value):
		f.Remedy = "Merge the user's entries with the operator's own, or refuse the collision before writing."
		f.Blame = []result.Blame{{Object: sent.GetKind() + " " + e.Name, Path: strings.Join(f.Fields[:min(1, len(f.Fields))], ""), Values: [2]result.Value{
			{Value: show(value), Writer: "the operator"}, {Value: show(value), Writer: sourceOf(s, value)},
		}}}
	case movesSelector(s, e, sent) && !editsSelector(s):
		f.Fields = slices.Insert(f.Fields, 0, "spec.selector")
		f.Remedy = "Build the selector only from values that no edit can change."
	case t.reported(s) != "":
		return
	default:
		f.Remedy = "If the value is the user's mistake, reject it in the CRD or report it in status or a Warning Event."
	}
	t.cite(s, f, e)
	t.fail(s, f)
}

func (t *trial) checkPermitted(s *state) {
	for _, e := range s.Span {
		if e.Actor == trace.Operator && e.Code == http.StatusForbidden && notAuthorized.MatchString(e.Message) {
			f := &result.Finding{
				Property: suite.Permitted, Summary: "the operator lacks a permission: " + e.Message, Fields: []string{e.Verb + " " + e.Resource},
				Remedy: "Add the verb to the operator's role. A cached read needs list and watch as well.",
			}
			t.cite(s, f, e)
			t.fail(s, f)
			return
		}
	}
}

func duplicate(message string) (value string, found bool) {
	m := duplicateValue.FindStringSubmatch(message)
	if m == nil {
		return "", false
	}
	return m[1] + m[2] + m[3], true
}

// namesBothSorts reports whether name is that of one container and one init
// container. No merge can mend that, so reporting it is all that an operator can do.
func namesBothSorts(sent map[string]any, name string) bool {
	counts := map[string]int{}
	fieldpath.Walk(sent, func(path fieldpath.Path, v any) {
		if n := len(path); n >= 3 && path[n-1].Key == "name" && v == name {
			counts[path[n-3].Key]++
		}
	})
	return counts["containers"] == 1 && counts["initContainers"] == 1
}

// repeatsInInputs reports whether the user wrote value twice in one list, which is bad in itself.
func repeatsInInputs(s *state, value string) (repeats bool) {
	for _, in := range s.Inputs {
		seen := map[string]bool{}
		fieldpath.Walk(in.Object, func(path fieldpath.Path, v any) {
			if len(path) < 2 || !strings.Contains(value, fmt.Sprint(v)) || fmt.Sprint(v) != value && !strings.HasPrefix(value, "{") {
				return
			}
			place := path[:len(path)-2].String() + path[len(path)-2:].General().String()
			repeats, seen[place] = repeats || seen[place], true
		})
	}
	return repeats
}

// sourceOf says where in the inputs value comes from.
func sourceOf(s *state, value string) (source string) {
	for _, in := range s.Inputs {
		fieldpath.Walk(in.Object, func(path fieldpath.Path, v any) {
			if source == "" && fmt.Sprint(v) == value {
				source = "the user, at " + path.String()
			}
		})
	}
	return cmp.Or(source, "the operator, again")
}

// movesSelector reports whether a write was rejected for changing a selector. Older releases
// of Kubernetes do not say which of a StatefulSet's immutable fields they mean.
func movesSelector(s *state, e *trace.Entry, sent *unstructured.Unstructured) bool {
	if !strings.Contains(e.Message, "updates to statefulset spec") {
		return strings.Contains(e.Message, "spec.selector") && strings.Contains(e.Message, "immutable")
	}
	selector, given := selectorPath.Get(sent.Object)
	return given && slices.ContainsFunc(s.InSlot("StatefulSet "+e.Namespace+"/"+e.Name), func(live *view.Child) bool {
		current, _ := selectorPath.Get(live.Content)
		return differ(current, selector)
	})
}

func editsSelector(s *state) bool {
	return slices.ContainsFunc(edits(s), func(e edit) bool {
		return slices.ContainsFunc(e.Path, func(step fieldpath.Step) bool { return step.Key == "selector" })
	})
}
