// Package standin makes stand-ins for the built-in objects that a resource names. It knows
// no operator: it goes by the field names that Kubernetes uses and that operators copy.
package standin

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle/settle/internal/base/fieldpath"
)

// value is what a stand-in holds under each key that is asked of it.
const value = "made-up-by-settle"

type kind struct {
	apiVersion, name string
	namespaced       bool
	// key matches the field that holds a name, or a map with a name.
	key *regexp.Regexp
	// fields are those that the server requires.
	fields map[string]any
}

func named(word string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:` + word + `)(?:Names?|Refs?|KeyRef|KeySelector|s)?$`)
}

var kinds = []kind{
	{"v1", "Namespace", false, named("namespace"), nil},
	{"v1", "ConfigMap", true, named("configMap"), nil},
	{"v1", "Secret", true, named("secret"), nil},
	{"v1", "ServiceAccount", true, named("serviceAccount"), nil},
	{"v1", "PersistentVolumeClaim", true, named("(?:volume|existing)Claim|pvc|^claimName"), map[string]any{
		"spec": map[string]any{"accessModes": []any{"ReadWriteOnce"}, "resources": map[string]any{"requests": map[string]any{"storage": "1Gi"}}},
	}},
	{"scheduling.k8s.io/v1", "PriorityClass", false, named("priorityClass"), map[string]any{"value": int64(0)}},
	{"node.k8s.io/v1", "RuntimeClass", false, named("runtimeClass"), map[string]any{"handler": "stand-in"}},
}

// plainName matches the fields whose text is surely a name. Under "secret" or "clientSecret" it may be the secret itself.
var plainName = regexp.MustCompile(`(?i)(?:Names?|Refs?|existing\w+|namespaces?|configMaps?|serviceAccount)$`)

// For returns a stand-in for each object that the given ones name, whether or not it exists. Optional references are left out.
func For(objects []*unstructured.Unstructured) (standIns []*unstructured.Unstructured) {
	known := map[[3]string]*unstructured.Unstructured{}
	for _, o := range objects {
		fieldpath.Walk(o.Object, func(path fieldpath.Path, field any) {
			k, ref, isRef := referenceAt(o, path, field)
			if !isRef {
				return
			}
			text := func(key string) string { s, _ := ref[key].(string); return s }
			name, namespace := cmp.Or(text("name"), text("secretName"), text("claimName")), ""
			if k.namespaced {
				namespace = cmp.Or(text("namespace"), o.GetNamespace(), metav1.NamespaceDefault)
			}
			if !isCreatable(k, namespace, name) {
				return
			}
			id := [3]string{k.name, namespace, name}
			if known[id] == nil {
				known[id] = k.new(namespace, name)
				standIns = append(standIns, known[id])
			}
			addKeys(known[id], ref)
		})
	}
	return standIns
}

// referenceAt returns the reference that field is, as a map with a name.
func referenceAt(o *unstructured.Unstructured, path fieldpath.Path, field any) (k kind, ref map[string]any, isRef bool) {
	if path[len(path)-1].InList {
		path = path[:len(path)-1]
	}
	key := path[len(path)-1].Key
	if slices.ContainsFunc(path, func(s fieldpath.Step) bool { return s.Key == "metadata" || s.Key == "status" || s.Key == "data" }) {
		return k, nil, false
	}
	ref, _ = field.(map[string]any)
	holder, _ := path[:len(path)-1].Get(o.Object)
	if siblings, _ := holder.(map[string]any); ref == nil && plainName.MatchString(key) {
		ref = map[string]any{"name": field, "optional": siblings["optional"]}
	}
	i := slices.IndexFunc(kinds, func(k kind) bool { return ref["kind"] == k.name || ref["kind"] == nil && k.key.MatchString(key) })
	if i < 0 || ref["optional"] == true {
		return k, nil, false
	}
	return kinds[i], ref, true
}

func isCreatable(k kind, namespace, name string) bool {
	if k.name == "Namespace" {
		namespace = name
	}
	// Kubernetes keeps these names for objects of its own.
	reserved := name == "kube-root-ca.crt" || k.name == "PriorityClass" && strings.HasPrefix(name, "system-")
	return !reserved && len(validation.IsDNS1123Subdomain(name)) == 0 && (namespace == "" || len(validation.IsDNS1123Label(namespace)) == 0)
}

func (k kind) new(namespace, name string) *unstructured.Unstructured {
	o := (&unstructured.Unstructured{Object: k.fields}).DeepCopy()
	o.SetAPIVersion(k.apiVersion)
	o.SetKind(k.name)
	o.SetNamespace(namespace)
	o.SetName(name)
	return o
}

// addKeys gives a ConfigMap or a Secret the keys that ref selects.
func addKeys(o *unstructured.Unstructured, ref map[string]any) {
	text, hasData := map[string]string{"ConfigMap": value, "Secret": base64.StdEncoding.EncodeToString([]byte(value))}[o.GetKind()]
	fieldpath.Walk(ref, func(path fieldpath.Path, field any) {
		if key, _ := field.(string); hasData && path[len(path)-1].Key == "key" && len(validation.IsConfigMapKey(key)) == 0 {
			_ = unstructured.SetNestedField(o.Object, text, "data", key) // data is a map or absent
		}
	})
}

// Describe names a stand-in for a note.
func Describe(o *unstructured.Unstructured) string {
	switch kind := o.GetKind(); {
	case o.Object["data"] != nil:
		return fmt.Sprintf("a %s %s with made-up values", kind, o.GetName())
	case kind == "ConfigMap" || kind == "Secret":
		return fmt.Sprintf("an empty %s %s", kind, o.GetName())
	}
	return fmt.Sprintf("a %s %s", o.GetKind(), o.GetName())
}
