package model

import (
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

const (
	startTime = 2 * time.Second
	// stopTime is how long containers take to stop, if the grace period allows.
	stopTime = 10 * time.Second
	// jobTime is how long a Job's Pod runs before it succeeds.
	jobTime = 10 * time.Second
)

var podResource = corev1.Resource("pods")

// Kubelet schedules Pods, starts them, turns them ready and stops them.
type Kubelet struct {
	actor
	// Readiness, if set, replaces the Pods' own probes.
	Readiness guest.Readiness
	pods      map[types.UID]*podState
	placed    int
	faults    []podFault
}

type podState struct {
	number  int
	bound   time.Time
	started time.Time
}

type podFault struct {
	fault.Fault
	until time.Time
}

// NewKubelet returns the kubelet of every node.
func NewKubelet(h *guest.World) *Kubelet {
	return &Kubelet{actor: newActor(h, "kubelet"), pods: map[types.UID]*podState{}}
}

// Observe reacts to Pods, and to what Pods that have not started may wait for.
func (k *Kubelet) Observe(c trace.Change) {
	switch c.Object.Object.(type) {
	case *corev1.Pod:
		if c.Type == watch.Deleted {
			delete(k.pods, c.GetUID())
			return
		}
		k.visit(c.Object, time.Now(), k.sync)
	case *corev1.ConfigMap, *corev1.Secret, *corev1.PersistentVolumeClaim:
		k.syncAll()
	}
}

// Inject starts an Unready or ImagePull fault.
func (k *Kubelet) Inject(f fault.Fault) {
	k.faults = append(k.faults, podFault{f, time.Now().Add(f.For.Duration)})
	k.syncAll()
}

func (k *Kubelet) syncAll() {
	for _, pod := range k.Store.List(podResource) {
		k.visit(pod, time.Now(), k.sync)
	}
}

// faultEnd returns when the last fault of this kind that concerns pod ends.
func (k *Kubelet) faultEnd(kind fault.Kind, pod *corev1.Pod) (end time.Time) {
	for _, f := range k.faults {
		if matched, _ := path.Match(f.Name, pod.Name); f.Kind == kind && (matched || f.Name == "") && f.until.After(end) {
			end = f.until
		}
	}
	return end
}

func (k *Kubelet) sync(o trace.Object) {
	pod := o.Object.(*corev1.Pod)
	state := k.pods[pod.UID]
	if state == nil {
		k.placed++
		state = &podState{number: k.placed}
		k.pods[pod.UID] = state
	}
	// reached reports whether t has come, and otherwise comes back then.
	reached := func(t time.Time) bool {
		if time.Now().Before(t) {
			k.visit(o, t, k.sync)
			return false
		}
		return true
	}
	switch {
	case pod.DeletionTimestamp != nil:
		k.terminate(pod, reached)
	case finished(pod):
	case pod.Spec.NodeName == "":
		if len(pod.Spec.SchedulingGates) == 0 {
			_ = k.core().Pods(pod.Namespace).Bind(k.Context, &corev1.Binding{
				ObjectMeta: metav1.ObjectMeta{Name: pod.Name, Namespace: pod.Namespace},
				Target:     corev1.ObjectReference{Kind: "Node", Name: chooseNode(pod, state.number)},
			}, metav1.CreateOptions{})
		}
	default:
		if state.bound.IsZero() {
			state.bound = time.Now()
		}
		if reached(state.bound.Add(startTime)) {
			k.writeStatus(pod, k.progress(pod, state, reached))
		}
	}
}

// progress returns the status that a Pod on a node has by now.
func (k *Kubelet) progress(pod *corev1.Pod, state *podState, reached func(time.Time) bool) corev1.PodStatus {
	status := newStatus(pod, state)
	if state.started.IsZero() || imageChanged(pod) {
		state.started = time.Time{}
		obstacle := obstacleTo(pod, k.Store)
		if obstacle == nil && !reached(k.faultEnd(fault.ImagePull, pod)) {
			obstacle = &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: "the registry does not answer"}
		}
		if obstacle != nil {
			return status.waiting(*obstacle)
		}
		state.started = time.Now()
	}
	if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind == "Job" && reached(state.started.Add(jobTime)) {
		return status.stopped(corev1.PodSucceeded)
	}
	delay := probeDelay(pod)
	if k.Readiness != nil {
		delay = k.Readiness(pod)
	}
	return status.running(state.started, delay >= 0 && reached(state.started.Add(delay)) && reached(k.faultEnd(fault.Unready, pod)))
}

func (k *Kubelet) terminate(pod *corev1.Pod, reached func(time.Time) bool) {
	var grace time.Duration
	if pod.DeletionGracePeriodSeconds != nil {
		grace = time.Duration(*pod.DeletionGracePeriodSeconds) * time.Second
	}
	if !reached(pod.DeletionTimestamp.Add(-grace).Add(min(grace, stopTime))) {
		return
	}
	// Whoever holds a finalizer, such as the Job controller, waits for the last phase.
	if len(pod.Finalizers) > 0 && !finished(pod) {
		k.writeStatus(pod, newStatus(pod, k.pods[pod.UID]).stopped(corev1.PodFailed))
	}
	if grace > 0 {
		_ = k.core().Pods(pod.Namespace).Delete(k.Context, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
		})
	}
}

func (k *Kubelet) writeStatus(pod *corev1.Pod, status corev1.PodStatus) {
	if !equality.Semantic.DeepEqual(pod.Status, status) {
		pod = pod.DeepCopy()
		pod.Status = status
		_, _ = k.core().Pods(pod.Namespace).UpdateStatus(k.Context, pod, metav1.UpdateOptions{})
	}
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func imageChanged(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		return slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.Name == c.Name && s.Image != c.Image })
	})
}

// probeDelay is how long after their start the containers pass their probes.
func probeDelay(pod *corev1.Pod) (delay time.Duration) {
	for _, c := range pod.Spec.Containers {
		for _, probe := range []*corev1.Probe{c.StartupProbe, c.ReadinessProbe} {
			if probe != nil {
				delay = max(delay, time.Duration(max(probe.InitialDelaySeconds, 1))*time.Second)
			}
		}
	}
	return delay
}

// chooseNode honours only the affinity by which a DaemonSet pins its Pods.
func chooseNode(pod *corev1.Pod, number int) string {
	if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
			for _, field := range term.MatchFields {
				if field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
					return field.Values[0]
				}
			}
		}
	}
	return nodeName(number % nodeCount)
}
