package external

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/sim"
)

// secondVersion calls a Widget's size its bulk.
const secondVersion = `  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: webhooks, namespace: widget-system, path: /convert}}}
  versions:
    - name: v2
      served: true
      storage: false
      schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {bulk: {type: string}}}}}}
`

func convertWidgets(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	keys, to := map[string]string{"example.com/v1": "size", "example.com/v2": "bulk"}, review.Request.DesiredAPIVersion
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, raw := range review.Request.Objects {
		widget := newWidget()
		_ = widget.UnmarshalJSON(raw.Raw) // the server has encoded it
		if spec, ok := widget.Object["spec"].(map[string]any); ok {
			widget.Object["spec"] = map[string]any{keys[to]: spec[keys[widget.GetAPIVersion()]]}
		}
		widget.SetAPIVersion(to)
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Object: widget})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review)
}

func TestABinaryConvertsBetweenVersions(t *testing.T) {
	install := write(t, "install.yaml", strings.Replace(string(must(os.ReadFile("testdata/install.yaml"))), "  versions:\n", secondVersion, 1))
	s, scenario := load(t, widgetFlags("plain"), quickly, nil, []string{install}, nil), sizes("small")
	scenario.Steps[0].Apply.SetAPIVersion("example.com/v2")
	scenario.Steps[0].Apply.Object["spec"] = map[string]any{"bulk": "large"}
	run := must(play.Play(s, scenario, play.Options{Exact: true}))
	if facts := sim.All[*corev1.ConfigMap](run.Last().State); facts[len(facts)-1].Data["size"] != "large" {
		t.Errorf("the operator, which reads v1, wrote %v; rejected: %v", facts, run.Rejected)
	}
}
