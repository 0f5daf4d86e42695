package main

import (
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The labels of a member.
const (
	storeLabel = "example.com/store"
	roleLabel  = "example.com/role"
)

type reconciler struct {
	client.Client
	// live is for the members: an election must not go by a stale cache.
	live          client.Reader
	hastyFailover bool
}

func newStore() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Store"}}
}

func storeOf(_ context.Context, pod client.Object) []ctrl.Request {
	if name := pod.GetLabels()[storeLabel]; name != "" {
		return []ctrl.Request{{NamespacedName: types.NamespacedName{Namespace: pod.GetNamespace(), Name: name}}}
	}
	return nil
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	store := newStore()
	if err := r.Get(ctx, request.NamespacedName, store); err != nil || store.GetDeletionTimestamp() != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if err := errors.Join(r.keepSet(ctx, store), r.keepService(ctx, store)); err != nil {
		return ctrl.Result{}, err
	}
	elected, err := r.elect(ctx, store)
	ready := fmt.Appendf(nil, `{"status": {"ready": %t}}`, elected)
	if was, stated, _ := unstructured.NestedBool(store.Object, "status", "ready"); !stated || was != elected {
		err = errors.Join(err, r.Status().Patch(ctx, store, client.RawPatch(types.MergePatchType, ready)))
	}
	return ctrl.Result{}, err
}

func (r *reconciler) keepSet(ctx context.Context, store *unstructured.Unstructured) error {
	members, _, _ := unstructured.NestedInt64(store.Object, "spec", "members") // the schema requires both
	version, _, _ := unstructured.NestedString(store.Object, "spec", "version")
	set, labels := &appsv1.StatefulSet{}, map[string]string{storeLabel: store.GetName()}
	return r.keep(ctx, store, set, func() {
		set.Spec.Replicas, set.Spec.Selector = new(int32(members)), &metav1.LabelSelector{MatchLabels: labels}
		set.Spec.Template.Labels = labels
		set.Spec.Template.Spec.Containers = []corev1.Container{{Name: "store", Image: "example.com/store:" + version}}
	})
}

// keepService leads clients to the primary.
func (r *reconciler) keepService(ctx context.Context, store *unstructured.Unstructured) error {
	service := &corev1.Service{}
	return r.keep(ctx, store, service, func() {
		service.Spec.Selector = map[string]string{storeLabel: store.GetName(), roleLabel: primary}
		service.Spec.Ports = []corev1.ServicePort{{Port: port}}
	})
}

func (r *reconciler) keep(ctx context.Context, store, child client.Object, fill func()) error {
	child.SetNamespace(store.GetNamespace())
	child.SetName(store.GetName())
	_, err := ctrl.CreateOrUpdate(ctx, r.Client, child, func() error {
		fill()
		return ctrl.SetControllerReference(store, child, r.Scheme())
	})
	return err
}
