package sim

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	kjson "sigs.k8s.io/json"

	"github.com/settle/settle/sim/server"
)

// sendOrAcknowledge is send, but for the patches that acknowledgeAuthority takes. Whoever reads that CRD again sees them.
func (w *world) sendOrAcknowledge(c *call) server.Response {
	if answer, done := w.acknowledgeAuthority(c); done {
		return answer
	}
	answer := w.send(c.Request)
	if patch := w.authorities[c.Path]; patch != nil && answer.Code == http.StatusOK {
		if c.Method == http.MethodGet || c.Method == http.MethodPatch && !bytes.Contains(c.Body, []byte("clientConfig")) {
			answer.Body = withAuthority(answer.Body, patch)
		} else {
			delete(w.authorities, c.Path)
		}
	}
	return answer
}

// withAuthority patches the clientConfig of a CRD in JSON, and does not parse the rest.
func withAuthority(crd, patch []byte) []byte {
	key := []byte(`"webhook":{"clientConfig":`)
	at := bytes.LastIndex(crd, key)
	var stored json.RawMessage
	if at < 0 || json.NewDecoder(bytes.NewReader(crd[at+len(key):])).Decode(&stored) != nil {
		return crd
	}
	patched, err := jsonpatch.MergePatch(stored, patch)
	if err != nil {
		return crd
	}
	return slices.Concat(crd[:at], key, patched, crd[at+len(key)+len(stored):])
}

// acknowledgeAuthority answers a merge patch that only tells a CRD where its conversion webhook is, and whom to trust there, without storing it.
// Many operators send one at each start. The servers use neither, and storing a large CRD takes longer than the rest of a run.
// The answer is the CRD's metadata with the patch.
func (w *world) acknowledgeAuthority(c *call) (_ server.Response, done bool) {
	if c.Resource != "customresourcedefinitions" || c.Subresource != "" || c.Header.Get("Content-Type") != string(types.MergePatchType) {
		return server.Response{}, false
	}
	var patch struct {
		Spec struct {
			Conversion struct {
				Webhook struct {
					ClientConfig json.RawMessage `json:"clientConfig"`
				} `json:"webhook"`
			} `json:"conversion"`
		} `json:"spec"`
	}
	if strict, err := kjson.UnmarshalStrict(c.Body, &patch); err != nil || len(strict) > 0 || c.query.Has("dryRun") {
		return server.Response{}, false
	}
	// Authorization comes before the body is read.
	unreadable := c.Request
	if unreadable.Header = (http.Header{"Content-Type": {"text/plain"}}); w.send(unreadable).Code == http.StatusForbidden {
		return server.Response{}, false
	}
	answer := w.send(server.Request{Method: http.MethodGet, URI: c.Path, Header: http.Header{"Accept": {"application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"}}})
	var crd metav1.PartialObjectMetadata
	if answer.Code != http.StatusOK || json.Unmarshal(answer.Body, &crd) != nil {
		return server.Response{}, false
	}
	crd.APIVersion, crd.Kind, crd.ManagedFields = c.APIGroup+"/"+c.APIVersion, "CustomResourceDefinition", nil
	metadata, _ := json.Marshal(crd) // it was just decoded
	body, err := jsonpatch.MergePatch(metadata, c.Body)
	if config := patch.Spec.Conversion.Webhook.ClientConfig; err == nil && config != nil {
		if earlier := w.authorities[c.Path]; earlier != nil {
			config, err = jsonpatch.MergeMergePatches(earlier, config)
		}
		w.authorities[c.Path] = config
	}
	return server.Response{Code: http.StatusOK, Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Body: body}, err == nil
}
