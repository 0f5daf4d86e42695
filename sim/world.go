package sim

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/outside"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/internal/store"
	"github.com/settle/settle/sim/internal/watches"
	"github.com/settle/settle/sim/trace"
)

// world is a run inside its bubble. It belongs to the scheduler's goroutine,
// except for what mu guards.
type world struct {
	Config
	link      *outside.Link
	bubble    *outside.Bubble
	discovery *discovery
	epoch     time.Time
	pulse     atomic.Int64

	ctx       context.Context
	cancel    context.CancelFunc
	scheduler *sched.Scheduler
	gate      *sched.Gate
	store     *store.Store
	watches   *watches.Hub
	guest     guest.Guest
	faults    faults
	activity  activity
	usage     usage
	drains    *sched.Timers
	// locks are the Leases that a reconcile made. Unlike that of leader election, they outlive a restart.
	locks map[types.UID]bool
	// furniture is what the operator made as it started, for no resource: its certificate, say.
	furniture map[types.UID]bool
	// authorities are the acknowledged patches to the clientConfig of each CRD, by its path.
	authorities map[string][]byte
	// redefined is true once a CRD has been edited.
	redefined bool
	// nested counts the webhook calls and start-ups that the scheduler is in the middle of.
	nested int
	// failures counts the requests that have failed.
	failures int64

	mu       sync.Mutex
	process  *process
	trace    trace.Trace
	unrest   *Unrest
	cleanups []func()
}

func newWorld(config Config) *world {
	// Virtual time must lie after real time, or the server's own timestamps and
	// the times in package variables would be in the future.
	epoch := time.Date(2036, time.January, 1, 0, 0, 0, 0, time.UTC)
	for epoch.Before(time.Now().AddDate(1, 0, 0)) {
		epoch = epoch.AddDate(10, 0, 0)
	}
	return &world{
		Config: config, link: outside.NewLink(config.Server), bubble: outside.NewBubble(), epoch: epoch, store: store.New(),
		locks: map[types.UID]bool{}, furniture: map[types.UID]bool{}, authorities: map[string][]byte{},
	}
}

func (w *world) begin() error {
	time.Sleep(time.Until(w.epoch))
	w.ctx, w.cancel = context.WithCancel(logr.NewContext(context.Background(), logr.Discard()))
	w.scheduler = sched.New(w.Seed, &w.pulse)
	w.gate = sched.NewGate(w.scheduler)
	w.Operator = w.model(w.Operator)
	w.scheduler.Add(w.faults.offer)
	w.drains = sched.NewTimers(w.scheduler, trace.Intruder)
	w.watches = &watches.Hub{Scheduler: w.scheduler, Store: w.store, Convert: w.convert, Lag: w.lag, Delivered: w.delivered}
	if w.Cluster != nil {
		w.guest = w.Cluster.Join(&guest.World{
			Context: w.ctx, Seed: w.Seed, Scheduler: w.scheduler, Store: w.store, Mapper: w.discovery.mapper,
			Undefaulted: w.Server.Name() == "fake",
			Parked:      func(actor string) *rest.Config { return host.RESTConfig(parkedTransport{world: w, actor: actor}) },
			Direct:      func(actor string) *rest.Config { return host.RESTConfig(directTransport{w, actor}) },
			Record:      w.record,
			Settling:    func() bool { return w.activity.counts != nil },
		})
	}
	w.collect(&trace.Entry{Actor: trace.Server}, nil)
	w.restart()
	return w.takeUnrest()
}

func (w *world) end() error {
	if w.cancel == nil {
		return nil
	}
	if w.process != nil {
		w.process.kill()
	}
	w.cancel()
	// Shutdowns wait on timers, which stop once the bubble's first goroutine ends.
	time.Sleep(time.Minute)
	return nil
}

func (w *world) cleanUp() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, undo := range slices.Backward(w.cleanups) {
		undo()
	}
}

func (w *world) record(e *trace.Entry) {
	e.At = time.Since(w.epoch)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trace = append(w.trace, e)
}

// interrupt ends the current Settle or Advance. The first cause stands.
func (w *world) interrupt(u *Unrest) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.unrest == nil {
		w.unrest = u
	}
	w.scheduler.Wake()
}

func (w *world) takeUnrest() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	u := w.unrest
	if u == nil || w.usage.refusal != nil {
		return w.usage.refusal
	}
	w.unrest = nil
	return u
}

func (w *world) currentProcess() *process {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.process
}
