package sim

import (
	"bytes"
	"encoding/json"
	"net/http"
	"reflect"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/sim/server"
)

// acknowledgeAuthority answers a write that only tells a CRD where its conversion webhook is, and whom to trust there, without storing it.
// Many operators make one at each start. The servers use neither, and storing a large CRD takes longer than the rest of a run.
func (w *world) acknowledgeAuthority(c *call) (_ server.Response, done bool) {
	isPatch := c.Verb == "patch" && c.Header.Get("Content-Type") == string(types.MergePatchType)
	if c.Resource != "customresourcedefinitions" || c.Subresource != "" || !isPatch && c.Verb != "update" || !bytes.Contains(c.Body, []byte("clientConfig")) {
		return server.Response{}, false
	}
	// Authorization comes before the body is read.
	empty := c.Request
	if empty.Body = []byte("?"); w.send(empty).Code == http.StatusForbidden {
		return server.Response{}, false
	}
	answer := w.send(server.Request{Method: http.MethodGet, URI: c.Path, Header: http.Header{"Accept": {runtime.ContentTypeJSON}}})
	stored := answer.Body
	if answer.Body = c.Body; isPatch {
		answer.Body, _ = jsonpatch.MergePatch(stored, c.Body) // the server reports a bad one
	}
	rest := func(data []byte) (crd map[string]any) {
		if json.Unmarshal(data, &crd) == nil {
			unstructured.RemoveNestedField(crd, "spec", "conversion", "webhook", "clientConfig")
			unstructured.RemoveNestedField(crd, "metadata", "managedFields")
		}
		return crd
	}
	return answer, answer.Code == http.StatusOK && reflect.DeepEqual(rest(stored), rest(answer.Body))
}
