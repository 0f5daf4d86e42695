// Manager runs a Deployment and a Service for each Beacon. It is written against
// controller-runtime 0.7 and knows nothing of settle, which runs it with --main.
package main

import (
	"flag"
	"log"
	"os"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	options := ctrl.Options{MetricsBindAddress: ":8080", HealthProbeBindAddress: ":8081", Port: 9443, LeaderElectionID: "beacon"}
	r := &reconciler{}
	flag.BoolVar(&options.LeaderElection, "leader-elect", false, "act only while leading")
	flag.StringVar(&options.CertDir, "cert-dir", "", "the `folder` of the webhook's certificate")
	flag.BoolVar(&r.verify, "verify", false, "ask each running Beacon who it is")
	flag.StringVar(&r.defect, "defect", "", "a `bug` to switch on: "+restartLoop+" or "+mapOrder)
	registryFile := flag.String("registry-file", "", "a `file` that names the registry of images")
	flag.Parse()
	ctrl.SetLogger(zap.New())

	registry, err := os.ReadFile(*registryFile)
	if err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), options)
	if err != nil {
		return err
	}
	r.Client, r.config, r.registry = mgr.GetClient(), mgr.GetConfig(), strings.TrimSpace(string(registry))
	mgr.GetWebhookServer().Register("/validate", &admission.Webhook{Handler: admission.HandlerFunc(validate)})
	if err := ctrl.NewControllerManagedBy(mgr).For(newBeacon()).Owns(&appsv1.Deployment{}).Owns(&corev1.Service{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: 2}).Complete(r); err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}
