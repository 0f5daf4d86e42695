// The Store operator runs a replicated store, and elects its primary over TCP.
package main

import (
	"flag"
	"log"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
)

func main() {
	r := &reconciler{}
	flag.BoolVar(&r.hastyFailover, "hasty-failover", false, "switch on a bug: when a promotion fails, promote the next member")
	flag.Parse()
	ctrl.SetLogger(zap.New())
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	if err != nil {
		log.Fatal(err)
	}
	r.Client, r.live = mgr.GetClient(), mgr.GetAPIReader()
	err = ctrl.NewControllerManagedBy(mgr).For(newStore()).Owns(&appsv1.StatefulSet{}).Owns(&corev1.Service{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(storeOf)).Complete(r)
	if err == nil {
		err = mgr.Start(ctrl.SetupSignalHandler())
	}
	if err != nil {
		log.Fatal(err)
	}
}
