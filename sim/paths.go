package sim

import (
	"path"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func collectionPath(resource schema.GroupVersionResource, namespace string) string {
	uri := path.Join("/apis", resource.Group, resource.Version)
	if resource.Group == "" {
		uri = path.Join("/api", resource.Version)
	}
	if namespace != "" {
		uri = path.Join(uri, "namespaces", namespace)
	}
	return path.Join(uri, resource.Resource)
}

func objectPath(resource schema.GroupVersionResource, o client.Object) string {
	return path.Join(collectionPath(resource, o.GetNamespace()), o.GetName())
}
