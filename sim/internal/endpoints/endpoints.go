// Package endpoints finds the Services and Pods that a name or an address leads to.
package endpoints

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/kubectl/pkg/util/podutils"

	"github.com/settle/settle/sim/trace"
)

// Domain is the cluster's.
const Domain = "cluster.local"

// Target is what a host leads to.
type Target struct {
	// Service is set if the host is the name or the address of a Service that has an address of its own.
	Service *corev1.Service
	// Pods are those that get its traffic.
	Pods []*corev1.Pod
}

// Find looks up an address, or a name of the form [HOSTNAME.]SERVICE.NAMESPACE[.svc[.cluster.local]].
func Find(objects []trace.Object, host string) (target Target) {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(host), "."), "."+Domain), ".svc")
	var service *corev1.Service
	var hostname string
	var pods []*corev1.Pod
	for _, o := range objects {
		switch o := o.Object.(type) {
		case *corev1.Pod:
			if o.Status.PodIP == host && host != "" {
				return Target{Pods: []*corev1.Pod{o}}
			}
			pods = append(pods, o)
		case *corev1.Service:
			own := o.Name + "." + o.Namespace
			if before, isPod := strings.CutSuffix(name, "."+own); isPod || name == own || o.Spec.ClusterIP == host {
				if service = o; isPod {
					hostname = before
				}
			}
		}
	}
	if service == nil {
		return target
	}
	if hostname == "" && service.Spec.ClusterIP != corev1.ClusterIPNone {
		target.Service = service
	}
	target.Pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		return !serves(pod, service) || hostname != "" && (pod.Spec.Hostname != hostname || pod.Spec.Subdomain != service.Name)
	})
	return target
}

func serves(pod *corev1.Pod, service *corev1.Service) bool {
	return pod.Namespace == service.Namespace && pod.Status.PodIP != "" && (podutils.IsPodReady(pod) || service.Spec.PublishNotReadyAddresses) &&
		len(service.Spec.Selector) > 0 && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels))
}
