// Package program is the main function that the reference operators share.
package program

import (
	"flag"
	"fmt"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/settle/settle/operator/defect"
)

// Operator is what differs between the programs.
type Operator struct {
	Name        string
	Defects     []defect.Defect
	AddToScheme func(*runtime.Scheme) error
	// Previous may be nil.
	Setup, Previous func(ctrl.Manager, defect.Set) error
}

// Main runs the operator against the cluster that KUBECONFIG names, until a signal comes.
func (o Operator) Main() {
	if err := o.run(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", o.Name, err)
		os.Exit(1)
	}
}

func (o Operator) run() error {
	var names []string
	flag.Func("defect", "`name` of a defect to switch on (repeatable)", func(name string) error {
		names = append(names, name)
		return nil
	})
	previous := new(bool)
	if o.Previous != nil {
		flag.BoolVar(previous, "previous", false, "behave as the previous build, for upgrade tests")
	}
	options := ctrl.Options{Scheme: runtime.NewScheme(), Metrics: metricsserver.Options{BindAddress: "0"}, LeaderElectionID: o.Name + "-operator"}
	flag.BoolVar(&options.LeaderElection, "leader-elect", false, "act only while holding a Lease")
	flag.StringVar(&options.LeaderElectionNamespace, "leader-election-namespace", "default", "the Lease's `namespace`")
	flag.Parse()
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil)))

	defects, err := defect.Select(o.Defects, names...)
	if err != nil {
		return err
	}
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, o.AddToScheme)
	if err := builder.AddToScheme(options.Scheme); err != nil {
		return err
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(config, options)
	if err != nil {
		return err
	}
	setup := o.Setup
	if *previous {
		setup = o.Previous
	}
	if err := setup(mgr, defects); err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}
