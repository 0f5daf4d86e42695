package gitops

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

const (
	instanceLabel      = "app.kubernetes.io/instance"
	trackingAnnotation = "argocd.argoproj.io/tracking-id"
	ownerIndex         = "owner"
)

// kind is a kind of resource that a source may hold.
type kind struct {
	schema.GroupVersionKind
	object client.Object
	list   client.ObjectList
}

// kinds is in the order of applying.
var kinds = []kind{
	{corev1.SchemeGroupVersion.WithKind("ServiceAccount"), &corev1.ServiceAccount{}, &corev1.ServiceAccountList{}},
	{corev1.SchemeGroupVersion.WithKind("Secret"), &corev1.Secret{}, &corev1.SecretList{}},
	{corev1.SchemeGroupVersion.WithKind("ConfigMap"), &corev1.ConfigMap{}, &corev1.ConfigMapList{}},
	{corev1.SchemeGroupVersion.WithKind("Service"), &corev1.Service{}, &corev1.ServiceList{}},
	{appsv1.SchemeGroupVersion.WithKind("DaemonSet"), &appsv1.DaemonSet{}, &appsv1.DaemonSetList{}},
	{appsv1.SchemeGroupVersion.WithKind("Deployment"), &appsv1.Deployment{}, &appsv1.DeploymentList{}},
	{appsv1.SchemeGroupVersion.WithKind("StatefulSet"), &appsv1.StatefulSet{}, &appsv1.StatefulSetList{}},
}

// rank is the place of gvk in kinds, or -1.
func rank(gvk schema.GroupVersionKind) int {
	return slices.IndexFunc(kinds, func(k kind) bool { return k.GroupVersionKind == gvk })
}

func (k kind) empty() client.Object { return k.object.DeepCopyObject().(client.Object) }

func (k kind) ref(obj client.Object) v1alpha1.ResourceRef {
	return v1alpha1.ResourceRef{Group: k.Group, Kind: k.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

// trackingID ties obj to app. Unlike the instance label it holds the Application's namespace and
// whole name; and it names obj, so that a copy of obj is not taken for a child.
func (k kind) trackingID(app client.ObjectKey, obj client.Object) string {
	return fmt.Sprintf("%s_%s:%s/%s:%s/%s", app.Namespace, app.Name, k.Group, k.Kind, obj.GetNamespace(), obj.GetName())
}

// owner returns the Application that tracks obj.
func (k kind) owner(obj client.Object) (app client.ObjectKey, tracked bool) {
	id := obj.GetAnnotations()[trackingAnnotation]
	qualified, _, _ := strings.Cut(id, ":")
	app.Namespace, app.Name, _ = strings.Cut(qualified, "_")
	return app, app.Namespace != "" && app.Name != "" && id == k.trackingID(app, obj)
}

func (k kind) indexOwner(obj client.Object) []string {
	if app, tracked := k.owner(obj); tracked {
		return []string{app.String()}
	}
	return nil
}

// get returns nil for an object that does not exist.
func (k kind) get(ctx context.Context, reader client.Reader, key client.ObjectKey) (client.Object, error) {
	obj := k.empty()
	if err := reader.Get(ctx, key, obj); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return obj, nil
}

// children returns the objects that app tracks, among those that filter selects.
func (k kind) children(ctx context.Context, reader client.Reader, app client.ObjectKey, filter client.ListOption) ([]resource, error) {
	list := k.list.DeepCopyObject().(client.ObjectList)
	if err := reader.List(ctx, list, filter); err != nil {
		return nil, fmt.Errorf("listing each %s: %w", k.Kind, err)
	}
	var children []resource
	err := meta.EachListItem(list, func(item runtime.Object) error {
		if obj := item.(client.Object); k.isChild(app, obj) {
			children = append(children, resource{kind: k, ref: k.ref(obj), live: obj})
		}
		return nil
	})
	return children, err
}

// isChild reports whether app tracks obj, and obj is not yet on its way out.
func (k kind) isChild(app client.ObjectKey, obj client.Object) bool {
	owner, tracked := k.owner(obj)
	return tracked && owner == app && obj.GetDeletionTimestamp() == nil
}
