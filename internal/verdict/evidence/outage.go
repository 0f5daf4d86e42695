package evidence

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/kubectl/pkg/util/podutils"

	"github.com/settle/settle/sim/trace"
)

// Outage is the moment in a span at which most Pods of one role were down.
type Outage struct {
	// Down counts from the number that were ready both before and after the span, which is Of.
	Down, Of int
	// At is the request that took the last of them down, and Pod that Pod.
	At  *trace.Entry
	Pod trace.Object
}

// Outages returns the worst moment for each role. Pods have one role if their containers have the same names.
func (s *Snapshot) Outages() map[string]Outage {
	if s.Before == nil {
		return nil
	}
	ready, before, after := map[types.UID]bool{}, map[string]int{}, map[string]int{}
	for _, pod := range s.Before.Pods {
		if isServing(pod.Pod()) {
			ready[pod.GetUID()] = true
			before[roleOf(pod.Pod())]++
		}
	}
	for _, pod := range s.Pods {
		if isServing(pod.Pod()) {
			after[roleOf(pod.Pod())]++
		}
	}
	now, worst := maps.Clone(before), map[string]Outage{}
	for _, e := range s.Span {
		for _, c := range e.Changes {
			pod, isPod := c.Object.Object.(*corev1.Pod)
			if !isPod || ready[pod.UID] == (c.Type != watch.Deleted && isServing(pod)) {
				continue
			}
			role := roleOf(pod)
			if ready[pod.UID] = !ready[pod.UID]; ready[pod.UID] {
				now[role]++
				continue
			}
			now[role]--
			if of := min(before[role], after[role]); of-now[role] > worst[role].Down {
				worst[role] = Outage{of - now[role], of, e, c.Object}
			}
		}
	}
	return worst
}

func isServing(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil && podutils.IsPodReady(pod) }

func roleOf(pod *corev1.Pod) string {
	role := pod.Namespace
	for _, c := range pod.Spec.Containers {
		role += " " + c.Name
	}
	return role
}
