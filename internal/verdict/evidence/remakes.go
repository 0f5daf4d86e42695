package evidence

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/sim/trace"
)

// MostRemade returns the requests that created the child which the operator made most often while its owner was being deleted in the foreground.
func (s *Snapshot) MostRemade() (most []*trace.Entry) {
	leaving, requests := map[types.UID]bool{}, map[[3]string][]*trace.Entry{}
	for _, e := range s.Span {
		for _, c := range e.Changes {
			if c.GetDeletionTimestamp() != nil && slices.Contains(c.GetFinalizers(), metav1.FinalizerDeleteDependents) {
				leaving[c.GetUID()] = true
			}
			if e.Actor != trace.Operator || c.Old != nil || c.Idle ||
				!slices.ContainsFunc(c.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return leaving[owner.UID] }) {
				continue
			}
			key := [3]string{c.Resource.Resource, c.GetNamespace(), c.GetName()}
			if requests[key] = append(requests[key], e); len(requests[key]) > len(most) {
				most = requests[key]
			}
		}
	}
	return most
}
