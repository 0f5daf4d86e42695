// Package cluster is what lives in a cluster besides the API server and the
// operator: Kubernetes' own workload controllers and garbage collector, models
// of the kubelet, of volumes and of namespace deletion, and profiles, which
// stand for the ways in which real clusters differ.
package cluster

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster/internal/builtin"
	"github.com/settle/settle/sim/cluster/internal/model"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// New returns a cluster with the given profiles.
func New(profiles ...Profile) sim.Cluster { return cluster(profiles) }

type cluster []Profile

func (c cluster) Configure(setup *server.Setup) error {
	for _, p := range c {
		setup.AdmissionPlugins = append(setup.AdmissionPlugins, p.plugins...)
		for _, o := range p.Objects {
			setup.Objects = append(setup.Objects, o.DeepCopy())
		}
	}
	return c.installMutators(setup)
}

func (c cluster) Join(h *guest.World) guest.Guest {
	g := &joined{controllers: builtin.New(h), kubelet: model.NewKubelet(h), roles: model.NewRoles(h)}
	var namespaced []func(namespace string) *unstructured.Unstructured
	g.observers = []observer{g.controllers, g.kubelet, g.roles, model.NewVolumes(h), model.NewNamespaces(h)}
	for _, p := range c {
		if p.actor != nil {
			g.observers = append(g.observers, p.actor(h))
		}
		if p.inEachNamespace != nil {
			namespaced = append(namespaced, p.inEachNamespace)
		}
	}
	g.fixtures = model.NewFixtures(h, namespaced)
	g.observers = append(g.observers, g.fixtures)
	return g
}

type observer interface{ Observe(trace.Change) }

type joined struct {
	controllers *builtin.Controllers
	kubelet     *model.Kubelet
	roles       *model.Roles
	fixtures    *model.Fixtures
	observers   []observer
}

func (g *joined) Observe(c trace.Change) {
	for _, o := range g.observers {
		o.Observe(c)
	}
}

func (g *joined) Prepare(resource string) {
	g.roles.Prepare()
	g.fixtures.Prepare(resource)
	g.controllers.Prepare(resource)
}

func (g *joined) Probe(r guest.Readiness) { g.kubelet.Readiness = r }

func (g *joined) Inject(f fault.Fault) { g.kubelet.Inject(f) }
