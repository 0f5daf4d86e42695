package explain

import (
	"cmp"
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/sim/trace"
)

// Guide is the run that a state should have ended like.
type Guide string

// The guides.
const (
	Created  Guide = "creating the same resources anew"
	NeverHad Guide = "never having had what was deleted"
	Calm     Guide = "the same steps without faults"
)

const fixedNames = "Give the child a fixed name, so that a second Create fails, or create no more until the cache shows those that were made."

// Imbalance describes a child too many or too few.
func Imbalance(s *evidence.Snapshot, odd view.Imbalance, guide Guide) *result.Finding {
	f := &result.Finding{Fields: []string{odd.Kind}}
	switch {
	case !odd.Extra():
		f.Summary = fmt.Sprintf("%s is missing, unlike after %s", odd.Child, guide)
		f.Remedy = "Check each child on every pass, watch its kind, and retry for as long as it is missing."
	case odd.Want > 0 && odd.Workload == nil && guide == Calm:
		f.Summary = fmt.Sprintf("there are %d of %s, and %d after %s", odd.Have, odd.Child, odd.Want, guide)
		f.Remedy = fixedNames
	default:
		f.Summary = fmt.Sprintf("%s is left over, unlike after %s", odd.Child, guide)
		f.Remedy = fmt.Sprintf("If it belongs to one resource and holds no data, delete it once that no longer calls for it. "+
			"If it is meant to stay, give it no owner, and excuse %s.", excuseFor(cmp.Or(odd.Workload, odd.Child)))
	}
	if guide != Calm {
		f.Fields = append(f.Fields, s.EditedPaths()...)
	}
	return citeLastReconcile(s, f)
}

func excuseFor(c *view.Child) string { return strings.Replace(c.String(), " ", "/", 1) }

// Unhealthy describes a state that is not healthy where its guide is.
func Unhealthy(s *evidence.Snapshot, why string, guide Guide) *result.Finding {
	f := &result.Finding{Summary: fmt.Sprintf("%s, unlike after %s", why, guide), Remedy: "Keep retrying for as long as the resource is not as specified."}
	if guide != Calm {
		f.Fields = s.EditedPaths()
	}
	return citeLastReconcile(s, f)
}

// NotReady says why a Pod is not ready, as far as that is known.
func NotReady(pod *view.Child) string {
	why := pod.String() + " is not ready"
	if obstacle := evidence.ObstacleOf(pod.Pod()); obstacle != "" {
		return why + ": " + obstacle
	}
	switch spec := pod.Pod().Spec; {
	case len(spec.SchedulingGates) > 0:
		return why + ": nothing lifts its scheduling gate"
	case len(spec.ReadinessGates) > 0:
		return why + ": nothing opens its readiness gate"
	}
	return why
}

// NeverBound describes an operator and a claim that wait for each other.
func NeverBound(s *evidence.Snapshot, claim *view.Child) *result.Finding {
	return citeLastReconcile(s, &result.Finding{
		Summary:   fmt.Sprintf("%s waits for its first consumer, which the operator makes only where claims bind at once", claim),
		Mechanism: "the operator waits for a claim that waits for its Pod",
		Remedy:    "Create the Pod without waiting for its claim to be Bound. The scheduler waits for that.",
	})
}

// NeverDeleted describes a deletion that hangs.
func NeverDeleted(s *evidence.Snapshot, o trace.Object) *result.Finding {
	return citeLastReconcile(s, &result.Finding{
		Summary: fmt.Sprintf("%s is never deleted: it keeps the finalizers %v", view.KindAndName(o), o.GetFinalizers()),
		Fields:  []string{"metadata.finalizers"}, Remedy: "Remove the finalizer even when what it cleans up, or needs, is already gone.",
	})
}

// ContestedChild describes a name that the children of two resources both have.
func ContestedChild(s *evidence.Snapshot, c *view.Child, first, second client.Object) *result.Finding {
	return citeLastReconcile(s, &result.Finding{
		Summary: fmt.Sprintf("%s and %s both want %s, so one of them goes without", first.GetName(), second.GetName(), c),
		Fields:  []string{c.Kind}, Mechanism: "two resources want one name",
		Remedy: "Check a child's owner before using it, and say in the status when it is another's. Renaming children would orphan those that exist.",
	})
}

const selectByOwner = "Find children by their owner, or by a label with the resource's whole name, and keep nothing in memory that resources share."

// LostToAnother describes a child that a resource gets only when it is alone.
func LostToAnother(s *evidence.Snapshot, c *view.Child, owner client.Object) *result.Finding {
	return citeLastReconcile(s, &result.Finding{
		Summary: fmt.Sprintf("%s gets %s when it is alone, and not beside another resource", owner.GetName(), c),
		Fields:  []string{c.Kind}, Remedy: selectByOwner,
	})
}

// LeakedFromAnother describes a child that has a value of another resource's.
func LeakedFromAnother(s *evidence.Snapshot, m view.Mismatch, owner client.Object) *result.Finding {
	return citeLastReconcile(s, &result.Finding{
		Summary: fmt.Sprintf("%s of %s has %s = %s, which only another resource asks for", m.Live, owner.GetName(), m.Path, show(m.New)),
		Fields:  []string{m.Path.String()}, Blame: blameMismatch(m, "the operator, beside another resource"), Remedy: selectByOwner,
	})
}

// DeletedForAnother describes a child that went because of a change to a resource that does not own it.
func DeletedForAnother(s *evidence.Snapshot, c *view.Child, owner, changed client.Object) *result.Finding {
	return cite(s, &result.Finding{
		Summary: fmt.Sprintf("a change to %s made the operator delete %s, which belongs to %s", changed.GetName(), c, owner.GetName()),
		Fields:  []string{c.Kind}, Mechanism: "it deletes another resource's child", Remedy: selectByOwner,
	}, s.OperatorsDeletions(c.Object)[0])
}
