package model

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

// workTime is how long a Pod that runs to completion takes to succeed.
const workTime = 10 * time.Second

// RunsToCompletion reports whether a Pod's containers end by themselves.
func (k *Kubelet) RunsToCompletion(pod *corev1.Pod) bool { return k.exitOf(pod).After >= 0 }

// exitOf has to guess, since no container runs. The restart policy does not
// tell: operators that replace their servers' Pods themselves set Never too.
func (k *Kubelet) exitOf(pod *corev1.Pod) guest.Exit {
	if k.Exits != nil {
		if exit := k.Exits(pod); exit != nil {
			return *exit
		}
	}
	owner, policy := metav1.GetControllerOfNoCopy(pod), pod.Spec.RestartPolicy
	if owner != nil && owner.Kind == "Job" || (policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure) && !k.serves(pod) {
		return guest.Exit{After: workTime}
	}
	return guest.Exit{After: -1}
}

func (k *Kubelet) serves(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		return len(c.Ports) > 0 || c.StartupProbe != nil || c.ReadinessProbe != nil || c.LivenessProbe != nil
	}) || slices.ContainsFunc(k.Store.List(corev1.Resource("services")), func(o trace.Object) bool {
		selector := o.Object.(*corev1.Service).Spec.Selector
		return o.GetNamespace() == pod.Namespace && len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(pod.Labels))
	})
}
