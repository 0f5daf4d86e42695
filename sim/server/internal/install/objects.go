package install

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
)

// Namespaces are those that every cluster has.
var Namespaces = []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, corev1.NamespaceNodeLease}

// Namespace creates a namespace.
func Namespace(ctx context.Context, client call.Client, name string) error {
	namespace := &corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: name}}
	if err := client.Do(ctx, http.MethodPost, "/api/v1/namespaces", namespace, nil); err != nil {
		return fmt.Errorf("creating the namespace %s: %w", name, err)
	}
	return nil
}

// NeedsAccount returns the namespace that a change leaves without its default
// ServiceAccount, or "".
func NeedsAccount(change server.Change) string {
	switch object := change.Object.(type) {
	case *corev1.Namespace:
		if change.Type == watch.Added {
			return object.Name
		}
	case *corev1.ServiceAccount:
		if change.Type == watch.Deleted && object.Name == "default" {
			return object.Namespace
		}
	}
	return ""
}

// Account does the work of the ServiceAccount controller for one namespace.
func Account(ctx context.Context, client call.Client, namespace string) error {
	account := &corev1.ServiceAccount{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"}, ObjectMeta: metav1.ObjectMeta{Name: "default"}}
	err := client.Do(ctx, http.MethodPost, "/api/v1/namespaces/"+namespace+"/serviceaccounts", account, nil)
	// A namespace that is being deleted refuses it, and so may the user's own admission.
	if _, refused := err.(apierrors.APIStatus); err != nil && !refused {
		return fmt.Errorf("creating the default ServiceAccount of %s: %w", namespace, err)
	}
	return nil
}

// Object creates an object, or merges it into the one of its name.
func Object(ctx context.Context, client call.Client, object *unstructured.Unstructured) error {
	collection, err := collectionOf(ctx, client, object)
	if err == nil {
		err = client.Do(ctx, http.MethodPost, collection, object, nil)
	}
	if apierrors.IsAlreadyExists(err) {
		err = client.Do(ctx, http.MethodPatch, collection+"/"+url.PathEscape(object.GetName()), object, nil)
	}
	if err != nil {
		return fmt.Errorf("installing %s %q: %w", object.GetKind(), object.GetName(), err)
	}
	return nil
}

// Root is the path below which a group's version is served.
func Root(version schema.GroupVersion) string {
	if version.Group == "" {
		return "/api/" + version.Version
	}
	return "/apis/" + version.String()
}

func collectionOf(ctx context.Context, client call.Client, object *unstructured.Unstructured) (string, error) {
	kind := object.GroupVersionKind()
	var served metav1.APIResourceList
	if err := client.Do(ctx, http.MethodGet, Root(kind.GroupVersion()), nil, &served); err != nil && !apierrors.IsNotFound(err) {
		return "", err
	}
	at := slices.IndexFunc(served.APIResources, func(r metav1.APIResource) bool {
		return r.Kind == kind.Kind && !strings.Contains(r.Name, "/")
	})
	if at < 0 {
		return "", fmt.Errorf("the server has no kind %q in %q: is its CRD missing?", kind.Kind, object.GetAPIVersion())
	}
	path := Root(kind.GroupVersion())
	if served.APIResources[at].Namespaced {
		path += "/namespaces/" + url.PathEscape(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault))
	}
	return path + "/" + served.APIResources[at].Name, nil
}
