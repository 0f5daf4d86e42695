package sim

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/trace"
)

// evictionRetry is how long kubectl drain waits when a budget refuses an eviction.
const evictionRetry = 5 * time.Second

var errNoCluster = errors.New("a fault of the Pods needs Config.Cluster")

// disrupt strikes one Pod, or its Node. With no match it does nothing.
func (w *world) disrupt(f fault.Fault) error {
	if w.guest == nil && f.Kind != fault.Evict {
		return errNoCluster
	}
	targets := w.disruptable(func(pod *corev1.Pod) bool {
		return matches(f.Name, pod.Name) && (f.Name != "" || !w.runsToCompletion(pod)) && (f.Kind == fault.Evict || pod.Status.Phase == corev1.PodRunning)
	})
	if len(targets) == 0 {
		return nil
	}
	target := targets[f.Skip%len(targets)]
	pod, named := target.Object.(*corev1.Pod), f.Name != ""
	f.Resource, f.Name = target.Resource.Resource, pod.Name
	w.recordFault(f)
	switch f.Kind {
	case fault.Evict:
		w.evict(target)
	case fault.Drain:
		w.cordon(pod.Spec.NodeName, true)
		w.drain(pod.Spec.NodeName, time.Now().Add(f.For.Duration), func(other *corev1.Pod) bool {
			owner := metav1.GetControllerOfNoCopy(other)
			return (owner == nil || owner.Kind != "DaemonSet") && (named || !w.runsToCompletion(other))
		})
	default:
		w.guest.Strike(f, target)
	}
	return nil
}

// runsToCompletion is true for a Pod that only a fault with a name may strike: its work may rightly fail for good.
func (w *world) runsToCompletion(pod *corev1.Pod) bool {
	return w.guest != nil && w.guest.RunsToCompletion(pod)
}

func (w *world) disruptable(wanted func(*corev1.Pod) bool) []trace.Object {
	return slices.DeleteFunc(w.store.List(corev1.Resource("pods")), func(o trace.Object) bool {
		pod := o.Object.(*corev1.Pod)
		return pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed || !wanted(pod)
	})
}

// evict asks the eviction API, which a PodDisruptionBudget may make refuse.
func (w *world) evict(pod trace.Object) (refused bool) {
	body, _ := json.Marshal(&policyv1.Eviction{ // it always encodes
		TypeMeta:   metav1.TypeMeta{APIVersion: policyv1.SchemeGroupVersion.String(), Kind: "Eviction"},
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.GetNamespace(), Name: pod.GetName()},
	})
	return w.intrude(http.MethodPost, objectPath(pod.Resource, pod)+"/eviction", runtime.ContentTypeJSON, body) == http.StatusTooManyRequests
}

// drain evicts the Pods of a cordoned Node, as kubectl drain does, and uncordons it at the end.
func (w *world) drain(node string, end time.Time, wanted func(*corev1.Pod) bool) {
	if !time.Now().Before(end) {
		w.cordon(node, false)
		return
	}
	next := end
	for _, pod := range w.disruptable(func(pod *corev1.Pod) bool { return pod.Spec.NodeName == node && wanted(pod) }) {
		if w.evict(pod) && time.Until(end) > evictionRetry {
			next = time.Now().Add(evictionRetry)
		}
	}
	w.drains.At(node, next, func() { w.drain(node, end, wanted) })
}

// cordon also does the work of the controller that taints an unschedulable Node.
func (w *world) cordon(name string, unschedulable bool) {
	for _, o := range w.store.List(corev1.Resource("nodes")) {
		if o.GetName() != name {
			continue
		}
		taints := slices.DeleteFunc(slices.Clone(o.Object.(*corev1.Node).Spec.Taints), func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable })
		if unschedulable {
			taints = append(taints, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
		}
		w.patch(o, jsonPatch{{"add", "/spec/unschedulable", unschedulable}, {"add", "/spec/taints", taints}})
	}
}
