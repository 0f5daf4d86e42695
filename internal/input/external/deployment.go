package external

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// machineVariables describe a container's files, or decide what code a program
// loads. Manifests are not trusted with those.
var machineVariables = []string{"PATH", "HOME", "ENV", "BASH_ENV", "SHELLOPTS", "PS4", "IFS", "NODE_OPTIONS", "JAVA_TOOL_OPTIONS"}

func describesMachine(name string) bool {
	return slices.Contains(machineVariables, name) || slices.ContainsFunc([]string{"LD_", "DYLD_", "PYTHON", "BASH_FUNC_"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

// mainContainer passes over sidecars such as a metrics proxy.
func mainContainer(d *appsv1.Deployment) (main corev1.Container) {
	named := d.Spec.Template.Annotations["kubectl.kubernetes.io/default-container"]
	for _, c := range slices.Backward(d.Spec.Template.Spec.Containers) {
		if c.Name == named {
			return c
		}
		if main.Name == "" || !strings.Contains(c.Name, "proxy") {
			main = c
		}
	}
	return main
}

// environmentOf returns the variables that the kubelet would give the operator's container.
func environmentOf(d *appsv1.Deployment, installed []*unstructured.Unstructured) (env []string) {
	c, values := mainContainer(d), map[string]string{}
	data := func(kind, name string) map[string]string { return dataOf(installed, kind, d.Namespace, name) }
	for _, from := range c.EnvFrom {
		var source map[string]string
		if from.ConfigMapRef != nil {
			source = data("ConfigMap", from.ConfigMapRef.Name)
		} else if from.SecretRef != nil {
			source = data("Secret", from.SecretRef.Name)
		}
		for key, value := range source {
			values[from.Prefix+key] = value
		}
	}
	for _, v := range c.Env {
		value, known := v.Value, v.ValueFrom == nil
		switch from := v.ValueFrom; {
		case from == nil:
			value = expandVariables(value, values)
		case from.FieldRef != nil:
			value, known = podFields(d)[from.FieldRef.FieldPath]
		case from.ConfigMapKeyRef != nil:
			value, known = data("ConfigMap", from.ConfigMapKeyRef.Name)[from.ConfigMapKeyRef.Key]
		case from.SecretKeyRef != nil:
			value, known = data("Secret", from.SecretKeyRef.Name)[from.SecretKeyRef.Key]
		}
		if known {
			values[v.Name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !describesMachine(name) {
			env = append(env, name+"="+values[name])
		}
	}
	return env
}

// expandVariables replaces each $(NAME), as the kubelet does.
func expandVariables(text string, values map[string]string) string {
	var references []string
	for name, value := range values {
		references = append(references, "$("+name+")", value)
	}
	return strings.NewReplacer(append(references, "$$", "$")...).Replace(text)
}

func podFields(d *appsv1.Deployment) map[string]string {
	fields := map[string]string{
		"metadata.name": d.Name + "-0", "metadata.namespace": d.Namespace, "spec.nodeName": "node-1",
		"spec.serviceAccountName": cmp.Or(d.Spec.Template.Spec.ServiceAccountName, "default"),
		"status.podIP":            "127.0.0.1", "status.hostIP": "127.0.0.1",
	}
	for key, value := range d.Spec.Template.Labels {
		fields["metadata.labels['"+key+"']"] = value
	}
	for key, value := range d.Spec.Template.Annotations {
		fields["metadata.annotations['"+key+"']"] = value
	}
	return fields
}

func dataOf(installed []*unstructured.Unstructured, kind, namespace, name string) map[string]string {
	values := map[string]string{}
	for _, o := range installed {
		if o.GetKind() != kind || o.GetName() != name || cmp.Or(o.GetNamespace(), metav1.NamespaceDefault) != namespace {
			continue
		}
		// The server rejects what is malformed here.
		data, _, _ := unstructured.NestedStringMap(o.Object, "data")
		for key, value := range data {
			if values[key] = value; kind == "Secret" {
				decoded, _ := base64.StdEncoding.DecodeString(value)
				values[key] = string(decoded)
			}
		}
		plain, _, _ := unstructured.NestedStringMap(o.Object, "stringData")
		maps.Copy(values, plain)
	}
	return values
}
