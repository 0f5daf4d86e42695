package settle_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2" //nolint:staticcheck // Ginkgo's own style
	. "github.com/onsi/gomega"    //nolint:staticcheck // Gomega's own style
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/server/embedded"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	webv1 "example.com/website/api/v1"
	"example.com/website/internal/controller"
)

func TestSpecs(t *testing.T) {
	RegisterFailHandler(Fail)
	Expect(webv1.AddToScheme(scheme.Scheme)).To(Succeed())
	RunSpecs(t, "Website")
}

var api = embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{"../../config/crd/bases"}})

var _ = It("rolls its Pods on a new image", func(ctx SpecContext) {
	run := sim.Test(GinkgoT(), sim.Config{
		Server:  api,
		Cluster: cluster.New(),
		Operator: sim.Operator{Setup: func(mgr ctrl.Manager) error {
			return (&controller.WebsiteReconciler{Client: mgr.GetClient()}).SetupWithManager(mgr)
		}},
	})
	site := &webv1.Website{ObjectMeta: ctrl.ObjectMeta{Name: "shop", Namespace: "default"}, Spec: webv1.WebsiteSpec{Image: "shop:1"}}
	Expect(run.Client().Create(ctx, site)).To(Succeed())
	Expect(run.Settle()).To(Succeed())

	site.Spec.Image = "shop:2"
	Expect(run.Client().Update(ctx, site)).To(Succeed())
	Expect(run.Settle()).To(Succeed())

	var pods corev1.PodList
	Expect(run.Client().List(ctx, &pods)).To(Succeed())
	Expect(pods.Items).To(HaveLen(1))
	Expect(pods.Items[0].Spec.Containers[0].Image).To(Equal("shop:2"))
})
