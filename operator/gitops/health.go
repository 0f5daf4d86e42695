package gitops

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

var bestToWorst = []v1alpha1.HealthCode{
	v1alpha1.Healthy, v1alpha1.Suspended, v1alpha1.Progressing, v1alpha1.Missing, v1alpha1.Degraded, v1alpha1.HealthUnknown,
}

func worse(a, b v1alpha1.HealthCode) v1alpha1.HealthCode {
	if slices.Index(bestToWorst, b) > slices.Index(bestToWorst, a) {
		return b
	}
	return a
}

// healthOf is empty for a kind that has no health.
func healthOf(live client.Object) v1alpha1.HealthCode {
	if live == nil {
		return v1alpha1.Missing
	}
	if live.GetDeletionTimestamp() != nil {
		return v1alpha1.Progressing
	}
	var done bool
	switch obj := live.(type) {
	case *appsv1.Deployment:
		status, replicas := obj.Status, ptr.Deref(obj.Spec.Replicas, 1)
		observed := status.ObservedGeneration >= obj.Generation
		if obj.Spec.Paused {
			return v1alpha1.Suspended
		}
		if observed && slices.ContainsFunc(status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Reason == "ProgressDeadlineExceeded" }) {
			return v1alpha1.Degraded
		}
		done = observed && status.UpdatedReplicas >= replicas && status.Replicas == status.UpdatedReplicas && status.AvailableReplicas >= replicas
	case *appsv1.StatefulSet:
		status, replicas, strategy := obj.Status, ptr.Deref(obj.Spec.Replicas, 1), obj.Spec.UpdateStrategy
		toUpdate := replicas
		if strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			toUpdate = 0
		} else if strategy.RollingUpdate != nil {
			toUpdate -= ptr.Deref(strategy.RollingUpdate.Partition, 0)
		}
		done = status.ObservedGeneration >= obj.Generation && status.ReadyReplicas >= replicas && status.UpdatedReplicas >= toUpdate
	case *appsv1.DaemonSet:
		status := obj.Status
		done = status.ObservedGeneration >= obj.Generation && status.NumberAvailable >= status.DesiredNumberScheduled &&
			(obj.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType || status.UpdatedNumberScheduled >= status.DesiredNumberScheduled)
	case *corev1.Service:
		done = obj.Spec.Type != corev1.ServiceTypeLoadBalancer || len(obj.Status.LoadBalancer.Ingress) > 0
	default:
		return ""
	}
	if done {
		return v1alpha1.Healthy
	}
	return v1alpha1.Progressing
}

func imagesOf(live client.Object) []string {
	var pod corev1.PodSpec
	switch obj := live.(type) {
	case *appsv1.Deployment:
		pod = obj.Spec.Template.Spec
	case *appsv1.StatefulSet:
		pod = obj.Spec.Template.Spec
	case *appsv1.DaemonSet:
		pod = obj.Spec.Template.Spec
	}
	var images []string
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		images = append(images, container.Image)
	}
	return images
}
