package judge

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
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

// mayResetReplicas asks about a fight with an autoscaler that the search drew only because replicas are unstated. That may just mean one Pod.
func (t *trial) mayResetReplicas(s *state) bool {
	if !t.options.Generated || t.Profiles != nil || !slices.Contains(s.Run.Scenario.Profiles, "autoscaler") {
		return false
	}
	for _, c := range s.OperatorsChanges() {
		if c.Resource.Group != appsv1.GroupName || !evidence.Touches(c, replicasPath) {
			continue
		}
		workload := view.NewChild(c.Object)
		if !slices.ContainsFunc(s.Objects(), func(o trace.Object) bool { return autoscales(o, workload) }) && s.LeavesOut(workload, replicasPath) {
			return t.asks(s, suite.ResetReplicas, "the operator puts back the size of %s", workload)
		}
	}
	return false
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
