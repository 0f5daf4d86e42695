package judge

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/settle/settle/internal/verdict/explain"
)

// checkLateBinding fails if the operator waits for a claim to bind before it makes the Pod for which the claim waits.
func (t *trial) checkLateBinding(s *state) {
	const profile = "wait-for-first-consumer"
	early := s.reference.creation
	if !slices.Contains(early.Profiles, profile) {
		return
	}
	for _, claim := range s.reference.Claims {
		if claim.Object.Object.(*corev1.PersistentVolumeClaim).Status.Phase == corev1.ClaimBound {
			continue
		}
		early.Profiles = slices.DeleteFunc(slices.Clone(early.Profiles), func(name string) bool { return name == profile })
		if other := t.runs.Create(early); t.unfinished(other) == "" && len(other.Pods)+len(other.Jobs) > len(s.reference.Pods)+len(s.reference.Jobs) {
			t.fail(s, explain.NeverBound(s.reference.Snapshot, claim))
		}
		return
	}
}
