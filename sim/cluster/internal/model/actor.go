// Package model stands in for the parts of a cluster whose real code cannot run
// in a simulation: the scheduler and kubelet, storage, namespace deletion, the
// aggregation of roles, and the add-ons behind some profiles.
//
// Models run on the scheduler's goroutine and read the store, so they never
// race and never see stale data. They ignore the errors of their requests: the
// trace has those, and the next change to the object brings another try.
package model

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/internal/store"
	"github.com/settle/settle/sim/trace"
)

// actor is what every model has.
type actor struct {
	*guest.World
	timers  *sched.Timers
	core    func() coreclient.CoreV1Interface
	dynamic func() dynamic.Interface
}

func newActor(h *guest.World, name string) actor {
	return actor{
		World: h, timers: sched.NewTimers(h.Scheduler, name),
		core: sync.OnceValue(func() coreclient.CoreV1Interface {
			config := h.Direct(name)
			config.ContentType = runtime.ContentTypeProtobuf
			return coreclient.NewForConfigOrDie(config)
		}),
		dynamic: sync.OnceValue(func() dynamic.Interface { return dynamic.NewForConfigOrDie(h.Direct(name)) }),
	}
}

// visit calls do at the given time with o as it is then, unless it is gone.
func (a actor) visit(o trace.Object, at time.Time, do func(trace.Object)) {
	key := store.KeyOf(o)
	a.timers.At(key.Resource.Resource+"/"+key.Namespace+"/"+key.Name, at, func() {
		if current, exists := a.Store.Get(key); exists {
			do(current)
		}
	})
}

// get returns an object that nobody may modify, or nil.
func get[T client.Object](objects *store.Store, resource schema.GroupResource, namespace, name string) T {
	o, _ := objects.Get(store.Key{Resource: resource, Namespace: namespace, Name: name})
	typed, _ := o.Object.(T)
	return typed
}

// list returns objects that nobody may modify, oldest first.
func list[T client.Object](objects *store.Store, resource schema.GroupResource) (all []T) {
	for _, o := range objects.List(resource) {
		all = append(all, o.Object.(T))
	}
	return all
}
