package model

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/internal/store"
	"github.com/settle/settle/sim/trace"
)

// Namespaces empties a namespace that is being deleted, and then lets it go.
type Namespaces struct{ actor }

// NewNamespaces returns the namespace controller of one run.
func NewNamespaces(h *guest.World) Namespaces { return Namespaces{newActor(h, "namespace-controller")} }

// Observe reacts to anything in a namespace that is being deleted.
func (n Namespaces) Observe(c trace.Change) {
	name := c.GetNamespace()
	if _, is := c.Object.Object.(*corev1.Namespace); is {
		name = c.GetName()
	}
	if namespace, exists := n.Store.Get(store.Key{Resource: corev1.Resource("namespaces"), Name: name}); exists && namespace.GetDeletionTimestamp() != nil {
		n.visit(namespace, time.Now(), n.sync)
	}
}

// sync deletes one object: Pods first, as Kubernetes does, and then the rest in
// the seed's order, since Kubernetes promises none. An even seed leaves custom resources for last, which is hardest on their finalizers.
func (n Namespaces) sync(o trace.Object) {
	content := slices.DeleteFunc(n.Store.All(), func(inside trace.Object) bool { return inside.GetNamespace() != o.GetName() })
	if len(content) == 0 {
		if namespace := o.DeepCopyObject().(*corev1.Namespace); slices.Contains(namespace.Spec.Finalizers, corev1.FinalizerKubernetes) {
			namespace.Spec.Finalizers = slices.DeleteFunc(namespace.Spec.Finalizers, func(f corev1.FinalizerName) bool { return f == corev1.FinalizerKubernetes })
			_, _ = n.core().Namespaces().Finalize(n.Context, namespace, metav1.UpdateOptions{})
		}
		return
	}
	hasPods := slices.ContainsFunc(content, func(inside trace.Object) bool { return inside.Resource.GroupResource() == podResource })
	content = slices.DeleteFunc(content, func(inside trace.Object) bool {
		return inside.GetDeletionTimestamp() != nil || hasPods && inside.Resource.GroupResource() != podResource
	})
	if n.Scheduler.Seed%2 == 0 && slices.ContainsFunc(content, func(inside trace.Object) bool { return !isCustom(inside) }) {
		content = slices.DeleteFunc(content, isCustom)
	}
	if len(content) > 0 {
		next := content[n.Scheduler.Rand.IntN(len(content))]
		_ = n.dynamic().Resource(next.Resource).Namespace(o.GetName()).Delete(n.Context, next.GetName(), metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
	}
}

func isCustom(o trace.Object) bool { return !native.Scheme.IsGroupRegistered(o.Resource.Group) }
