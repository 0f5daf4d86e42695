package jenkins

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/operator/jenkins/api/v1alpha2"
)

// naiveDifferences compares the admitted Pod with one that the server has
// never seen. Each comparison is a defect; the correct operator makes none.
func (p *pass) naiveDifferences(pod, wanted *corev1.Pod) (reasons []string) {
	note := func(differs bool, format string, args ...any) {
		if differs {
			reasons = append(reasons, fmt.Sprintf(format, args...))
		}
	}
	have, want := &pod.Spec, &wanted.Spec
	note(p.defects[priorityClass] && have.PriorityClassName != want.PriorityClassName,
		"priorityClassName is %q and should be %q", have.PriorityClassName, want.PriorityClassName)
	note(p.defects[injectedSidecar] && len(have.Containers) != len(want.Containers),
		"there are %d containers and should be %d", len(have.Containers), len(want.Containers))
	note(p.defects[missedRemoval] && !equality.Semantic.DeepDerivative(want.NodeSelector, have.NodeSelector),
		"nodeSelector has changed")
	note(p.defects[nilEmpty] && (!reflect.DeepEqual(have.NodeSelector, want.NodeSelector) || !reflect.DeepEqual(have.ImagePullSecrets, want.ImagePullSecrets)),
		"nodeSelector or imagePullSecrets has changed")
	note(p.defects[serverDefaults] && !containsAll(have.Volumes, want.Volumes), "a volume has changed")

	for _, want := range want.Containers {
		have := findContainer(pod, want.Name)
		note(p.defects[pullPolicy] && have.ImagePullPolicy != want.ImagePullPolicy,
			"container %s: imagePullPolicy is %s and should be %s", want.Name, have.ImagePullPolicy, want.ImagePullPolicy)
		note(p.defects[probeDefaults] && (!reflect.DeepEqual(have.LivenessProbe, want.LivenessProbe) || !reflect.DeepEqual(have.ReadinessProbe, want.ReadinessProbe)),
			"container %s: a probe has changed", want.Name)
		note(p.defects[serverDefaults] && (!containsAll(have.Env, want.Env) || !containsAll(have.Ports, want.Ports)),
			"container %s: env or ports have changed", want.Name)
		// The reported release never passes the master's hooks on, so it has none to compare.
		note(p.defects[serverDefaults] && want.Name != masterName && !equality.Semantic.DeepEqual(have.Lifecycle, want.Lifecycle),
			"container %s: lifecycle has changed", want.Name)
		note(p.defects[injectedEnv] && len(have.Env) != len(want.Env),
			"container %s: env has changed", want.Name)
		note(p.defects[nilEmpty] && (!reflect.DeepEqual(have.Args, want.Args) || !reflect.DeepEqual(have.EnvFrom, want.EnvFrom)),
			"container %s: args or envFrom has changed", want.Name)
	}
	return reasons
}

// containsAll reports whether have holds each of want, field for field.
func containsAll[T any](have, want []T) bool {
	return !slices.ContainsFunc(want, func(wanted T) bool {
		return !slices.ContainsFunc(have, func(had T) bool { return equality.Semantic.DeepEqual(had, wanted) })
	})
}

func findContainer(pod *corev1.Pod, name string) corev1.Container {
	if i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == name }); i >= 0 {
		return pod.Spec.Containers[i]
	}
	return corev1.Container{}
}

// respelledQuantities is the quantity-text defect: it reads the resources as the user wrote them.
func (p *pass) respelledQuantities(ctx context.Context, pod *corev1.Pod) (reasons []string, err error) {
	raw := &unstructured.Unstructured{}
	raw.SetGroupVersionKind(v1alpha2.GroupVersion.WithKind("Jenkins"))
	if err := p.live.Get(ctx, p.key(p.jenkins.Name), raw); err != nil {
		return nil, err
	}
	containers, _, err := unstructured.NestedSlice(raw.Object, "spec", "master", "containers")
	for _, item := range containers {
		container, _ := item.(map[string]any)
		have := findContainer(pod, fmt.Sprint(container["name"]))
		compare := func(kind string, live corev1.ResourceList) {
			for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
				written, found, _ := unstructured.NestedFieldNoCopy(container, "resources", kind, string(name))
				if quantity := live[name]; found && fmt.Sprint(written) != quantity.String() {
					reasons = append(reasons, fmt.Sprintf("container %s: %s.%s is %s and should be %v", have.Name, kind, name, &quantity, written))
				}
			}
		}
		compare("requests", have.Resources.Requests)
		compare("limits", have.Resources.Limits)
	}
	return reasons, err
}
