package external

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/input/subject"
)

func layOut(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		must(0, os.MkdirAll(filepath.Dir(name), 0o700))
		must(0, os.WriteFile(name, []byte(text), 0o600))
	}
}

func TestAProjectOfAnyLayoutIsFound(t *testing.T) {
	var crds, rest []string
	for document := range strings.SplitSeq(string(must(os.ReadFile("testdata/install.yaml"))), "\n---\n") {
		if strings.Contains(document, "kind: "+crdKind) {
			crds = append(crds, document)
		} else {
			rest = append(rest, document)
		}
	}
	const widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: one}\n"
	const shop = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: shop}\n"
	layOut(t, map[string]string{
		"go.mod": "module widgets\n", "cmd/widget-operator/main.go": "package main\n", "cmd/reloader/main.go": "package main\n",
		"manifests/definitions/widgets.yaml": strings.Join(crds, "\n---\n"), "manifests/operator/all.yaml": strings.Join(rest, "\n---\n"),
		"chart/templates/widgets.yaml": strings.Join(crds, "\n---\n"), "test/one.yaml": widget, "test/two.yaml": widget, "test/three.yaml": widget,
		"guides/one.yaml": widget, "guides/more/two.yaml": widget, "guides/shop.yaml": shop, "site/one.yaml": widget,
		"kustomization.yaml": "resources: [missing.yaml]\n",
	})
	f := &Flags{}
	must(0, f.UseProject())
	s := must(f.settings(nil, nil, nil))
	want := [][]string{{"./cmd/widget-operator"}, {"manifests/definitions"}, {"manifests/operator"}, {"guides"}}
	if diff := cmp.Diff(want, [][]string{{s.Main}, s.CRDs, s.Install, s.Samples}); diff != "" {
		t.Error(diff)
	}
}

func TestASampleBringsTheResourcesThatItRefersTo(t *testing.T) {
	install := string(must(os.ReadFile("testdata/install.yaml")))
	resource := func(kind, name, spec string) string {
		return "{apiVersion: example.com/v1, kind: " + kind + ", metadata: {name: " + name + "}, spec: " + spec + "}\n"
	}
	layOut(t, map[string]string{
		"widgets.yaml": install, "molds.yaml": strings.NewReplacer("Widget", "Mold", "widget", "mold").Replace(install),
		"samples/a.yaml": resource("Widget", "a", "{moldRef: {name: round}}"), "samples/b.yaml": resource("Widget", "b", "{size: round}"),
		"samples/round.yaml": resource("Mold", "round", "{}"),
	})
	s := load(t, &Flags{Exec: "true"}, "", []string{"widgets.yaml", "molds.yaml"}, nil, []string{"samples"})
	describe := func(sample subject.Sample) (names []string) {
		for _, o := range sample.Objects {
			names = append(names, o.GetName())
		}
		return append(names, sample.With...)
	}
	want := [][]string{{"round", "a", "samples/round.yaml"}, {"b"}}
	if diff := cmp.Diff(want, [][]string{describe(s.Starts[0]), describe(s.Starts[1])}); diff != "" {
		t.Error(diff)
	}
}

func TestACRDThatTheKustomizationLacksIsAddedUnlessNoServerTakesIt(t *testing.T) {
	const definition = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s.example.com}}"
	newest, stale := write(t, "newest.yaml", fmt.Sprintf(definition, "parts")), write(t, "stale.yaml", fmt.Sprintf(definition, "Parts"))
	if got := missingCRDs(nil, []string{newest, stale}); !slices.Equal(got, []string{newest}) {
		t.Errorf("added %v", got)
	}
}

func TestTheOperatorsDeploymentIsKnownByItsNameWhenItHasNoRole(t *testing.T) {
	const deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}}"
	parts := write(t, "parts.yaml", fmt.Sprintf(deployment+"\n---\n"+deployment, "widgets-controller-manager", "database"))
	var run []string
	for _, o := range load(t, &Flags{Exec: "true"}, "", []string{"testdata/install.yaml"}, []string{parts}, nil).Installed {
		run = append(run, o.GetName())
	}
	if !slices.Equal(run, []string{"database"}) {
		t.Errorf("installed %v", run)
	}
}
