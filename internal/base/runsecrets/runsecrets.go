// Package runsecrets tells package secrets what the Secrets of a run have held.
package runsecrets

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/settle/settle/internal/base/secrets"
	"github.com/settle/settle/sim/trace"
)

// Learn does for a whole run, made by another process, what Stored and Sent do as one goes.
func Learn(run trace.Trace) {
	for _, e := range run {
		for _, c := range e.Changes {
			Stored(c)
		}
		Sent(e.Resource, e.Name, e.Body)
	}
}

// Stored notes the values of a Secret, and the name and API group of any new object.
func Stored(c trace.Change) {
	if c.Old == nil && c.Resource.Resource != "events" {
		// A placeholder in a well-known API group would tell its value anyway.
		secrets.LearnNames(append(strings.Split(c.Resource.Group, "."), c.GetName())...)
	}
	if c.Resource.Resource == "secrets" {
		learnSecret(c.GetName(), c.Object.Object)
	}
}

// Sent notes the values in a request for a Secret, which may have failed.
func Sent(resource, name string, body []byte) {
	if resource == "secrets" && len(body) > 0 {
		// A patch names no kind. One that is no object, such as a JSON patch, is passed over.
		kind := corev1.SchemeGroupVersion.WithKind("Secret")
		sent, _, _ := scheme.Codecs.UniversalDeserializer().Decode(body, &kind, nil)
		learnSecret(name, sent)
	}
}

func learnSecret(name string, o runtime.Object) {
	values := map[string]string{}
	switch secret := o.(type) {
	case *corev1.Secret:
		for key, value := range secret.Data {
			values[key] = string(value)
		}
		maps.Copy(values, secret.StringData)
	case *unstructured.Unstructured:
		data, _, _ := unstructured.NestedStringMap(secret.Object, "data") // the server has checked it
		for key, value := range data {
			decoded, _ := base64.StdEncoding.DecodeString(value)
			values[key] = string(decoded)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		secrets.LearnValue(name+"/"+key, values[key])
	}
}
