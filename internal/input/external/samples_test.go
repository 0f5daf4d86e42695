package external

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
)

func fruitCRD(kind string) *apiextensionsv1.CustomResourceDefinition {
	plural := strings.ToLower(kind) + "s"
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + ".example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: apiextensionsv1.NamespaceScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}}}},
		},
	}
}

// watchFruit gives each resource of a kind a ConfigMap. Some names bring out a fault.
func watchFruit(mgr ctrl.Manager, kind string) error {
	empty := func() *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": kind}}
	}
	c := mgr.GetClient()
	return ctrl.NewControllerManagedBy(mgr).For(empty()).Complete(reconcile.Func(func(ctx context.Context, r ctrl.Request) (ctrl.Result, error) {
		fruit := empty()
		if err := c.Get(ctx, r.NamespacedName, fruit); err != nil || r.Name == "ignored" {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		switch {
		case r.Name == "panics":
			panic("a bad apple")
		case r.Name == "loops":
			fruit.SetAnnotations(map[string]string{"seen": fruit.GetResourceVersion()})
			return ctrl.Result{}, c.Update(ctx, fruit)
		case r.Name == "lingers" && controllerutil.AddFinalizer(fruit, "example.com/never"):
			return ctrl.Result{}, c.Update(ctx, fruit)
		}
		child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: r.Name}}
		must(0, ctrl.SetControllerReference(fruit, child, scheme.Scheme))
		return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, child))
	}))
}

func TestDoctorsChoiceOfSamplesLeavesOutNoKindAndNoBug(t *testing.T) {
	t.Chdir(t.TempDir())
	kinds := []string{"Apple", "Date", "Fig", "Kiwi", "Lime", "Pear", "Plum"}
	env := &envtest.Environment{}
	for _, kind := range kinds {
		env.CRDs = append(env.CRDs, fruitCRD(kind))
	}
	server := embedded.New(env)
	t.Cleanup(func() { must(0, server.Close()) })
	operator := sim.Operator{Scheme: scheme.Scheme, Setup: func(mgr ctrl.Manager) error {
		for _, kind := range kinds {
			must(0, watchFruit(mgr, kind))
		}
		return nil
	}}
	// Each sample is a kind and a name.
	choose := func(samples ...string) (chosen []string, printed string) {
		var files []string
		for _, sample := range samples {
			kind, name, _ := strings.Cut(sample, "-")
			files = append(files, sample+".yaml")
			must(0, os.WriteFile(sample+".yaml", fmt.Appendf(nil, "{apiVersion: example.com/v1, kind: %s, metadata: {name: %s}}", kind, name), 0o600))
		}
		s := must(subject.Load(suite.Suite{Server: server, Operator: operator, Samples: files}))
		var out strings.Builder
		d := &doctor{Subject: new(*s), out: &out, told: map[string]bool{}, settings: &settings{foundSamples: true}}
		d.Starts = nil
		must(0, d.examineAll(t.Context(), s.Starts))
		for _, o := range d.obstacles {
			d.explain(o, true)
		}
		return d.settings.Samples, out.String()
	}

	chosen, _ := choose("Apple-a", "Apple-second", "Date-a", "Fig-a", "Kiwi-a", "Lime-a", "Pear-a", "Plum-a")
	if len(chosen) != len(kinds) || strings.Contains(fmt.Sprint(chosen), "second") {
		t.Errorf("of seven kinds it chose %v", chosen)
	}
	chosen, printed := choose("Apple-a", "Apple-loops", "Apple-panics", "Apple-lingers", "Apple-ignored")
	if diff := cmp.Diff([]string{"Apple-a.yaml", "Apple-loops.yaml", "Apple-panics.yaml", "Apple-lingers.yaml"}, chosen); diff != "" {
		t.Errorf("the samples (-want +got):\n%s\n%s", diff, printed)
	}
	wantText(t, printed, "skip  Apple-ignored.yaml", "note  Apple-loops.yaml", "That may be a bug")
}
