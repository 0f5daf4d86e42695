package sim

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/trace"
)

// notRemade are children that hold data or history, or whose work is done once.
var notRemade = []string{"events", "leases", "controllerrevisions", "persistentvolumeclaims", "persistentvolumes", "namespaces", "jobs"}

var workloads = []string{"statefulsets", "deployments", "daemonsets", "pods"}

type jsonPatch []struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// tamper has another writer edit or delete one object. With no match it does nothing.
func (w *world) tamper(f fault.Fault) {
	targets := slices.DeleteFunc(w.store.All(), func(o trace.Object) bool {
		resource := o.Resource.Resource
		switch {
		case !matches(f.Resource, resource) || !matches(f.Name, o.GetName()) || o.GetDeletionTimestamp() != nil || w.furniture[o.GetUID()]:
			return true
		case f.Kind == fault.Drift && drift(o) == nil, f.Kind == fault.Annotate && f.Resource == "" && !slices.Contains(workloads, resource):
			return true
		}
		return o.Creator != trace.Operator || f.Resource == "" && slices.Contains(notRemade, resource)
	})
	if len(targets) == 0 {
		return
	}
	target := targets[f.Skip%len(targets)]
	f.Resource, f.Name = target.Resource.Resource, target.GetName()
	w.recordFault(f)
	switch f.Kind {
	case fault.Drift:
		w.patch(target, drift(target))
	case fault.Annotate:
		annotations := map[string]string{"team.example/note": "left by another writer"}
		maps.Copy(annotations, target.GetAnnotations())
		w.patch(target, jsonPatch{{"add", "/metadata/annotations", annotations}})
	default:
		w.remove(target)
	}
}

// drift changes a value that whoever made o must have chosen, or is nil for other kinds.
func drift(o trace.Object) jsonPatch {
	const image, templateImage = "drifted:1", "/spec/template/spec/containers/0/image"
	switch o := o.Object.(type) {
	case *appsv1.StatefulSet, *appsv1.Deployment, *appsv1.DaemonSet:
		return jsonPatch{{"replace", templateImage, image}}
	case *corev1.Pod:
		return jsonPatch{{"replace", "/spec/containers/0/image", image}}
	case *corev1.Service:
		if len(o.Spec.Selector) > 0 {
			return jsonPatch{{"replace", "/spec/selector/" + firstKey(o.Spec.Selector), "drifted"}}
		}
	case *corev1.ConfigMap:
		if len(o.Data) > 0 && (o.Immutable == nil || !*o.Immutable) {
			return jsonPatch{{"replace", "/data/" + firstKey(o.Data), "drifted"}}
		}
	}
	return nil
}

func firstKey(m map[string]string) string {
	return strings.NewReplacer("~", "~0", "/", "~1").Replace(slices.Min(slices.Collect(maps.Keys(m))))
}

func (w *world) patch(o trace.Object, patch jsonPatch) {
	body, _ := json.Marshal(patch) // strings always encode
	w.intrude(http.MethodPatch, objectPath(o.Resource, o), string(types.JSONPatchType), body)
}

func (w *world) remove(o trace.Object) {
	w.intrude(http.MethodDelete, objectPath(o.Resource, o), "", nil)
}

// intrude makes a request as another writer, and returns the status of the answer.
func (w *world) intrude(method, uri, contentType string, body []byte) int {
	r := httptest.NewRequest(method, uri, bytes.NewReader(body))
	r.Header.Set("Content-Type", contentType)
	c, err := newCall(r, trace.Intruder)
	if err != nil {
		return http.StatusBadRequest
	}
	answer, _ := w.serve(c)
	return answer.Code
}
