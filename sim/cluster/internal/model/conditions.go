package model

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
)

// verdict is a condition without its type and times.
type verdict struct {
	holds           bool
	reason, message string
}

// conditions returns other writers' conditions and then the kubelet's, in its order and its words.
// Its own functions for these would bring the container runtime's modules into every build.
func (t turn) conditions(phase corev1.PodPhase) []corev1.PodCondition {
	containers := t.containersReady(phase)
	own := []corev1.PodCondition{
		t.condition(corev1.PodReadyToStartContainers, verdict{holds: t.mounted && !podutil.IsPodPhaseTerminal(phase)}),
		t.condition(corev1.PodInitialized, t.initialization(phase)),
		t.condition(corev1.PodReady, t.gated(containers)),
		t.condition(corev1.ContainersReady, containers),
		t.condition(corev1.PodScheduled, verdict{holds: true}),
	}
	others := slices.DeleteFunc(slices.Clone(t.pod.Status.Conditions), func(c corev1.PodCondition) bool {
		return slices.ContainsFunc(own, func(o corev1.PodCondition) bool { return o.Type == c.Type })
	})
	return append(others, own...)
}

func (t turn) condition(kind corev1.PodConditionType, v verdict) corev1.PodCondition {
	c := corev1.PodCondition{
		Type: kind, Status: corev1.ConditionFalse, Reason: v.reason, Message: v.message,
		ObservedGeneration: t.pod.Generation, LastTransitionTime: seconds(time.Now()),
	}
	if v.holds {
		c.Status = corev1.ConditionTrue
	}
	if _, old := podutil.GetPodCondition(&t.pod.Status, kind); old != nil && old.Status == c.Status {
		c.LastTransitionTime = old.LastTransitionTime
	}
	return c
}

func (t turn) initialization(phase corev1.PodPhase) verdict {
	var incomplete []string
	for _, spec := range t.pod.Spec.InitContainers {
		if !t.initialized && t.container(spec.Name).starts == 0 {
			incomplete = append(incomplete, spec.Name)
		}
	}
	switch {
	case phase == corev1.PodSucceeded:
		return verdict{holds: true, reason: "PodCompleted"}
	case len(incomplete) > 0:
		return verdict{reason: "ContainersNotInitialized", message: fmt.Sprintf("containers with incomplete status: %s", incomplete)}
	}
	return verdict{holds: true}
}

func (t turn) containersReady(phase corev1.PodPhase) verdict {
	var unready []string
	for i, spec := range slices.Concat(t.pod.Spec.InitContainers, t.pod.Spec.Containers) {
		if !t.container(spec.Name).ready && (i >= len(t.pod.Spec.InitContainers) || podutil.IsRestartableInitContainer(&spec)) {
			unready = append(unready, spec.Name)
		}
	}
	switch {
	case phase == corev1.PodSucceeded:
		return verdict{reason: "PodCompleted"}
	case phase == corev1.PodFailed:
		return verdict{reason: "PodFailed"}
	case len(unready) > 0:
		return verdict{reason: "ContainersNotReady", message: fmt.Sprintf("containers with unready status: %s", unready)}
	}
	return verdict{holds: true}
}

func (t turn) gated(containers verdict) verdict {
	var closed []string
	for _, gate := range t.pod.Spec.ReadinessGates {
		if _, c := podutil.GetPodCondition(&t.pod.Status, gate.ConditionType); c == nil {
			closed = append(closed, fmt.Sprintf("corresponding condition of pod readiness gate %q does not exist.", gate.ConditionType))
		} else if c.Status != corev1.ConditionTrue {
			closed = append(closed, fmt.Sprintf(`the status of pod readiness gate %q is not "True", but %v`, gate.ConditionType, c.Status))
		}
	}
	if !containers.holds || len(closed) == 0 {
		return containers
	}
	return verdict{reason: "ReadinessGatesNotReady", message: strings.Join(closed, ", ")}
}
