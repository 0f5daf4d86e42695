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
	"k8s.io/client-go/dynamic"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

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
