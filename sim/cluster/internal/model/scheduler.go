package model

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/klog/v2"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

// forbearance is how long a Pod waits before it is marked unschedulable. It spares the write for a claim that is about to bind.
const forbearance = 5 * time.Second

// Scheduler binds each Pod to a Node, once its claims allow.
type Scheduler struct {
	actor
	placed int
	// siblings counts the Pods that each controller has on each Node.
	siblings map[placement]int
}

type placement struct {
	owner types.UID
	node  string
}

func placementOf(pod *corev1.Pod, node string) placement {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		return placement{owner.UID, node}
	}
	return placement{node: node}
}

// NewScheduler returns the scheduler of one run.
func NewScheduler(h *guest.World) *Scheduler {
	return &Scheduler{actor: newActor(h, "scheduler"), siblings: map[placement]int{}}
}

// Observe reacts to Pods without a Node, and to what they may wait for.
func (s *Scheduler) Observe(c trace.Change) {
	switch o := c.Object.Object.(type) {
	case *corev1.Pod:
		if old, existed := c.Old.(*corev1.Pod); existed {
			s.siblings[placementOf(old, old.Spec.NodeName)]--
		}
		if c.Type != watch.Deleted {
			s.siblings[placementOf(o, o.Spec.NodeName)]++
			s.consider(c.Object)
		}
	case *corev1.PersistentVolumeClaim, *corev1.Node:
		for _, pod := range s.Store.List(podResource) {
			s.consider(pod)
		}
	}
}

func awaitsNode(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && pod.DeletionTimestamp == nil && len(pod.Spec.SchedulingGates) == 0 && !podutil.IsPodTerminal(pod)
}

func (s *Scheduler) consider(o trace.Object) {
	if awaitsNode(o.Object.(*corev1.Pod)) {
		s.visit(o, time.Now(), s.sync)
	}
}

func (s *Scheduler) sync(o trace.Object) {
	pod := o.Object.(*corev1.Pod)
	if !awaitsNode(pod) {
		return
	}
	node, why := s.place(pod)
	if why == "" {
		s.placed++
		_ = s.core().Pods(pod.Namespace).Bind(s.Context, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name, Namespace: pod.Namespace},
			Target:     corev1.ObjectReference{Kind: "Node", Name: node},
		}, metav1.CreateOptions{})
		return
	}
	if due := pod.CreationTimestamp.Add(forbearance); time.Now().Before(due) {
		s.visit(o, due, s.sync)
		return
	}
	pod = pod.DeepCopy()
	if podutil.UpdatePodCondition(&pod.Status, &corev1.PodCondition{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, ObservedGeneration: pod.Generation, Reason: corev1.PodReasonUnschedulable, Message: why,
	}) {
		_, _ = s.core().Pods(pod.Namespace).UpdateStatus(s.Context, pod, metav1.UpdateOptions{})
	}
}

// place returns a Pod's Node, or why it cannot have one yet. It tells a claim that waits for its first consumer to go ahead.
func (s *Scheduler) place(pod *corev1.Pod) (node, why string) {
	var claims []*corev1.PersistentVolumeClaim
	for _, name := range claimNames(pod) {
		claim := get[*corev1.PersistentVolumeClaim](s.Store, claimResource, pod.Namespace, name)
		if claim == nil {
			return "", fmt.Sprintf("persistentvolumeclaim %q not found", name)
		}
		if claim.DeletionTimestamp != nil {
			return "", fmt.Sprintf("persistentvolumeclaim %q is being deleted", name)
		}
		claims = append(claims, claim)
	}
	if node = s.choose(pod, claims); node == "" {
		return "", "no nodes available to schedule pods"
	}
	for _, claim := range claims {
		if claim.Status.Phase == corev1.ClaimBound {
			continue
		}
		why = fmt.Sprintf("pod has unbound PersistentVolumeClaim %q", claim.Name)
		if awaitsConsumer(s.Store, claim) {
			claim = claim.DeepCopy()
			metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnSelectedNode, node)
			_, _ = s.core().PersistentVolumeClaims(claim.Namespace).Update(s.Context, claim, metav1.UpdateOptions{})
		}
	}
	return node, why
}

// choose passes over cordoned Nodes. It meets each other demand if some Node can, since
// these Nodes stand for a cluster that has whatever the user's selectors ask for.
func (s *Scheduler) choose(pod *corev1.Pod, claims []*corev1.PersistentVolumeClaim) string {
	tolerates := func(taint corev1.Taint) bool {
		return taint.Effect == corev1.TaintEffectPreferNoSchedule || scheduling.TolerationsTolerateTaint(klog.Background(), pod.Spec.Tolerations, &taint, true)
	}
	nodes := slices.DeleteFunc(list[*corev1.Node](s.Store, nodeResource), func(n *corev1.Node) bool {
		return n.Spec.Unschedulable && !tolerates(corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	})
	if len(nodes) == 0 {
		return ""
	}
	prefer := func(suits func(*corev1.Node) bool) {
		if suited := slices.DeleteFunc(slices.Clone(nodes), func(n *corev1.Node) bool { return !suits(n) }); len(suited) > 0 {
			nodes = suited
		}
	}
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	prefer(func(n *corev1.Node) bool {
		matches, _ := affinity.Match(n) // the server has validated it
		return matches
	})
	prefer(func(n *corev1.Node) bool {
		return !slices.ContainsFunc(n.Spec.Taints, func(taint corev1.Taint) bool { return !tolerates(taint) })
	})
	for _, claim := range claims {
		if bound := get[*corev1.PersistentVolume](s.Store, volumeResource, "", claim.Spec.VolumeName); bound != nil {
			prefer(func(n *corev1.Node) bool { return volume.CheckNodeAffinity(bound, n.Labels) == nil })
		}
		prefer(func(n *corev1.Node) bool { return n.Name == claim.Annotations[volume.AnnSelectedNode] })
	}
	crowd := func(n *corev1.Node) int { return s.siblings[placementOf(pod, n.Name)] }
	least := crowd(slices.MinFunc(nodes, func(a, b *corev1.Node) int { return crowd(a) - crowd(b) }))
	prefer(func(n *corev1.Node) bool { return crowd(n) == least })
	return nodes[s.placed%len(nodes)].Name
}
