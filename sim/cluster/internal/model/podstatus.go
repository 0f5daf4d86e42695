package model

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// podStatus builds a Pod's next status from its present one.
type podStatus struct {
	corev1.PodStatus
	pod *corev1.Pod
}

// seconds is a time as the API stores it, so that an unchanged status compares equal.
func seconds(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }

func newStatus(pod *corev1.Pod, state *podState) podStatus {
	s := podStatus{*pod.Status.DeepCopy(), pod}
	if s.StartTime == nil {
		s.StartTime = new(seconds(time.Now()))
		// Multicast addresses: valid in an EndpointSlice, yet no connection to one leaves the machine.
		s.HostIP, s.PodIP = "239.88.0.2", fmt.Sprintf("239.89.%d.%d", state.number/250%250, state.number%250+1)
		if pod.Spec.HostNetwork {
			s.PodIP = s.HostIP
		}
		s.HostIPs, s.PodIPs = []corev1.HostIP{{IP: s.HostIP}}, []corev1.PodIP{{IP: s.PodIP}}
	}
	s.ObservedGeneration = pod.Generation
	s.set(corev1.PodScheduled, true)
	return s
}

func (s podStatus) waiting(why corev1.ContainerStateWaiting) corev1.PodStatus {
	if s.Phase != corev1.PodRunning {
		s.Phase = corev1.PodPending
	}
	s.containers(corev1.ContainerState{Waiting: &why}, false)
	return s.PodStatus
}

func (s podStatus) running(since time.Time, ready bool) corev1.PodStatus {
	s.Phase = corev1.PodRunning
	state := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: seconds(since)}}
	if s.InitContainerStatuses == nil {
		for _, c := range s.pod.Spec.InitContainers {
			status := corev1.ContainerStatus{Name: c.Name, Image: c.Image, Ready: true, State: state, Started: new(true)}
			if c.RestartPolicy == nil || *c.RestartPolicy != corev1.ContainerRestartPolicyAlways {
				status.State, status.Started = exited(0, since), new(false)
			}
			s.InitContainerStatuses = append(s.InitContainerStatuses, status)
		}
	}
	s.set(corev1.PodInitialized, true)
	s.containers(state, ready)
	return s.PodStatus
}

func (s podStatus) stopped(phase corev1.PodPhase) corev1.PodStatus {
	const killedBySIGTERM = 143
	state := exited(0, time.Now())
	if s.Phase = phase; phase == corev1.PodFailed {
		state = exited(killedBySIGTERM, time.Now())
	}
	s.containers(state, false)
	return s.PodStatus
}

func exited(code int32, at time.Time) corev1.ContainerState {
	reason := "Completed"
	if code != 0 {
		reason = "Error"
	}
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, FinishedAt: seconds(at)}}
}

func (s *podStatus) containers(state corev1.ContainerState, ready bool) {
	old := s.ContainerStatuses
	s.ContainerStatuses = nil
	for _, c := range s.pod.Spec.Containers {
		next := corev1.ContainerStatus{Name: c.Name, Image: c.Image, ImageID: "sim://" + c.Image, State: state, Ready: ready, Started: new(state.Running != nil)}
		if i := slices.IndexFunc(old, func(o corev1.ContainerStatus) bool { return o.Name == c.Name }); i >= 0 {
			next.RestartCount = old[i].RestartCount
			if old[i].Image != c.Image && old[i].State.Running != nil {
				next.RestartCount++
			}
		}
		next.ContainerID = fmt.Sprintf("sim://%s/%s/%d", s.pod.UID, c.Name, next.RestartCount)
		s.ContainerStatuses = append(s.ContainerStatuses, next)
	}
	s.set(corev1.ContainersReady, ready)
	s.set(corev1.PodReady, ready && !slices.ContainsFunc(s.pod.Spec.ReadinessGates, func(gate corev1.PodReadinessGate) bool {
		i := s.find(gate.ConditionType)
		return i < 0 || s.Conditions[i].Status != corev1.ConditionTrue
	}))
}

func (s *podStatus) find(kind corev1.PodConditionType) int {
	return slices.IndexFunc(s.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
}

func (s *podStatus) set(kind corev1.PodConditionType, holds bool) {
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, LastTransitionTime: seconds(time.Now())}
	if holds {
		condition.Status = corev1.ConditionTrue
	}
	if i := s.find(kind); i < 0 {
		s.Conditions = append(s.Conditions, condition)
	} else if s.Conditions[i].Status != condition.Status {
		s.Conditions[i] = condition
	}
}
