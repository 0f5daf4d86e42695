package builtin

import (
	"reflect"

	"k8s.io/client-go/util/workqueue"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

func newQueue[T comparable](h *guest.World, actor string, limiter workqueue.TypedRateLimiter[T], key func(T) string, open func() bool) *sched.Queue[T] {
	return sched.NewQueue(h.Scheduler, sched.QueueOptions[T]{
		Actor: actor, Limiter: limiter, Key: key, Open: open,
		Starting: func(item T, _ bool) { h.Record(&trace.Entry{Kind: trace.Reconcile, Actor: actor, Name: key(item)}) },
	})
}

// replaceQueue swaps the queue in an unexported field. With its own queue, a
// controller's workers would race with its event handlers.
func replaceQueue[T comparable](controller any, name string, queue workqueue.TypedRateLimitingInterface[T]) {
	field := reflect.ValueOf(controller).Elem().FieldByName(name)
	old := reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Interface().(*workqueue.TypedRateLimitingInterface[T])
	(*old).ShutDown()
	*old = queue
}
