package generate

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/settle/settle/internal/base/fieldpath"
)

func decodeAll[T any](t testing.TB, text string) (all []*T) {
	t.Helper()
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096)
	for {
		var v *T
		if err := decoder.Decode(&v); errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		if v != nil {
			all = append(all, v)
		}
	}
}

func objectsIn(t testing.TB, text string) []*unstructured.Unstructured {
	t.Helper()
	return decodeAll[unstructured.Unstructured](t, text)
}

// widgets configures a Widget CRD with this schema for its spec, and a sample with this spec.
func widgets(t testing.TB, schema, spec string) Config {
	t.Helper()
	crd := fmt.Sprintf(`
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget}
  versions: [{name: v1, schema: {openAPIV3Schema: {type: object, properties: {spec: %s}}}}]`, schema)
	return Config{
		CRDs:    decodeAll[apiextensionsv1.CustomResourceDefinition](t, crd),
		Samples: [][]*unstructured.Unstructured{objectsIn(t, widget("demo", spec))},
	}
}

func widget(name, spec string) string {
	return fmt.Sprintf("apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: %s}\nspec: %s\n", name, spec)
}

func mustNew(t testing.TB, config Config) *Generator {
	t.Helper()
	g, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func patterns(texts ...string) (paths []fieldpath.Path) {
	for _, text := range texts {
		paths = append(paths, fieldpath.MustParse(text))
	}
	return paths
}

func get(o object, path string) any { return valueAt(o, fieldpath.MustParse(path)) }

// transition is an edit together with the state that it starts from.
type transition struct {
	Edit
	old, now object
}

func transitions(c Case) (all []transition) {
	state := map[string]object{}
	for _, o := range c.Objects {
		state[o.GetKind()+"/"+o.GetName()] = o.Object
	}
	for _, e := range c.Edits {
		id := e.Object.GetKind() + "/" + e.Object.GetName()
		all = append(all, transition{e, state[id], e.Object.Object})
		state[id] = e.Object.Object
	}
	return all
}

// campaign draws the first cases of a campaign.
func campaign(g *Generator, cases int) (all []Case) {
	for i := range cases {
		all = append(all, g.Case(i).Example(i))
	}
	return all
}

func allTransitions(cases []Case) (all []transition) {
	for _, c := range cases {
		all = append(all, transitions(c)...)
	}
	return all
}
