package model

import (
	"path"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

const (
	startTime = 2 * time.Second
	// stopTime is how long containers take to stop, if the grace period allows.
	stopTime = 10 * time.Second
	// podAddresses is how many there are, before they repeat.
	podAddresses = 250 * 250
)

var podResource = corev1.Resource("pods")

// Kubelet starts Pods, turns them ready and stops them.
type Kubelet struct {
	actor
	// Readiness, if set, replaces the Pods' own probes.
	Readiness guest.Readiness
	// Exits, if set, may say how a Pod's containers end.
	Exits func(*corev1.Pod) *guest.Exit
	// deadlines do not keep the cluster from resting, since they may be days away.
	deadlines actor
	pods      map[types.UID]*podState
	admitted  int
	faults    []podFault
}

type podState struct {
	number               int
	bound                time.Time
	mounted, initialized bool
	evicted              bool
	containers           map[string]*container
}

type podFault struct {
	fault.Fault
	until time.Time
}

// NewKubelet returns the kubelet of every node.
func NewKubelet(h *guest.World) *Kubelet {
	k := &Kubelet{actor: newActor(h, "kubelet"), deadlines: newActor(h, "kubelet's deadlines"), pods: map[types.UID]*podState{}}
	k.deadlines.timers.Alarms = true
	return k
}

// Observe reacts to Pods, and to what Pods that have not started may wait for.
func (k *Kubelet) Observe(c trace.Change) {
	switch o := c.Object.Object.(type) {
	case *corev1.Pod:
		if c.Type == watch.Deleted {
			delete(k.pods, c.GetUID())
		} else if o.Spec.NodeName != "" || o.DeletionTimestamp != nil {
			k.visit(c.Object, time.Now(), k.sync)
		}
	case *corev1.ConfigMap, *corev1.Secret, *corev1.PersistentVolumeClaim:
		k.syncAll(func(pod *corev1.Pod) bool { return !podutil.IsPodReady(pod) })
	}
}

// Inject starts an Unready or ImagePull fault.
func (k *Kubelet) Inject(f fault.Fault) {
	k.faults = append(k.faults, podFault{f, time.Now().Add(f.For.Duration)})
	k.syncAll(func(*corev1.Pod) bool { return true })
}

// Strike does a NodePressure or ContainerCrash fault to a Pod.
func (k *Kubelet) Strike(f fault.Fault, o trace.Object) {
	pod := o.Object.(*corev1.Pod)
	if state := k.stateOf(pod); f.Kind == fault.NodePressure {
		state.evicted = true
	} else {
		state.container(pod.Spec.Containers[0].Name).crashes += f.Count
	}
	k.visit(o, time.Now(), k.sync)
}

func (k *Kubelet) syncAll(wanted func(*corev1.Pod) bool) {
	for _, o := range k.Store.List(podResource) {
		if pod := o.Object.(*corev1.Pod); pod.Spec.NodeName != "" && wanted(pod) {
			k.visit(o, time.Now(), k.sync)
		}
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

func (k *Kubelet) stateOf(pod *corev1.Pod) *podState {
	if k.pods[pod.UID] == nil {
		k.admitted++
		// The seed moves the addresses, so that two creations disagree wherever an operator copies one.
		k.pods[pod.UID] = &podState{number: int(k.Seed%podAddresses) + k.admitted, bound: time.Now(), containers: map[string]*container{}}
	}
	return k.pods[pod.UID]
}

// turn is one look at one Pod.
type turn struct {
	*Kubelet
	*podState
	object trace.Object
	pod    *corev1.Pod
}

// reached reports whether a time has come, and otherwise comes back then.
func (t turn) reached(at time.Time) bool {
	if time.Now().Before(at) {
		t.visit(t.object, at, t.sync)
		return false
	}
	return true
}

func (k *Kubelet) sync(o trace.Object) {
	pod := o.Object.(*corev1.Pod)
	if pod.Spec.NodeName == "" && pod.DeletionTimestamp == nil {
		return // it has the name of one that is gone
	}
	switch t := (turn{k, k.stateOf(pod), o, pod}); {
	case pod.DeletionTimestamp != nil:
		t.terminate()
	case podutil.IsPodTerminal(pod) || !t.reached(t.bound.Add(startTime)):
	case t.evicted:
		t.stopAll(killed)
		t.write(t.failure("Evicted", "The node was low on resource: memory. "))
	case t.overdue():
		t.stopAll(interrupted)
		t.write(t.failure("DeadlineExceeded", "Pod was active on the node longer than the specified deadline"))
	default:
		t.run()
		t.write(t.status(t.phase()))
	}
}

func (t turn) overdue() bool {
	if t.pod.Spec.ActiveDeadlineSeconds == nil || t.pod.Status.StartTime == nil {
		return false
	}
	deadline := t.pod.Status.StartTime.Add(time.Duration(*t.pod.Spec.ActiveDeadlineSeconds) * time.Second)
	if time.Now().Before(deadline) {
		t.deadlines.visit(t.object, deadline, t.sync)
		return false
	}
	return true
}

// terminate reports the Pod's last phase, and then removes it.
func (t turn) terminate() {
	pod := t.pod
	grace := time.Duration(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)) * time.Second
	if !t.reached(pod.DeletionTimestamp.Add(-grace).Add(min(grace, stopTime))) {
		return
	}
	if !podutil.IsPodTerminal(pod) {
		// A server shuts down in good order. Work that is cut short fails.
		code := int32(0)
		if grace == 0 {
			code = killed
		} else if t.RunsToCompletion(pod) {
			code = interrupted
		}
		if t.stopAll(code); t.write(t.status(t.outcome())) {
			return
		}
	}
	if grace > 0 {
		_ = t.core().Pods(pod.Namespace).Delete(t.Context, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
		})
	}
}

// write reports whether it changed the Pod, which brings another turn.
func (t turn) write(status corev1.PodStatus) bool {
	if equality.Semantic.DeepEqual(t.pod.Status, status) {
		return false
	}
	pod := *t.pod
	pod.Status = status
	written, err := t.core().Pods(pod.Namespace).UpdateStatus(t.Context, &pod, metav1.UpdateOptions{})
	return err == nil && written.ResourceVersion != pod.ResourceVersion
}
