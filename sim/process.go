package sim

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/settle/settle/sim/internal/child"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/internal/streams"
	"github.com/settle/settle/sim/trace"
)

// bootTime is how long a process has to itself after it starts. Its caches poll
// for being synced, at times that depend on the Go runtime; starting every
// reconcile after that keeps runs repeatable.
const bootTime = time.Second

// process is one life of the operator, from start to crash.
type process struct {
	world    *world
	ctx      context.Context
	kill     context.CancelFunc
	webhooks *http.ServeMux
	// deadCalls counts requests made after the kill.
	deadCalls atomic.Int64
	// lastPass belongs to the scheduler's goroutine.
	lastPass map[reconcileKey]*pass
	// binary is set for a Command, and streams where the Application answers pods/exec in this process.
	binary  *binary
	streams *streams.Server
	// clock passes from each process to the next.
	clock *child.Clock

	mu        sync.Mutex
	running   []*pass
	informers []*informer
	events    []*call
}

// restart kills the operator, if it runs, and boots a new process.
func (w *world) restart() {
	if w.process != nil {
		w.process.kill()
		w.scheduler.Pause(latency)
		// A new process would first wait for its predecessor's Lease to lapse.
		for _, lease := range w.store.List(coordinationv1.Resource("leases")) {
			if lease.Creator == trace.Operator {
				w.intrude(http.MethodDelete, lease, nil)
			}
		}
	}
	if w.Operator.Reset != nil {
		w.Operator.Reset()
	}
	p := &process{world: w, webhooks: http.NewServeMux(), lastPass: map[reconcileKey]*pass{}}
	if p.clock = (&child.Clock{Epoch: w.epoch}); w.process != nil {
		p.clock = w.process.clock
	}
	p.ctx, p.kill = context.WithCancel(context.Background())
	w.mu.Lock()
	w.process = p
	w.mu.Unlock()
	w.record(&trace.Entry{Kind: trace.Start, Actor: trace.Operator})
	w.scheduler.Add(p.offerEvents)
	w.activity.disturb()

	w.nested++
	defer func() { w.nested-- }()
	if w.Operator.Command != nil {
		p.bootCommand(*w.Operator.Command)
		return
	}
	if w.Operator.Application.Exec != nil {
		p.listenForStreams()
	}
	go p.run(w.Operator)
	w.scheduler.Until(time.Now().Add(bootTime),
		func(a sched.Action) bool { return a.Actor == trace.Operator && a.Class != sched.Work },
		func() bool { return false })
}

func (p *process) listenForStreams() {
	var err error
	p.world.outside(func() { p.streams, err = streams.Listen() })
	p.world.mustReachServer(err)
	cancel := p.kill
	p.kill = func() {
		cancel()
		p.world.outside(p.streams.Close)
	}
}

func (p *process) run(operator Operator) {
	defer p.recoverPanic(nil)
	err := p.runManager(operator)
	if p.ctx.Err() != nil {
		return
	}
	detail := fmt.Sprintf("the operator exited: %v", err)
	p.world.record(&trace.Entry{Kind: trace.Exit, Actor: trace.Operator, Message: detail})
	p.world.interrupt(&Unrest{Cause: Exited, Detail: detail})
}

// recoverPanic must be deferred. It reports a panic and stores it in *err, if err is set.
func (p *process) recoverPanic(err *error) {
	value := recover()
	if value == nil {
		return
	}
	if err != nil {
		*err = fmt.Errorf("panic: %v", value)
	}
	if p.ctx.Err() != nil {
		return // a real process would not have lived to see the errors that follow a kill
	}
	e := &trace.Entry{Kind: trace.Panic, Actor: trace.Operator, Message: fmt.Sprint(value), Callers: callers()}
	unrest := &Unrest{Cause: Panicked, Detail: fmt.Sprintf("the operator panicked: %v\n%s", value, debug.Stack())}
	if current := p.currentPass(); current != nil {
		e.Within, unrest.Object = current.entry, current.key.object
	}
	p.world.record(e)
	p.world.interrupt(unrest)
}

func callers() []uintptr {
	var pcs [32]uintptr
	return append([]uintptr(nil), pcs[:runtime.Callers(3, pcs[:])]...)
}
