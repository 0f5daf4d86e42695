package sim

import (
	"net/http"
	"net/url"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/sim/internal/watches"
	"github.com/settle/settle/sim/server"
)

// asRead returns the object of a change that c made, as a GET shows it. The server fills in the
// defaults of a custom resource's storage version at each read. An update in that version has them already.
func (w *world) asRead(change server.Change, c *call) client.Object {
	_, custom := change.Object.(*unstructured.Unstructured)
	if !custom || change.Resource.Resource == "customresourcedefinitions" ||
		change.Type == watch.Modified && c != nil && c.resource() == change.Resource && c.Subresource != "scale" && !w.redefined {
		return change.Object
	}
	revision, _ := strconv.ParseInt(change.Object.GetResourceVersion(), 10, 64) // every server here numbers them
	if change.Type == watch.Deleted {
		revision--
	}
	read := w.readAt(change.Resource, change.Object, strconv.FormatInt(revision, 10))
	if read == nil {
		return change.Object
	}
	read.SetResourceVersion(change.Object.GetResourceVersion())
	return read
}

// convert has the server present o, which may be an earlier state, in another version. If the server cannot,
// as when the conversion webhook is down, o is only relabelled, which is enough to delete it from a cache.
func (w *world) convert(o client.Object, to schema.GroupVersionResource, kind schema.GroupVersionKind) client.Object {
	converted := w.readAt(to, o, o.GetResourceVersion())
	if converted == nil {
		content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(o) // it was decoded from storage
		converted = &unstructured.Unstructured{Object: map[string]any{"metadata": content["metadata"]}}
		converted.SetGroupVersionKind(kind)
	}
	return native.Typed(converted)
}

// readAt returns o as it was at a revision, or nil. Only a list can ask for an exact one.
func (w *world) readAt(resource schema.GroupVersionResource, o client.Object, revision string) *unstructured.Unstructured {
	query := exactly(url.Values{"fieldSelector": {fields.OneTermEqualSelector("metadata.name", o.GetName()).String()}}, revision)
	answer, list := w.read(collectionPath(resource, o.GetNamespace())+"?"+query, runtime.ContentTypeJSON), &unstructured.UnstructuredList{}
	if answer.Code != http.StatusOK || list.UnmarshalJSON(answer.Body) != nil || len(list.Items) != 1 {
		return nil
	}
	return &list.Items[0]
}

func exactly(query url.Values, revision string) string {
	query.Set("resourceVersion", revision)
	query.Set("resourceVersionMatch", string(metav1.ResourceVersionMatchExact))
	return query.Encode()
}

// rewind makes a list that accepts any revision show the past, during a stale restart. The watch that follows catches up.
func (w *world) rewind(c *call) {
	behind, _ := w.faults.staleness(c.Resource)
	if behind == 0 || c.Verb != "list" || c.query.Get("resourceVersion") != "0" {
		return
	}
	if revision, missed := w.watches.Before(watches.Stored(c.resource().GroupResource()), behind); missed {
		c.query.Del("limit") // as the server's cache ignores it
		c.URI = c.Path + "?" + exactly(c.query, strconv.FormatInt(revision, 10))
	}
}
