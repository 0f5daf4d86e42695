package model

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

const (
	networkAnnotation  = "network.example/attached"
	autoscaledReplicas = 3
	autoscalerPeriod   = 15 * time.Second
)

// Annotator is a network plugin that keeps an annotation on each Pod on a node.
type Annotator struct{ actor }

// NewAnnotator returns the network plugin of one run.
func NewAnnotator(h *guest.World) Annotator { return Annotator{newActor(h, "pod-annotator")} }

// Observe reacts to a Pod that lacks the annotation.
func (a Annotator) Observe(c trace.Change) {
	if pod, is := c.Object.Object.(*corev1.Pod); is && pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil && pod.Annotations[networkAnnotation] == "" {
		a.visit(c.Object, time.Now().Add(time.Second), func(o trace.Object) {
			patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"true"}}}`, networkAnnotation)
			_, _ = a.core().Pods(o.GetNamespace()).Patch(a.Context, o.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
		})
	}
}

// Autoscaler holds workloads at a fixed size. Like Kubernetes' own, it leaves
// alone one that is scaled to zero.
type Autoscaler struct{ actor }

// NewAutoscaler returns the autoscaler of one run.
func NewAutoscaler(h *guest.World) Autoscaler { return Autoscaler{newActor(h, "autoscaler")} }

// Observe reacts to a workload of another size.
func (a Autoscaler) Observe(c trace.Change) {
	if !misscaled(c.Object) {
		return
	}
	a.visit(c.Object, time.Now().Add(autoscalerPeriod), func(o trace.Object) {
		if misscaled(o) {
			patch := fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, autoscaledReplicas)
			_, _ = a.dynamic().Resource(o.Resource).Namespace(o.GetNamespace()).Patch(a.Context, o.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "scale")
		}
	})
}

func misscaled(o trace.Object) bool {
	var replicas int32
	switch workload := o.Object.(type) {
	case *appsv1.Deployment:
		replicas = ptr.Deref(workload.Spec.Replicas, 1)
	case *appsv1.StatefulSet:
		replicas = ptr.Deref(workload.Spec.Replicas, 1)
	}
	return replicas != 0 && replicas != autoscaledReplicas
}
