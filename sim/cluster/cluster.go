// Package cluster is what lives in a cluster besides the API server and the
// operator: Kubernetes' own workload controllers and garbage collector, models
// of the scheduler, the kubelet, of volumes and of namespace deletion, and profiles, which
// stand for the ways in which real clusters differ.
package cluster

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster/internal/builtin"
	"github.com/settle/settle/sim/cluster/internal/model"
	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// New returns a cluster with the given profiles.
func New(profiles ...Profile) sim.Cluster { return cluster(profiles) }

type cluster []Profile

func (c cluster) Configure(setup *server.Setup) error {
	setup.Objects = append(setup.Objects, model.Nodes(setup.Now)...)
	for _, p := range c {
		setup.AdmissionPlugins = append(setup.AdmissionPlugins, p.plugins...)
		for _, o := range p.Objects {
			setup.Objects = append(setup.Objects, o.DeepCopy())
		}
	}
	return c.installMutators(setup)
}

func (c cluster) Join(h *guest.World) guest.Guest {
	furniture := model.Furniture{RootCA: builtin.RootCA()}
	var addOns []observer
	for _, p := range c {
		if p.actor != nil {
			addOns = append(addOns, p.actor(h))
		}
		if p.inEachNamespace != nil {
			furniture.InEachNamespace = append(furniture.InEachNamespace, p.inEachNamespace)
		}
		if p.bindsLate {
			furniture.BindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer)
		}
	}
	g := &joined{Kubelet: model.NewKubelet(h)}
	g.observers = append([]observer{
		model.NewRoles(h), model.NewFixtures(h, furniture), builtin.New(h), model.NewScheduler(h), g.Kubelet, model.NewVolumes(h), model.NewNamespaces(h),
	}, addOns...)
	return g
}

type observer interface{ Observe(trace.Change) }

// preparer is an observer that has something to do before a request.
type preparer interface{ Prepare(resource string) }

type joined struct {
	*model.Kubelet
	observers []observer
}

func (g *joined) Observe(c trace.Change) {
	for _, o := range g.observers {
		o.Observe(c)
	}
}

func (g *joined) Prepare(resource string) {
	for _, o := range g.observers {
		if p, prepares := o.(preparer); prepares {
			p.Prepare(resource)
		}
	}
}

func (g *joined) Probe(readiness guest.Readiness, exits func(*corev1.Pod) *guest.Exit) {
	g.Readiness, g.Exits = readiness, exits
}
