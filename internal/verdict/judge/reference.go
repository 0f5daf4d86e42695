package judge

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/explain"
)

// reference is what creating some inputs in an empty cluster gives.
type reference struct {
	*evidence.Snapshot
	creation evidence.Creation
	// standsIn is true for a state of the scenario's own run that is taken for the creation.
	standsIn bool
}

func (t *trial) referenceOf(s *state) *reference {
	if s.reference == nil {
		s.reference = t.newReference(s.Snapshot)
	}
	return s.reference
}

func (t *trial) newReference(s *evidence.Snapshot) *reference {
	if s.Pristine {
		return &reference{Snapshot: s, creation: t.runs.CreationOf(s)}
	}
	return t.create(t.runs.CreationOf(s))
}

func (t *trial) create(creation evidence.Creation) *reference {
	return &reference{Snapshot: t.runs.Create(creation), creation: creation}
}

// again returns another creation of r's inputs, with a seed and a start time of its own. Variants count from 1.
func (t *trial) again(r *reference, variant int) *evidence.Snapshot {
	creation := r.creation
	creation.Variant = variant
	return t.runs.Create(creation)
}

// earlier returns the references of the states before s, the latest first.
func earlier(s *state) (references []*reference) {
	for before := s.before; before != nil; before = before.before {
		if before.reference != nil && before.reference != s.reference && !slices.Contains(references, before.reference) {
			references = append(references, before.reference)
		}
	}
	return references
}

// unhealthy says why s is not healthy, or is empty.
func (t *trial) unhealthy(s *evidence.Snapshot) string {
	if r := s.PendingRejection(); r != nil {
		return r.Message
	}
	if t.Ready != nil {
		for _, custom := range s.Custom {
			if !t.Ready(custom) {
				return fmt.Sprintf("%s %s is not ready", custom.GetKind(), custom.GetName())
			}
		}
		return ""
	}
	for _, pod := range s.Pods {
		if !pod.Ready() {
			return explain.NotReady(pod)
		}
	}
	return ""
}

// unfinished says why nothing can be compared with a creation, or is empty.
func (t *trial) unfinished(creation *evidence.Snapshot) string {
	if why := t.unhealthy(creation); why != "" {
		return why
	}
	if rejected := creation.Run.Rejected; len(rejected) > 0 && rejected[0].Step <= creation.Step {
		return rejected[0].Err.Error()
	}
	// The user's Ready may accept Pods that are unready on purpose, but one that cannot start holds up any roll.
	for _, pod := range creation.Pods {
		if status := pod.Pod().Status; slices.ContainsFunc(status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Waiting != nil }) ||
			slices.ContainsFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable }) {
			return explain.NotReady(pod)
		}
	}
	for _, c := range creation.Jobs {
		if job, ok := c.Object.Object.(*batchv1.Job); ok && job.Status.Active > 0 {
			return c.String() + " does not finish"
		}
	}
	if errs := creation.LastingErrors(); len(errs) > 0 {
		return errs[0].String()
	}
	if r := creation.FailingWrite(); r != nil {
		return r.Message
	}
	return ""
}
