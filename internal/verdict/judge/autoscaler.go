package judge

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

// Autoscaler is the profile that holds each workload at autoscaledReplicas.
const Autoscaler = "autoscaler"

const autoscaledReplicas = 3

// leavesSizes reports whether there are workloads, and each has no stated replicas or a HorizontalPodAutoscaler, the user's or the operator's.
func leavesSizes(s *evidence.Snapshot) bool {
	scalable := slices.DeleteFunc(slices.Clone(s.Others), func(c *view.Child) bool { return c.Kind != "Deployment" && c.Kind != "StatefulSet" })
	return len(scalable) > 0 && !slices.ContainsFunc(scalable, func(c *view.Child) bool { return !s.LeavesOut(c, replicasPath) && !hasAutoscaler(s, c) })
}

// checkSizesLeftAlone asks about a fight with an autoscaler that the search drew only because replicas are unstated, which may just
// mean one Pod. The fight replaces Pods, so nothing more can be judged, and the case is no pass.
func (t *trial) checkSizesLeftAlone(s *state) {
	drawn := t.options.Generated && t.Profiles == nil && slices.Contains(s.Run.Scenario.Profiles, Autoscaler)
	if !drawn || s.Unrest != nil && s.Unrest.Cause != sim.Restless && s.Unrest.Cause != sim.Busy {
		return
	}
	if workload := sizeReset(s); workload != nil && t.asks(s, suite.ResetReplicas, "the operator puts back the size of %s", workload) {
		t.out.Reason = "the operator undoes the work of an autoscaler that it has not asked for"
	}
}

// sizeReset returns a workload that the operator has resized, though it has no stated replicas and no HorizontalPodAutoscaler.
func sizeReset(s *state) *view.Child {
	for _, c := range s.OperatorsChanges() {
		if c.Type != watch.Modified || c.Resource.Group != appsv1.GroupName || !evidence.Touches(c, replicasPath) {
			continue
		}
		if workload := view.NewChild(c.Object); s.LeavesOut(workload, replicasPath) && !hasAutoscaler(s.Snapshot, workload) {
			return workload
		}
	}
	return nil
}

func hasAutoscaler(s *evidence.Snapshot, workload *view.Child) bool {
	return slices.ContainsFunc(s.Objects(), func(o trace.Object) bool { return autoscales(o, workload) })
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
