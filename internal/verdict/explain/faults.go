package explain

import (
	"fmt"
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/sim/trace"
)

// AfterFaults adds to f, a departure from the calm run, what the faults have to do with it. about may be nil.
func AfterFaults(s *evidence.Snapshot, f *result.Finding, about *view.Child) *result.Finding {
	switch citeLastReconcile(s, f); {
	case !s.Tampered:
		blameAbandoned(f, s)
	case about != nil && !slices.ContainsFunc(s.Span, evidence.IsReconcile):
		f.Detail = append(f.Detail, "No reconcile followed the change.")
		f.Mechanism = "a change to a " + about.Kind + " does not wake it"
		f.Remedy = fmt.Sprintf("Watch the kind %s, with Owns or Watches, and let this event through.", about.Kind)
	}
	return f
}

// blameAbandoned names a request that a fault made fail and that never got through.
// Whatever is then missing or stale, giving up is the bug.
func blameAbandoned(f *result.Finding, s *evidence.Snapshot) {
	var failed []*trace.Entry
	for _, e := range s.Span {
		if e.Actor != trace.Operator || e.Kind != trace.Request || e.Resource == "events" {
			continue
		}
		if e.Injected && len(e.Changes) == 0 {
			failed = append(failed, e)
		} else {
			failed = slices.DeleteFunc(failed, func(earlier *trace.Entry) bool { return sameRequest(e, earlier) })
		}
	}
	if len(failed) == 0 {
		return
	}
	last := failed[len(failed)-1]
	tries := len(slices.DeleteFunc(failed, func(e *trace.Entry) bool { return !sameRequest(e, last) }))
	f.Site, f.Mechanism = last.Site(), "a failed request is not retried"
	detail := fmt.Sprintf("Its request to %s %s failed, and it never tried again.", last.Verb, last.Resource)
	if tries > 1 {
		f.Mechanism = "it stops retrying a failed request"
		detail = fmt.Sprintf("Its request to %s %s failed %d times, and then it stopped trying.", last.Verb, last.Resource, tries)
	}
	f.Detail = append(f.Detail, detail)
}

func sameRequest(a, b *trace.Entry) bool {
	return a.Verb == b.Verb && a.Resource == b.Resource && a.Namespace == b.Namespace && a.Name == b.Name
}

// Kept describes a value that a child has only after faults.
func Kept(s *evidence.Snapshot, m view.Mismatch) *result.Finding {
	return &result.Finding{
		Summary: fmt.Sprintf("%s keeps %s = %s, unlike after %s", m.Live, m.Path, show(m.New), Calm),
		Fields:  []string{m.Path.String()}, Blame: blameMismatch(m, actorName(s.LastWriter(m.Live, m.Path))),
		Remedy: "Compare with the live child on every pass, and keep retrying for as long as it differs.",
	}
}

// SmallClaim describes a claim that has grown only without faults.
func SmallClaim(claim, larger *view.Child) *result.Finding {
	return &result.Finding{
		Summary: fmt.Sprintf("%s stays at %s, where it has %s after %s", claim, claim.Size(), larger.Size(), Calm),
		Fields:  []string{view.SizePath.String()},
		Remedy:  "Compare each claim's own size with the spec on every pass, and do not infer it from the workload.",
	}
}

const confirmFirst = "Before destroying anything, confirm the reason with an uncached read, and delete by UID."

// Destroyed describes a deletion that only a fault brings about.
func Destroyed(s *evidence.Snapshot, o trace.Object, request *trace.Entry) *result.Finding {
	return cite(s, &result.Finding{
		Summary: fmt.Sprintf("the operator deleted %s, which it leaves alone without faults", view.KindAndName(o)),
		Fields:  []string{o.GetObjectKind().GroupVersionKind().Kind}, Remedy: confirmFirst,
	}, request)
}

var ownersPath = fieldpath.MustParse("metadata.ownerReferences")

// Regenerated describes a random value that only a fault makes the operator replace. It never shows the value.
func Regenerated(s *evidence.Snapshot, secret *view.Child, path fieldpath.Path, write *trace.Entry) *result.Finding {
	f := &result.Finding{
		Summary: fmt.Sprintf("the operator generated a new %s in %s, which it keeps without faults", path, secret),
		Fields:  []string{"Secret"}, Remedy: "Generate a value only for a Create, and take AlreadyExists to mean that the stored one stands.",
	}
	for e, c := range s.OperatorsChanges() {
		if c.Old != nil && play.Same(c.Object, secret.Object) && len(c.Old.GetOwnerReferences()) > 0 && evidence.Touches(c, ownersPath) {
			f.Detail = []string{"Its cache was from the past, so it gave the Secret to an earlier resource of the same name, and the garbage collector deleted it."}
			f.Remedy, write = "Leave a child alone whose owner has another UID. SetControllerReference compares only names.", e
			break
		}
	}
	return cite(s, f, write)
}

// MadeTooMany describes Pods or Jobs that only a fault makes the operator create.
func MadeTooMany(s *evidence.Snapshot, kind string, requests []*trace.Entry, calm int) *result.Finding {
	return cite(s, &result.Finding{
		Summary: fmt.Sprintf("the operator created %d %ss, where it creates %d without faults", len(requests), kind, calm),
		Fields:  []string{kind}, Remedy: fixedNames,
	}, requests[len(requests)-1])
}

// TooManyDown describes an outage that is larger under faults.
func TooManyDown(s *evidence.Snapshot, o evidence.Outage, calm int) *result.Finding {
	last := evidence.Last(s.Span[:slices.Index(s.Span, o.At)+1], func(e *trace.Entry) bool {
		return evidence.IsOperatorsWrite(e) && len(e.Changes) > 0 && e.Changes[0].Creator != trace.User
	})
	return cite(s, &result.Finding{
		Summary:   fmt.Sprintf("%d of %d Pods were down at once, %s the last of them; without faults at most %d", o.Down, o.Of, o.Pod.GetName(), calm),
		Mechanism: "too many Pods are down at once",
		Remedy:    "Before taking a Pod down, check in the cluster, not in memory or a cache, that all the others are ready and none is being deleted.",
	}, last)
}
