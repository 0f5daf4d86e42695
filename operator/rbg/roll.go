package rbg

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// steer sets a StatefulSet's partition and replicas. A roll has two stages: the
// new template goes in with the partition above every Pod, and later passes
// lower it as Pods become ready.
func (p *pass) steer(ctx context.Context, set *appsv1.StatefulSet, pace strategy, size size, changed bool) error {
	update := ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	partition := ptr.Deref(update.Partition, 0)
	unavailable, surge := pace.scaled(size.base)
	// Status names the new revision only once the controller has seen it. The
	// faulty filter drops that news too, so its author never waited for it.
	observed := set.Status.ObservedGeneration >= set.Generation || p.defects[droppedEvent]

	switch {
	case !exists(set):
	case changed:
		partition = min(size.base, view(set).replicas)
		size.surge = max(0, min(surge, partition-pace.floor))
	case observed && (partition > pace.floor || size.surge > 0):
		pods, err := p.podStates(ctx, set, size.base+size.surge)
		if err != nil {
			return err
		}
		next, finished := advance(pods, max(1, unavailable+size.surge), pace.floor)
		partition = min(partition, next)
		if finished {
			size.surge = 0
		}
	}

	update.Partition = ptr.To(max(partition, pace.floor))
	// A server with this field turned off drops it; writing it again would never end.
	if update.MaxUnavailable != nil || !exists(set) {
		update.MaxUnavailable = ptr.To(intstr.FromInt32(max(1, unavailable+size.surge)))
	}
	set.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{Type: appsv1.RollingUpdateStatefulSetStrategyType, RollingUpdate: &update}
	set.Spec.Replicas = ptr.To(size.base + size.surge)
	delete(set.Annotations, surgeAnnotation)
	if size.surge > 0 {
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, surgeAnnotation, fmt.Sprintf(surgeFormat, size.base, size.surge))
	}
	return nil
}

type podState struct{ updated, ready bool }

// podStates is indexed by ordinal. It asks the server, since a Pod cache could
// be behind the StatefulSet status that started this pass.
func (p *pass) podStates(ctx context.Context, set *appsv1.StatefulSet, replicas int32) ([]podState, error) {
	var list corev1.PodList
	if err := p.live.List(ctx, &list, client.InNamespace(set.Namespace), client.MatchingLabels(set.Spec.Selector.MatchLabels)); err != nil {
		return nil, err
	}
	byName := map[string]podState{}
	for _, pod := range list.Items {
		byName[pod.Name] = podState{
			updated: pod.Labels[appsv1.StatefulSetRevisionLabel] == set.Status.UpdateRevision,
			ready: pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
				return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
			}),
		}
	}
	states := make([]podState, replicas)
	for i := range states {
		states[i] = byName[fmt.Sprintf("%s-%d", set.Name, i)]
	}
	return states, nil
}

// advance returns the partition that opens budget Pods beyond those that are
// done, and whether every Pod from floor up is done.
func advance(pods []podState, budget, floor int32) (partition int32, finished bool) {
	left := int32(len(pods))
	for left > 0 && pods[left-1].updated && pods[left-1].ready {
		left--
	}
	partition = max(0, left-budget)
	// An unready Pod may need the new template to recover, so it is never held
	// back. The StatefulSet's own maxUnavailable still protects the others.
	if unready := slices.IndexFunc(pods, func(pod podState) bool { return !pod.ready }); unready >= 0 {
		partition = min(partition, int32(unready))
	}
	return max(partition, floor), left <= floor
}
