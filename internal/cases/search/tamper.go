package search

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
)

var (
	// drifting are the kinds in which another writer's edit is simulated.
	drifting = []string{"ConfigMap", "DaemonSet", "Deployment", "Service", "StatefulSet"}
	// notRemade hold data or history, or do their work once.
	notRemade = []string{"ControllerRevision", "Job", "Lease", "Namespace", "PersistentVolume", "PersistentVolumeClaim"}
)

// tamperings has another writer remove one child of each kind that the others lack, and edit one. The faults name their targets.
func tamperings(b *baseline, others []*baseline) (steps []scenarios.Step) {
	done := slices.Clone(notRemade)
	for _, other := range others {
		for _, child := range other.ownChildren() {
			done = append(done, child.GetKind())
		}
	}
	for _, child := range b.ownChildren() {
		if slices.Contains(done, child.GetKind()) {
			continue
		}
		done = append(done, child.GetKind())
		resource, _ := meta.UnsafeGuessKindToResource(child.GroupVersionKind())
		steps = append(steps, scenarios.Step{Fault: &fault.Fault{Kind: fault.Remove, Resource: resource.Resource, Name: child.GetName()}})
		if slices.Contains(drifting, child.GetKind()) {
			steps = append(steps, scenarios.Step{Fault: &fault.Fault{Kind: fault.Drift, Resource: resource.Resource, Name: child.GetName()}})
		}
	}
	return steps
}

// ownChildren leaves out those with made-up names, and what a workload makes, which is Kubernetes' to replace.
func (b *baseline) ownChildren() []*unstructured.Unstructured {
	children := slices.DeleteFunc(slices.Clone(b.Children), func(child *unstructured.Unstructured) bool {
		owner := metav1.GetControllerOf(child)
		return child.GetGenerateName() != "" || owner != nil && child.GetKind() == "Pod" && owner.APIVersion == "apps/v1"
	})
	slices.SortFunc(children, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(a.GetKind(), b.GetKind()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return children
}
