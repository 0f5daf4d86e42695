package gitops

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func TestPredicates(t *testing.T) {
	predicates := map[string]func(*unstructured.Unstructured) bool{
		"Ready": Ready, "Held": Held, "Prunes": Prunes, "SelfHeals": SelfHeals, "Cascades": Cascades, "StandIn": StandIn,
	}
	for manifest, holding := range map[string][]string{
		`spec: {syncPolicy: {automated: {}}}`:                                                  nil,
		`spec: {syncPolicy: {automated: {prune: true}}}`:                                       {"Prunes"},
		`spec: {syncPolicy: {automated: {selfHeal: true}}, ignoreDifferences: [{kind: Pod}]}`:  {"SelfHeals", "Held"},
		`metadata: {finalizers: [resources-finalizer.argocd.argoproj.io/background]}`:          {"Cascades", "Held"},
		`status: {sync: {status: Synced}, health: {status: Healthy}}`:                          {"Ready", "Held"},
		`status: {sync: {status: Synced}, conditions: [{type: StandInWarning, message: any}]}`: {"StandIn", "Held"},
	} {
		app := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(manifest), &app.Object); err != nil {
			t.Fatal(err)
		}
		for name, holds := range predicates {
			if got := holds(app); got != slices.Contains(holding, name) {
				t.Errorf("%s(%s) = %t", name, manifest, got)
			}
		}
	}
}
