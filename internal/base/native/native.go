// Package native knows Kubernetes' own kinds. client-go's scheme cannot be asked, because operators add theirs to it.
package native

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Scheme has the types of k8s.io/api.
var Scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(s))
	return s
}()

// New returns an empty object of a kind, or nil if the kind is not Kubernetes' own.
func New(kind schema.GroupVersionKind) client.Object {
	created, _ := Scheme.New(kind)
	object, _ := created.(client.Object)
	return object
}

// Typed returns o as its k8s.io/api type if it has one, and otherwise o itself.
func Typed(o *unstructured.Unstructured) client.Object {
	typed := New(o.GroupVersionKind())
	if typed == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, typed) != nil {
		return o
	}
	return typed
}
