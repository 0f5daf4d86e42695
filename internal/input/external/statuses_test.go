package external

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
)

const permits = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: permits.other.example}, spec: {
  group: other.example, scope: Namespaced, names: {kind: Permit, plural: permits},
  versions: [{name: v1, served: true, storage: true, SUBRESOURCES schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

// askForPermits makes another project's resource for each Widget.
func askForPermits(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(newWidget()).Complete(reconcile.Func(func(ctx context.Context, r ctrl.Request) (ctrl.Result, error) {
		w := newWidget()
		if err := mgr.GetClient().Get(ctx, r.NamespacedName, w); err != nil {
			return ctrl.Result{}, err
		}
		permit := &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "other.example/v1", "kind": "Permit", "metadata": map[string]any{"name": r.Name, "namespace": r.Namespace}, "spec": w.Object["spec"],
		}}
		return ctrl.Result{}, mgr.GetClient().Apply(ctx, client.ApplyConfigurationFromUnstructured(permit), client.FieldOwner("widgets"))
	}))
}

func TestAnotherProjectsResourceGetsAStatus(t *testing.T) {
	const model = `
application:
  statuses:
    - {kind: Permit, name: other-*, status: {granted: nothing}}
    - {kind: Permit, statusExpression: '{"granted": self.spec.size}'}
`
	for _, subresources := range []string{"subresources: {status: {}},", ""} {
		crd := write(t, "permits.yaml", strings.Replace(permits, "SUBRESOURCES", subresources, 1))
		s := load(t, &Flags{Exec: "true"}, model, []string{"testdata/install.yaml", crd}, nil, nil)
		s.Operator.Command, s.Operator.Setup = nil, askForPermits
		var got []string
		for _, c := range must(play.Play(s, sizes("small", "large"), play.Options{})).Checkpoints {
			for _, o := range sim.All[*unstructured.Unstructured](c.State) {
				got = append(got, fmt.Sprint(o.GetKind(), " ", o.Object["status"]))
			}
		}
		wantText(t, strings.Join(got, ", "), "Widget <nil>, Permit map[granted:small], Widget <nil>, Permit map[granted:large]")
	}
	f := &Flags{Exec: "true", Settings: write(t, "settle.yaml", "version: 1\napplication: {statuses: [{kind: Permit}]}")}
	_, err := f.Load(embedded.New, []string{"testdata/install.yaml"}, nil, nil)
	wantText(t, fmt.Sprint(err), "application.statuses[0] needs a kind, and either")
}

func TestAnOperatorMayTellItsCRDWhomToTrust(t *testing.T) {
	install := write(t, "install.yaml", strings.Replace(string(must(os.ReadFile("testdata/install.yaml"))), "  versions:\n", secondVersion, 1))
	s := load(t, &Flags{Exec: "true"}, "", []string{install}, nil, nil)
	run := sim.Test(t, sim.Config{Server: s.Server, Operator: sim.Operator{Setup: func(ctrl.Manager) error { return nil }}})
	patch := func(spec string) (generation int64, namespace string) {
		crd := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "apiextensions.k8s.io/v1", "kind": crdKind}}
		crd.SetName("widgets.example.com")
		must(0, run.Client().Patch(t.Context(), crd, client.RawPatch("application/merge-patch+json", []byte(`{"spec": {`+spec+`}}`))))
		namespace, _, _ = unstructured.NestedString(crd.Object, "spec", "conversion", "webhook", "clientConfig", "service", "namespace")
		return crd.GetGeneration(), namespace
	}
	const address = `"conversion": {"webhook": {"clientConfig": {"service": {"namespace": "elsewhere"}}}}`
	wantText(t, fmt.Sprintln(patch(address)), "1 elsewhere")
	patch(`"conversion": {"webhook": {"clientConfig": {"caBundle": "bWluZQ=="}}}`)
	read := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "apiextensions.k8s.io/v1", "kind": crdKind}}
	must(0, run.Client().Get(t.Context(), client.ObjectKey{Name: "widgets.example.com"}, read))
	config, _, _ := unstructured.NestedMap(read.Object, "spec", "conversion", "webhook", "clientConfig")
	wantText(t, fmt.Sprint(config), "caBundle:bWluZQ==", "namespace:elsewhere")
	wantText(t, fmt.Sprintln(patch(address+`, "names": {"shortNames": ["wd"]}`)), "2 elsewhere")
}
