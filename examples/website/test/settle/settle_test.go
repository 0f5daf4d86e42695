package settle_test

import (
	"testing"

	"github.com/settle/settle/properties"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	webv1 "example.com/website/api/v1"
	"example.com/website/internal/controller"
)

func TestWebsite(t *testing.T) {
	if err := webv1.AddToScheme(scheme.Scheme); err != nil {
		t.Fatal(err)
	}
	properties.Check(t, properties.Suite{
		Server: embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{"../../config/crd/bases"}}),
		Operator: sim.Operator{Setup: func(mgr ctrl.Manager) error {
			return (&controller.WebsiteReconciler{Client: mgr.GetClient()}).SetupWithManager(mgr)
		}},
		Samples: []string{"../../config/samples"},
	})
}
