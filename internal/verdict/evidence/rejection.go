package evidence

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/sim/trace"
)

var (
	// Server-side apply finds these before validation, and answers without causes.
	repeatedEntry = regexp.MustCompile(`\.([\w.]+(?:\[[^\]]*\][\w.]*)*): duplicate entries for key \[\w+="?([^",\]]+)`)
	repeatedValue = regexp.MustCompile(`^Duplicate value: "?([^",\]]+)|^Invalid value: "([^"]*)": must be unique`)
	// No type of cause stands for immutability.
	immutability = regexp.MustCompile(`immutable|may not change|cannot change|may not be changed|updates to .* forbidden|less than (previous|status)|be resized`)
)

// Rejection is a write that the server refused outright.
type Rejection struct{ *trace.Entry }

// PendingRejection returns a rejected write that no later write to the same
// object made good, or nil. A dry run is the operator's own validation.
func (s *Snapshot) PendingRejection() *Rejection {
	superseded := map[[3]string]bool{}
	for _, e := range slices.Backward(s.Span) {
		if !e.IsWrite() || e.DryRun || e.Injected || e.Actor == trace.User || e.Actor == trace.Intruder {
			continue
		}
		if len(e.Changes) > 0 && e.Changes[0].GetGenerateName() != "" {
			superseded[[3]string{e.Resource, e.Namespace, e.Changes[0].GetGenerateName() + "*"}] = true
		}
		key, r := [3]string{e.Resource, e.Namespace, e.Name}, &Rejection{e}
		refused := r.IsInvalid() || r.ByPolicy() || e.Code == http.StatusForbidden && !r.hasCause(corev1.NamespaceTerminatingCause)
		if refused && !superseded[key] && e.Resource != "events" && s.stillTrying(e) {
			return r
		}
		// An operator may find out by trying that it must replace a child.
		superseded[key] = superseded[key] || e.Code < http.StatusBadRequest
	}
	return nil
}

// FailedDryRun reports whether the server found one of the operator's dry runs invalid.
func (s *Snapshot) FailedDryRun() bool {
	return slices.ContainsFunc(s.Span, func(e *trace.Entry) bool {
		return e.Actor == trace.Operator && e.DryRun && !e.Injected && (&Rejection{e}).IsInvalid()
	})
}

// stillTrying is false for one of Kubernetes' controllers that has moved on. They
// never give up, so a rejection that still matters recurs within the longest back-off.
func (s *Snapshot) stillTrying(e *trace.Entry) bool {
	if e.Actor != trace.Operator {
		for later, c := range s.OperatorsChanges() {
			if later.At > e.At && c.Creator == trace.Operator {
				return false
			}
		}
	}
	return true
}

func (r *Rejection) causes() []metav1.StatusCause {
	if r.Status == nil || r.Status.Details == nil {
		return nil
	}
	return r.Status.Details.Causes
}

func (r *Rejection) hasCause(kind metav1.CauseType) bool {
	return slices.ContainsFunc(r.causes(), func(c metav1.StatusCause) bool { return c.Type == kind })
}

// ByPolicy reports whether a webhook or an admission policy said no. Only the message tells.
func (r *Rejection) ByPolicy() bool {
	return strings.Contains(r.Message, "denied request") || strings.Contains(r.Message, "admission webhook")
}

// ByPodSecurity reports whether the PodSecurity plugin said no.
func (r *Rejection) ByPodSecurity() bool { return strings.Contains(r.Message, "violates PodSecurity") }

// IsInvalid reports whether the write broke the API's own rules.
func (r *Rejection) IsInvalid() bool {
	return !r.ByPolicy() && (r.Code == http.StatusUnprocessableEntity && len(r.Fields()) > 0 || strings.Contains(r.Message, "failed to create typed patch object"))
}

// Fields are the paths that the server names.
func (r *Rejection) Fields() (fields []string) {
	for _, c := range r.causes() {
		if c.Field != "" {
			fields = append(fields, c.Field)
		}
	}
	for _, m := range repeatedEntry.FindAllStringSubmatch(r.Message, -1) {
		fields = append(fields, m[1])
	}
	return fields
}

// Duplicate returns a value that the write had twice where it may be once, and that place.
func (r *Rejection) Duplicate() (field, value string, found bool) {
	for _, c := range r.causes() {
		if m := repeatedValue.FindStringSubmatch(c.Message); m != nil {
			return c.Field, m[1] + m[2], true
		}
	}
	if m := repeatedEntry.FindStringSubmatch(r.Message); m != nil {
		return m[1], m[2], true
	}
	return "", "", false
}

// Immutable returns the fields that the write was not allowed to change. A refusal that names none is about the spec.
func (r *Rejection) Immutable() (fields []fieldpath.Path) {
	for _, c := range r.causes() {
		if path, err := fieldpath.Parse(c.Field); err == nil && immutability.MatchString(c.Message) {
			fields = append(fields, path)
		}
	}
	if len(fields) == 0 && immutability.MatchString(r.Message) {
		fields = append(fields, fieldpath.Path{}.Key("spec"))
	}
	return fields
}

// Target returns the child in v that the write was about, or nil.
func (r *Rejection) Target(v *view.View) *view.Child {
	for _, c := range slices.Concat(v.All(), v.Claims, v.Jobs) {
		if c.Resource.Resource == r.Resource && c.GetNamespace() == r.Namespace && c.GetName() == r.Name {
			return c
		}
	}
	return nil
}
