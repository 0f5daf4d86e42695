// Package catalogue describes the reference operators as any author would
// describe their own. Nothing else in the simulator knows of them.
package catalogue

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/operator/defect"
	"github.com/settle/settle/operator/gitops"
	gitopsapi "github.com/settle/settle/operator/gitops/api/v1alpha1"
	"github.com/settle/settle/operator/jenkins"
	jenkinsapi "github.com/settle/settle/operator/jenkins/api/v1alpha2"
	"github.com/settle/settle/operator/rbg"
	rbgapi "github.com/settle/settle/operator/rbg/api/v1alpha1"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server"
)

// Operator is one reference operator.
type Operator struct {
	Name string
	// Kind is its custom resource's.
	Kind    string
	Summary string
	Defects []defect.Defect

	config          embed.FS
	addToScheme     func(*runtime.Scheme) error
	setup, previous func(manager.Manager, defect.Set) error
	describe        func(*suite.Suite)
	remarks         func(sim.State) []string
}

// NewServer is the New function of one of the servers.
type NewServer func(*envtest.Environment) server.Server

// Operators lists the reference operators.
func Operators() []Operator {
	return []Operator{{
		Name: "jenkins", Kind: "Jenkins", Summary: "runs a Jenkins master as a bare Pod, and restarts it when it differs from the spec",
		Defects: jenkins.Defects(), config: jenkins.Config, addToScheme: jenkinsapi.AddToScheme, setup: jenkins.Setup, previous: jenkins.SetupPrevious,
	}, {
		Name: "rbg", Kind: "RoleBasedGroup", Summary: "runs each role of a group as a StatefulSet or a Deployment",
		Defects: rbg.Defects(), config: rbg.Config, addToScheme: rbgapi.AddToScheme, setup: rbg.Setup, previous: rbg.SetupPrevious,
	}, {
		Name: "gitops", Kind: "Application", Summary: "keeps a cluster in step with the manifests of a source",
		Defects: gitops.Defects(), config: gitops.Config, addToScheme: gitopsapi.AddToScheme, setup: gitops.Setup,
		describe: describeGitOps, remarks: standIns,
	}}
}

// Named returns the reference operator that has this name.
func Named(name string) (Operator, error) {
	all := Operators()
	if i := slices.IndexFunc(all, func(o Operator) bool { return o.Name == name }); i >= 0 {
		return all[i], nil
	}
	var names []string
	for _, o := range all {
		names = append(names, o.Name)
	}
	return Operator{}, fmt.Errorf("unknown operator %q: choose from %s", name, strings.Join(names, ", "))
}

// CRDs returns the operator's definitions.
func (o Operator) CRDs() (crds []*apiextensionsv1.CustomResourceDefinition, _ error) {
	files, err := subject.ReadManifests(o.config, []string{"config/crd"})
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		for _, manifest := range file.Objects {
			crd := &apiextensionsv1.CustomResourceDefinition{}
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Object, crd); err != nil {
				return nil, fmt.Errorf("%s: %w", file.File, err)
			}
			crds = append(crds, crd)
		}
	}
	return crds, nil
}

// Suite describes the operator with the named defects on.
func (o Operator) Suite(newServer NewServer, defects ...string) (suite.Suite, error) {
	set, err := defect.Select(o.Defects, defects...)
	if err != nil {
		return suite.Suite{}, fmt.Errorf("%s: %w", o.Name, err)
	}
	crds, err := o.CRDs()
	if err != nil {
		return suite.Suite{}, err
	}
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, o.addToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return suite.Suite{}, err
	}
	s := suite.Suite{
		Server:   newServer(&envtest.Environment{CRDs: crds}),
		Operator: sim.Operator{Scheme: scheme, Setup: func(mgr manager.Manager) error { return o.setup(mgr, set) }},
		FS:       o.config, Samples: []string{"config/samples"},
	}
	if o.previous != nil {
		s.Previous = &sim.Operator{Scheme: scheme, Setup: func(mgr manager.Manager) error { return o.previous(mgr, set) }}
	}
	if o.describe != nil {
		o.describe(&s)
	}
	return s, nil
}

// Load is subject.Load for a suite of this operator's.
func (o Operator) Load(s suite.Suite) (*subject.Subject, error) {
	loaded, err := subject.Load(s)
	if err != nil {
		return nil, err
	}
	loaded.Name, loaded.Remarks = o.Name, o.remarks
	return loaded, nil
}
