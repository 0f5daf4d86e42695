package model

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
)

// seconds is a time as the API stores it, so that an unchanged status compares equal.
func seconds(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }

// status returns the Pod's status with all that the kubelet owns brought up to date.
func (t turn) status(phase corev1.PodPhase) corev1.PodStatus {
	s := t.pod.Status
	if s.Phase = phase; t.pod.Spec.NodeName == "" {
		return s
	}
	s.ObservedGeneration = t.pod.Generation
	if s.StartTime == nil {
		s.StartTime = new(seconds(time.Now()))
	}
	if s.HostIP == "" {
		s.HostIP = addressOfNode(t.Store, t.pod.Spec.NodeName)
		s.HostIPs = []corev1.HostIP{{IP: s.HostIP}}
	}
	if s.PodIP == "" && (t.mounted || t.pod.Spec.HostNetwork) {
		// Multicast addresses: valid in an EndpointSlice, yet no connection to one leaves the machine.
		if s.PodIP = fmt.Sprintf("239.89.%d.%d", t.number/250%250, t.number%250+1); t.pod.Spec.HostNetwork {
			s.PodIP = s.HostIP
		}
		s.PodIPs = []corev1.PodIP{{IP: s.PodIP}}
	}
	s.InitContainerStatuses, s.ContainerStatuses = t.statuses(t.pod.Spec.InitContainers), t.statuses(t.pod.Spec.Containers)
	s.Conditions = t.conditions(phase)
	return s
}

// failure is the status of a Pod that the kubelet has given up.
func (t turn) failure(reason, message string) corev1.PodStatus {
	s := t.status(corev1.PodFailed)
	s.Reason, s.Message = reason, message
	if t.evicted {
		podutil.UpdatePodCondition(&s, &corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, ObservedGeneration: t.pod.Generation,
			Reason: corev1.PodReasonTerminationByKubelet, Message: message,
		})
	}
	return s
}

func (t turn) defaultWait() string {
	if len(t.pod.Spec.InitContainers) > 0 {
		return "PodInitializing"
	}
	return "ContainerCreating"
}

func (t turn) statuses(specs []corev1.Container) (all []corev1.ContainerStatus) {
	for i := range specs {
		all = append(all, t.statusOf(&specs[i]))
	}
	return all
}

func (t turn) statusOf(spec *corev1.Container) corev1.ContainerStatus {
	c := t.container(spec.Name)
	s := corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, Ready: c.ready, Started: new(c.running())}
	if c.starts == 0 {
		s.State.Waiting = cmp.Or(c.waiting, &corev1.ContainerStateWaiting{Reason: t.defaultWait()})
		return s
	}
	s.Image, s.ImageID, s.RestartCount = c.image.name, c.image.id, c.starts-1
	s.ContainerID = fmt.Sprintf("containerd://%x", sha256.Sum256(fmt.Append(nil, t.pod.UID, spec.Name, c.starts)))
	// A resize takes effect at once.
	s.Resources, s.AllocatedResources = &spec.Resources, spec.Resources.Requests
	s.LastTerminationState.Terminated = c.previous
	switch {
	case c.running():
		s.State.Running = &corev1.ContainerStateRunning{StartedAt: seconds(c.started)}
	case c.waiting != nil:
		s.State.Waiting, s.LastTerminationState.Terminated = c.waiting, c.ended
	default:
		s.State.Terminated = c.ended
	}
	return s
}
