package evidence

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

// leastPatience is how long a child must have had to start for its replacement to be a retry.
const leastPatience = 30 * time.Second

// BlockedRetries explains an unrest in whose later half the operator only replaced children after a wait, while the cluster
// kept their Pods from starting: an image cannot be pulled, no Node fits, or the server says no. For any other, it is empty.
func BlockedRetries(unrest *sim.Unrest, span trace.Trace) string {
	if unrest.Cause != sim.Restless && unrest.Cause != sim.Busy {
		return ""
	}
	born, retried, obstacle := map[types.UID]time.Duration{}, false, ""
	for i, e := range span {
		late := i > len(span)/2
		if late && e.Verb == "create" && e.Resource == "pods" && (e.Code == http.StatusForbidden || e.Code == http.StatusUnprocessableEntity) && !e.Injected {
			obstacle = e.Message
		}
		for _, c := range e.Changes {
			if c.Old == nil {
				born[c.GetUID()] = e.At
			}
			if pod, isPod := c.Object.Object.(*corev1.Pod); isPod && late {
				if isServing(pod) {
					return ""
				}
				obstacle = cmp.Or(ObstacleOf(pod), obstacle)
			}
			if late && e.Actor == trace.Operator && BeginsDeletion(c) {
				if e.At-born[c.GetUID()] < leastPatience {
					return ""
				}
				retried = true
			}
		}
	}
	if !retried || obstacle == "" {
		return ""
	}
	return "the operator keeps replacing Pods that cannot start, each after a wait, so the cluster never comes to rest: " + obstacle
}

// ObstacleOf says what keeps a Pod from starting. It is empty for one that is merely on its way.
func ObstacleOf(pod *corev1.Pod) string {
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if c.State.Waiting != nil && c.State.Waiting.Message != "" {
			return c.State.Waiting.Message
		}
	}
	for _, c := range pod.Status.Conditions {
		if c.Reason == corev1.PodReasonUnschedulable {
			return cmp.Or(c.Message, c.Reason)
		}
	}
	return ""
}
