//go:build linux || darwin

package settle_test

import (
	"testing"

	"github.com/settle/settle/properties"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/server/embedded"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	webv1 "example.com/website/api/v1"
)

func TestWebsiteMain(t *testing.T) {
	properties.Check(t, properties.Suite{
		Server:   embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{"../../config/crd/bases"}}),
		Operator: sim.Operator{Main: &sim.Main{Dir: "../../cmd"}},
		Samples:  []string{"../../config/samples"},
	})
}

func TestWebsiteMainByHand(t *testing.T) {
	if err := webv1.AddToScheme(scheme.Scheme); err != nil {
		t.Fatal(err)
	}
	run := sim.Test(t, sim.Config{Server: api, Cluster: cluster.New(), Operator: sim.Operator{Main: &sim.Main{Dir: "../../cmd"}}})
	site := &webv1.Website{ObjectMeta: ctrl.ObjectMeta{Name: "shop", Namespace: "default"}, Spec: webv1.WebsiteSpec{Image: "shop:1"}}
	if err := run.Client().Create(t.Context(), site); err != nil {
		t.Fatal(err)
	}
	if err := run.Settle(); err != nil {
		t.Fatal(err)
	}
	if pods := sim.All[*corev1.Pod](run.State()); len(pods) != 1 {
		t.Errorf("got %d Pods, want one", len(pods))
	}
}
