// Package guest connects a run and the rest of the cluster.
package guest

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/internal/store"
	"github.com/settle/settle/sim/trace"
)

// RootCA names the ConfigMap that every namespace has.
const RootCA = "kube-root-ca.crt"

// World is one run, seen from inside its bubble.
type World struct {
	// Context ends with the run.
	Context   context.Context
	Seed      uint64
	Scheduler *sched.Scheduler
	Store     *store.Store
	Mapper    meta.RESTMapper
	// Undefaulted is true if the server fills in no defaults.
	Undefaulted bool
	// Parked returns a config for goroutines: its requests wait for the scheduler.
	Parked func(actor string) *rest.Config
	// Direct returns a config for the scheduler's own goroutine: its requests are served at once.
	Direct func(actor string) *rest.Config
	// Record adds to the trace.
	Record func(*trace.Entry)
	// Settling reports whether the run is waiting for rest, and not for a set time.
	Settling func() bool
}

// Guest is the rest of the cluster during one run. Its methods are called on
// the scheduler's goroutine.
type Guest interface {
	// Observe tells of a change. It must make no request.
	Observe(trace.Change)
	// Prepare runs before each request, so that what few runs need can be made on demand.
	Prepare(resource string)
	// Inject starts a fault of the Pods.
	Inject(fault.Fault)
	// Strike has the kubelet do a fault to one Pod.
	Strike(f fault.Fault, pod trace.Object)
	// RunsToCompletion reports whether a Pod's containers end by themselves.
	RunsToCompletion(*corev1.Pod) bool
}
