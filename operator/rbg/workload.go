package rbg

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/rbg/api/v1alpha1"
)

const (
	kindStatefulSet = "StatefulSet"
	kindDeployment  = "Deployment"
)

// workload is what a StatefulSet and a Deployment have in common.
type workload struct {
	meta                      *metav1.ObjectMeta
	template                  *corev1.PodTemplateSpec
	replicas, pods, readyPods int32
}

func view(object client.Object) workload {
	if s, ok := object.(*appsv1.StatefulSet); ok {
		return workload{&s.ObjectMeta, &s.Spec.Template, ptr.Deref(s.Spec.Replicas, 0), s.Status.Replicas, s.Status.ReadyReplicas}
	}
	d := object.(*appsv1.Deployment)
	return workload{&d.ObjectMeta, &d.Spec.Template, ptr.Deref(d.Spec.Replicas, 0), d.Status.Replicas, d.Status.ReadyReplicas}
}

func (w workload) ready() bool {
	return w.meta.DeletionTimestamp == nil && w.pods == w.replicas && w.readyPods == w.replicas
}

func (p *pass) syncWorkload(ctx context.Context, role *v1alpha1.Role) error {
	var object client.Object = &appsv1.StatefulSet{}
	if role.Workload.Kind == kindDeployment {
		object = &appsv1.Deployment{}
	}
	if err := p.load(ctx, p.workloadName(role), object); err != nil {
		return err
	}
	if !exists(object) && slices.ContainsFunc(role.Dependencies, func(name string) bool { return !p.ready[name] }) {
		return nil
	}
	err := p.writeWorkload(ctx, role, object)
	w := view(object)
	p.ready[role.Name] = err == nil && w.ready()
	p.counts[role.Name] = v1alpha1.RoleStatus{Replicas: w.replicas, ReadyReplicas: w.readyPods}
	return err
}

func (p *pass) writeWorkload(ctx context.Context, role *v1alpha1.Role, object client.Object) error {
	loaded := object.DeepCopyObject().(client.Object)
	w, built := view(object), p.template(role)
	digest := p.digest(built)

	edited := w.meta.Labels[hashLabel(role)] != digest
	changed := edited || p.drifted(w, built)
	if changed && p.defects[stuckRoll] && !w.ready() {
		return nil
	}
	if edited {
		if err := p.tryPod(ctx, role, built); err != nil {
			return err
		}
		delete(w.meta.Annotations, storedAnnotation)
	}
	// Only a change touches the template: Kubernetes would roll on a mere respelling.
	if changed {
		built.DeepCopyInto(w.template)
	}
	size := p.size(role, w)
	w.meta.Labels = labels.Merge(w.meta.Labels, p.roleLabels(role))
	w.meta.Labels[hashLabel(role)] = digest
	metav1.SetMetaDataAnnotation(w.meta, sizeAnnotation, fmt.Sprint(replicasOf(role)))

	selector := &metav1.LabelSelector{MatchLabels: p.selector(role)}
	switch object := object.(type) {
	case *appsv1.Deployment:
		pace := strategyOf(role)
		object.Spec.Selector, object.Spec.Replicas = selector, &size.base
		object.Spec.Strategy = appsv1.DeploymentStrategy{
			Type:          appsv1.RollingUpdateDeploymentStrategyType,
			RollingUpdate: &appsv1.RollingUpdateDeployment{MaxUnavailable: &pace.maxUnavailable, MaxSurge: &pace.maxSurge},
		}
	case *appsv1.StatefulSet:
		object.Spec.Selector, object.Spec.ServiceName = selector, p.serviceName(role)
		object.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
		if err := p.steer(ctx, object, strategyOf(role), size, changed); err != nil {
			return err
		}
	}
	if err := p.save(ctx, loaded, object); err != nil || !changed {
		return err
	}
	return p.noteStored(ctx, object, built)
}

// noteStored remembers what admission or a feature gate made of the template,
// which would otherwise look like drift on every pass.
func (p *pass) noteStored(ctx context.Context, object client.Object, built corev1.PodTemplateSpec) error {
	written, w := object.DeepCopyObject().(client.Object), view(object)
	delete(w.meta.Annotations, storedAnnotation)
	if stored := p.liveDigest(w, built); stored != p.digest(built) {
		metav1.SetMetaDataAnnotation(w.meta, storedAnnotation, stored)
	}
	return p.save(ctx, written, object)
}

// tryPod makes a Pod in a dry run, because Pods face checks that templates do not.
func (p *pass) tryPod(ctx context.Context, role *v1alpha1.Role, built corev1.PodTemplateSpec) error {
	template := built.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name = p.group.Namespace, p.workloadName(role)
	if role.Workload.Kind == kindStatefulSet {
		pod.Spec.Hostname, pod.Spec.Subdomain = "", "" // Its controller overwrites both.
	}
	return client.IgnoreAlreadyExists(p.client.Create(ctx, pod, client.DryRunAll))
}

// size is a workload's replica count, split into what stays and what a roll added.
type size struct{ base, surge int32 }

const surgeFormat = "%d+%d"

// size keeps the live count, which may be an autoscaler's, until the role's own changes.
func (p *pass) size(role *v1alpha1.Role, w workload) size {
	var s size
	if _, err := fmt.Sscanf(w.meta.Annotations[surgeAnnotation], surgeFormat, &s.base, &s.surge); err != nil || s.base+s.surge != w.replicas {
		s = size{base: w.replicas}
	}
	if w.meta.Annotations[sizeAnnotation] != fmt.Sprint(replicasOf(role)) || p.defects[replicasFight] {
		s.base = replicasOf(role)
	}
	return s
}
