package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/trace"
)

func rejected(s *evidence.Snapshot, r *evidence.Rejection, remedy string) *result.Finding {
	what := "a child"
	if slices.ContainsFunc(s.Objects(), func(o trace.Object) bool {
		return o.Creator == trace.User && o.GetName() == r.Name && strings.HasPrefix(r.Resource+"/", o.Resource.Resource+"/")
	}) {
		what, remedy = "the operator's write to the resource itself", "Write only what the CRD allows, or install the CRD that belongs to this build."
	}
	f := &result.Finding{Summary: fmt.Sprintf("the server keeps rejecting %s: %s", what, r.Message), Fields: r.Fields(), Remedy: remedy}
	return cite(s, f, r.Entry)
}

// Invalid describes a rejection of which the operator says nothing.
func Invalid(s *evidence.Snapshot, r *evidence.Rejection) *result.Finding {
	f := rejected(s, r, "If the value is the user's mistake, reject it in the CRD or report it in status or a Warning Event.")
	if _, value, quoted := strings.Cut(r.Message, `Invalid value: "`); quoted {
		value, _, _ = strings.Cut(value, `"`)
		if place := s.PlaceOf(value); place != nil {
			f.Detail = []string{fmt.Sprintf("The user gave %s at %s.", show(value), place)}
		}
	}
	return f
}

// Collision describes a value that a child has twice.
func Collision(s *evidence.Snapshot, r *evidence.Rejection, value string) *result.Finding {
	f := rejected(s, r, "Merge the user's entries with the operator's own, or refuse the collision before writing.")
	source := "the operator, again"
	if place := s.PlaceOf(value); place != nil {
		source = "the user, at " + place.String()
	}
	// The server may have more to say against the write.
	if field, _, _ := r.Duplicate(); field != "" {
		f.Fields = slices.Insert(f.Fields, 0, field)
	}
	d := fieldpath.Difference{Old: value, New: value}
	f.Blame = []result.Blame{blame(evidence.Sent(r.Entry).GetKind()+" "+r.Name, d, "the operator", source)}
	f.Blame[0].Path = f.Fields[0]
	return f
}

// MovedSelector describes an edit that reaches an immutable selector.
func MovedSelector(s *evidence.Snapshot, r *evidence.Rejection) *result.Finding {
	f := rejected(s, r, "Build the selector only from values that no edit can change.")
	f.Fields = slices.Insert(f.Fields, 0, "spec.selector")
	return f
}

// RejectedUpdate describes an update that is rejected, though a creation from the same inputs is accepted.
func RejectedUpdate(s *evidence.Snapshot, r *evidence.Rejection) *result.Finding {
	f := rejected(s, r, "Clear the old fields that the new ones exclude. Replace a Pod or a Job, which cannot be updated.")
	f.Detail = []string{"Creating the edited resource anew works, so the spec is valid."}
	f.Fields = append(f.Fields, s.EditedPaths()...)
	return f
}

// ImpossibleUnderProfile describes a child that only some kinds of cluster refuse.
func ImpossibleUnderProfile(s *evidence.Snapshot, r *evidence.Rejection) *result.Finding {
	f := rejected(s, r, "Leave the value to the cluster or to the user, or choose one that this kind of cluster admits.")
	f.Detail = []string{"A plain cluster admits it, and the resource does not ask for what this one objects to."}
	f.Mechanism = "a profile refuses " + r.Resource
	return f
}

// NotPermitted describes a request that RBAC denies.
func NotPermitted(s *evidence.Snapshot, e *trace.Entry) *result.Finding {
	return cite(s, &result.Finding{
		Property: suite.Permitted, Summary: "the operator lacks a permission: " + e.Message, Fields: []string{e.Verb + " " + e.Resource},
		Remedy: "Add the verb to the operator's role. A cached read needs list and watch as well.",
	}, e)
}
