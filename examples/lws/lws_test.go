// Package lws tests LeaderWorkerSet, an operator that nobody here wrote, as an
// ordinary dependency: its own controllers and webhooks run in the simulation.
package lws

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	lwsv1 "sigs.k8s.io/lws/api/leaderworkerset/v1"
	"sigs.k8s.io/lws/pkg/controllers"
	"sigs.k8s.io/lws/pkg/webhooks"

	"github.com/settle/settle/properties"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
)

// TestLeaderWorkerSet searches past the bugs that testdata/known holds.
func TestLeaderWorkerSet(t *testing.T) { properties.Check(t, pastKnownBugs(describe(t))) }

func TestKnownCases(t *testing.T) { properties.Replay(t, describe(t), "testdata/known") }

func pastKnownBugs(s properties.Suite) properties.Suite {
	s.Cases = 10
	s.Pin = []string{"metadata.name"}
	s.Exclude = []string{"spec.leaderWorkerTemplate.volumeClaimTemplates"}
	s.CreateOnly = []string{"spec.networkConfig"}
	s.Excuse = map[suite.Property][]string{suite.Fresh: {"StatefulSet:metadata"}, suite.Heals: {"Service:spec"}, suite.Independent: {"StatefulSet"}}
	return s
}

func describe(t *testing.T) properties.Suite {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/lws").Output()
	if err != nil {
		t.Fatalf("finding the module's manifests: %v", err)
	}
	config := filepath.Join(strings.TrimSpace(string(module)), "config")
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), lwsv1.AddToScheme(scheme)); err != nil {
		t.Fatal(err)
	}
	return properties.Suite{
		Server: embedded.New(&envtest.Environment{
			CRDDirectoryPaths:     []string{filepath.Join(config, "crd/bases/leaderworkerset.x-k8s.io_leaderworkersets.yaml")},
			WebhookInstallOptions: envtest.WebhookInstallOptions{Paths: []string{filepath.Join(config, "webhook/manifests.yaml")}},
		}),
		Operator: sim.Operator{Scheme: scheme, Setup: setup},
		Samples:  []string{"testdata/sample.yaml"},
	}
}

func setup(mgr ctrl.Manager) error {
	events := mgr.GetEventRecorder("leaderworkerset")
	return errors.Join(
		controllers.SetupIndexes(mgr.GetFieldIndexer()),
		controllers.NewLeaderWorkerSetReconciler(mgr.GetClient(), mgr.GetScheme(), events).SetupWithManager(mgr),
		controllers.NewPodReconciler(mgr.GetClient(), mgr.GetScheme(), events, nil).SetupWithManager(mgr),
		webhooks.SetupLeaderWorkerSetWebhook(mgr),
		webhooks.NewPodWebhook(nil).Setup(mgr),
	)
}
