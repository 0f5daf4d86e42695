package rbg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/operator/rbg/api/v1alpha1"
)

// maxReplicas bounds the discovery file, which lists every Pod.
const maxReplicas = 5000

// validate returns the roles by dependency depth, then by name.
func validate(roles []v1alpha1.Role) ([]*v1alpha1.Role, error) {
	var pending []*v1alpha1.Role
	for i := range roles {
		if err := validateRole(&roles[i], roles); err != nil {
			return nil, fmt.Errorf("role %s: %w", roles[i].Name, err)
		}
		pending = append(pending, &roles[i])
	}
	slices.SortFunc(pending, func(a, b *v1alpha1.Role) int { return cmp.Compare(a.Name, b.Name) })

	var ordered []*v1alpha1.Role
	for len(pending) > 0 {
		var blocked []*v1alpha1.Role
		for _, role := range pending {
			if slices.ContainsFunc(pending, func(other *v1alpha1.Role) bool { return slices.Contains(role.Dependencies, other.Name) }) {
				blocked = append(blocked, role)
			} else {
				ordered = append(ordered, role)
			}
		}
		if len(blocked) == len(pending) {
			return nil, fmt.Errorf("role %s: its dependencies lead into a cycle", blocked[0].Name)
		}
		pending = blocked
	}
	return ordered, nil
}

func validateRole(role *v1alpha1.Role, all []v1alpha1.Role) error {
	for _, name := range role.Dependencies {
		if !slices.ContainsFunc(all, func(other v1alpha1.Role) bool { return other.Name == name }) {
			return fmt.Errorf("dependency %q is not a role", name)
		}
	}
	if replicasOf(role) > maxReplicas {
		return fmt.Errorf("replicas must be at most %d", maxReplicas)
	}
	unavailable, surge := strategyOf(role).scaled(100)
	if unavailable < 0 || surge < 0 {
		return errors.New("maxUnavailable and maxSurge must not be negative")
	}
	if unavailable == 0 && surge == 0 {
		return errors.New("maxUnavailable and maxSurge must not both be zero")
	}
	return validateDiscoveryMount(&role.Template.Spec)
}

func supported(role *v1alpha1.Role) bool {
	w := role.Workload
	return w.APIVersion == "apps/v1" && (w.Kind == kindStatefulSet || w.Kind == kindDeployment)
}

func replicasOf(role *v1alpha1.Role) int32 { return ptr.Deref(role.Replicas, 1) }

// strategy is a role's rolling update with its defaults filled in.
type strategy struct {
	maxUnavailable, maxSurge intstr.IntOrString
	floor                    int32
}

func strategyOf(role *v1alpha1.Role) strategy {
	var given v1alpha1.RollingUpdate
	if role.RolloutStrategy != nil {
		given = ptr.Deref(role.RolloutStrategy.RollingUpdate, given)
	}
	return strategy{
		maxUnavailable: ptr.Deref(given.MaxUnavailable, intstr.FromInt32(1)),
		maxSurge:       ptr.Deref(given.MaxSurge, intstr.FromInt32(0)),
		floor:          given.Partition,
	}
}

// scaled turns both limits into numbers of Pods, at most replicas each.
func (s strategy) scaled(replicas int32) (unavailable, surge int32) {
	// The CRD admits only numbers and percentages.
	down, _ := intstr.GetScaledValueFromIntOrPercent(&s.maxUnavailable, int(replicas), false)
	up, _ := intstr.GetScaledValueFromIntOrPercent(&s.maxSurge, int(replicas), true)
	return int32(min(down, int(replicas))), int32(min(up, int(replicas)))
}
