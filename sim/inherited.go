package sim

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/sim/trace"
)

// decodedLists spares each run the decoding of the same CRDs, which may be megabytes.
var decodedLists = lru.New(4)

// inherited returns the objects of a resource that are older than the run. Only Kubernetes' own groups have any.
func (w *world) inherited(resource schema.GroupVersionResource, kind schema.GroupVersionKind) []trace.Object {
	if resource.Resource == "events" || resource.Group != "" && !strings.HasSuffix(resource.Group, ".k8s.io") {
		return nil
	}
	return w.store.Inherit(resource.GroupResource(), func() []trace.Object {
		path := collectionPath(resource, "")
		if native.New(kind) != nil {
			return itemsOf(w.read(path, runtime.ContentTypeProtobuf).Body, scheme.Codecs.UniversalDeserializer(), resource, kind)
		}
		list := w.read(path, runtime.ContentTypeJSON).Body
		_, items, _ := bytes.Cut(list, []byte(`"items":`))
		key := struct {
			schema.GroupVersionKind
			digest [sha256.Size]byte
		}{kind, sha256.Sum256(items)}
		objects, known := decodedLists.Get(key)
		if !known {
			objects = itemsOf(list, unstructured.UnstructuredJSONScheme, resource, kind)
			decodedLists.Add(key, objects)
		}
		return slices.Clone(objects.([]trace.Object))
	})
}

func itemsOf(body []byte, decoder runtime.Decoder, resource schema.GroupVersionResource, kind schema.GroupVersionKind) (objects []trace.Object) {
	// A refusal has no items.
	list, _ := runtime.Decode(decoder, body)
	items, _ := meta.ExtractList(list)
	for _, item := range items {
		item.GetObjectKind().SetGroupVersionKind(kind)
		objects = append(objects, trace.Object{Object: item.(client.Object), Resource: resource, Creator: trace.Server})
	}
	return objects
}
