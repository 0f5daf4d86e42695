package model

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/settle/settle/internal/podrefs"
	"github.com/settle/settle/sim/internal/store"
)

// missingImage in an image's name or tag makes it impossible to pull.
const missingImage = "does-not-exist"

// clusterCA is published in every namespace of a real cluster.
const clusterCA = "kube-root-ca.crt"

// obstacleTo says why pod's containers cannot start, if they cannot.
func obstacleTo(pod *corev1.Pod, objects *store.Store) *corev1.ContainerStateWaiting {
	for _, ref := range podrefs.Of(&pod.Spec) {
		_, exists := objects.Get(store.Key{Resource: corev1.Resource(ref.Resource), Namespace: pod.Namespace, Name: ref.Name})
		if !exists && !ref.Optional && ref.Name != clusterCA {
			return &corev1.ContainerStateWaiting{Reason: "ContainerCreating", Message: fmt.Sprintf("%s %q not found", ref.Resource, ref.Name)}
		}
	}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if strings.Contains(c.Image, missingImage) {
			return &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: fmt.Sprintf("Back-off pulling image %q", c.Image)}
		}
	}
	return nil
}
