package standin

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/scenarios"
)

func TestFor(t *testing.T) {
	for spec, want := range map[string][]string{
		"{volumes: [{configMap: {name: a, items: [{key: k}]}}, {secret: {secretName: b}}, {persistentVolumeClaim: {claimName: c}}]}": {
			"ConfigMap shop/a map[k:made-up-by-settle]", "Secret shop/b <nil>", "PersistentVolumeClaim shop/c <nil>",
		},
		"{a: {configMapKeyRef: {name: a, key: one}}, b: {configMapKeyRef: {name: a, key: two}}}": {
			"ConfigMap shop/a map[one:made-up-by-settle two:made-up-by-settle]",
		},
		"{existingSecret: a, tlsSecretName: b, to: {kind: Secret, name: c, namespace: far}}": {
			"Secret shop/a <nil>", "Secret shop/b <nil>", "Secret far/c <nil>", "Namespace /far <nil>",
		},
		"{targetNamespace: a, watchNamespaces: [b]}":                                                {"Namespace /a <nil>", "Namespace /b <nil>"},
		"{a: {secret: {secretName: a, optional: true}}, b: {secretRef: {name: b, optional: true}}}": nil,
		"{clientSecret: hunter2, secret: hunter2}":                                                  nil,
		"{secretName: 'Not a name', namespace: a.b, priorityClassName: system-node-critical}":       nil,
		"{secretRef: {kind: Vault, name: a}}":                                                       nil,
	} {
		objects, err := scenarios.Manifests("test", []byte("{apiVersion: a/v1, kind: A, metadata: {name: a, namespace: shop}, spec: "+spec+"}"))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, o := range For(objects) {
			got = append(got, fmt.Sprintf("%s %s/%s %v", o.GetKind(), o.GetNamespace(), o.GetName(), o.Object["data"]))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", spec, diff)
		}
	}
}
