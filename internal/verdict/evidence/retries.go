package evidence

import (
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/sim/trace"
)

// leastPatience is how long a child must have had to start for its replacement to be a retry.
const leastPatience = 30 * time.Second

// RetriesBlockedPods reports whether the operator, in the later half of the span, only replaced children after a wait,
// while the cluster kept their Pods from starting: an image cannot be pulled, no Node fits, or the server says no.
func (s *Snapshot) RetriesBlockedPods() bool {
	born, retried, blocked := map[types.UID]time.Duration{}, false, false
	for i, e := range s.Span {
		late := i > len(s.Span)/2
		blocked = blocked || late && e.Verb == "create" && e.Resource == "pods" && (e.Code == http.StatusForbidden || e.Code == http.StatusUnprocessableEntity) && !e.Injected
		for _, c := range e.Changes {
			if c.Old == nil {
				born[c.GetUID()] = e.At
			}
			if pod, isPod := c.Object.Object.(*corev1.Pod); isPod && late {
				if isServing(pod) {
					return false
				}
				blocked = blocked || cannotStart(pod)
			}
			if late && e.Actor == trace.Operator && BeginsDeletion(c) {
				if e.At-born[c.GetUID()] < leastPatience {
					return false
				}
				retried = true
			}
		}
	}
	return retried && blocked
}

// cannotStart reports whether a Pod has met an obstacle, and is not merely on its way.
func cannotStart(pod *corev1.Pod) bool {
	return slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil && c.State.Waiting.Message != ""
	}) || slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable })
}
