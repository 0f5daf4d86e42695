package jenkins

import (
	"context"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/settle/settle/operator/jenkins/api/v1alpha2"
)

// sourceOf returns the object that a volume cannot do without, or nil.
func sourceOf(v corev1.Volume) (name string, source client.Object) {
	switch {
	case v.PersistentVolumeClaim != nil:
		return v.PersistentVolumeClaim.ClaimName, &corev1.PersistentVolumeClaim{}
	case v.Secret != nil && !ptr.Deref(v.Secret.Optional, false):
		return v.Secret.SecretName, &corev1.Secret{}
	case v.ConfigMap != nil && !ptr.Deref(v.ConfigMap.Optional, false):
		return v.ConfigMap.Name, &corev1.ConfigMap{}
	}
	return "", nil
}

// checkVolumeSources runs after the operator's own objects are made, since a volume may name one.
func (p *pass) checkVolumeSources(ctx context.Context) error {
	for _, v := range p.spec.Master.Volumes {
		name, source := sourceOf(v)
		if source == nil {
			continue
		}
		if err := p.client.Get(ctx, p.key(name), source); apierrors.IsNotFound(err) {
			return invalid("volume %s: %v", v.Name, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// enqueueMounters wakes the instances that have an object as a volume's source.
func (r *reconciler) enqueueMounters() handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) (requests []ctrl.Request) {
		var list v1alpha2.JenkinsList
		if err := r.client.List(ctx, &list, client.InNamespace(object.GetNamespace())); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "listing Jenkins instances")
		}
		for _, jenkins := range list.Items {
			if slices.ContainsFunc(jenkins.Spec.Master.Volumes, func(v corev1.Volume) bool {
				name, source := sourceOf(v)
				return name == object.GetName() && reflect.TypeOf(source) == reflect.TypeOf(object)
			}) {
				requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&jenkins)})
			}
		}
		return requests
	})
}
