package cli

import (
	"cmp"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/sim/server"
)

type crd = apiextensionsv1.CustomResourceDefinition

// newServer makes the chosen server, which is stopped when the command ends.
func (t *target) newServer(env *envtest.Environment) server.Server {
	return t.servers.Add(servers[t.server](env))
}

// load describes the binary, or else the named reference operator, with the
// chosen defects, CRDs and manifests. It starts nothing.
func (t *target) load(name string, newServer catalogue.NewServer) (*subject.Subject, error) {
	if t.binary.Active() {
		return t.binary.Load(newServer, t.crds, t.installs, nil)
	}
	o, err := catalogue.Named(name)
	if err != nil {
		return nil, err
	}
	more, err := readCRDs(t.crds)
	if err != nil {
		return nil, err
	}
	described, err := o.Suite(func(env *envtest.Environment) server.Server {
		env.CRDs = overlay(env.CRDs, more)
		return newServer(env)
	}, t.defectsOf(o)...)
	if err != nil {
		return nil, err
	}
	s, err := o.Load(described)
	if err != nil {
		return nil, err
	}
	installs, err := subject.ReadManifests(nil, t.installs)
	if err == nil {
		_, err = s.AddInstallation(installs)
	}
	return s, err
}

func readCRDs(paths []string) (crds []*crd, _ error) {
	for _, path := range paths {
		files, err := subject.ReadManifests(nil, []string{path})
		if err != nil {
			return nil, err
		}
		more, err := subject.CRDsIn(files)
		if len(more) == 0 {
			return nil, cmp.Or(err, fmt.Errorf("%s holds no CustomResourceDefinition", path))
		}
		crds = append(crds, more...)
	}
	return crds, nil
}

// overlay returns crds and more, with one of more in place of any of the same name.
func overlay(crds, more []*crd) []*crd {
	return append(slices.DeleteFunc(slices.Clone(crds), func(old *crd) bool {
		return slices.ContainsFunc(more, func(c *crd) bool { return c.Name == old.Name })
	}), more...)
}
