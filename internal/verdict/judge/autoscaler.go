package judge

import (
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/sim/trace"
)

// autoscaledReplicas is the size that the profile "autoscaler" gives a workload.
const autoscaledReplicas = 3

// leavesSizes reports whether there are workloads, and each has no stated replicas or a HorizontalPodAutoscaler, the user's or the operator's.
func leavesSizes(s *evidence.Snapshot) bool {
	scalable := slices.DeleteFunc(slices.Clone(s.Others), func(c *view.Child) bool { return c.Kind != "Deployment" && c.Kind != "StatefulSet" })
	return len(scalable) > 0 && !slices.ContainsFunc(scalable, func(c *view.Child) bool {
		return !s.LeavesOut(c, replicasPath) && !slices.ContainsFunc(s.Objects(), func(o trace.Object) bool { return autoscales(o, c) })
	})
}

// autoscales reports whether o may give workload the profile's size. An operator may well enforce the bounds.
func autoscales(o trace.Object, workload *view.Child) bool {
	hpa, is := o.Object.(*autoscalingv2.HorizontalPodAutoscaler)
	if !is || hpa.Namespace != workload.GetNamespace() {
		return false
	}
	spec := hpa.Spec
	return spec.ScaleTargetRef.Kind == workload.Kind && spec.ScaleTargetRef.Name == workload.GetName() &&
		ptr.Deref(spec.MinReplicas, 1) <= autoscaledReplicas && autoscaledReplicas <= spec.MaxReplicas
}
