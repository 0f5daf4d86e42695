package sim

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// process is one life of the operator, from start to crash. It is its host's host.Simulator.
type process struct {
	world  *world
	host   host.Host
	number int
	ctx    context.Context
	cancel context.CancelFunc
	// deadCalls counts requests made after the kill.
	deadCalls atomic.Int64
	// lastPass belongs to the scheduler's goroutine.
	lastPass map[reconcileKey]passRecord

	mu      sync.Mutex
	running []*host.Pass
	events  []*call
}

// restart kills the operator, if it runs, and boots a new process.
func (w *world) restart() {
	p := &process{world: w, lastPass: map[reconcileKey]passRecord{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	life := &host.Life{
		Simulator: p, Context: p.ctx, Seed: w.Seed, Epoch: w.epoch,
		Scheduler: w.scheduler, Gate: w.gate, Pace: &w.activity.pace, Store: w.store, Mapper: w.discovery.mapper,
		Account: w.Operator.ServiceAccount, Patience: w.Patience, Exact: w.EveryPoll,
	}
	if old := w.process; old != nil {
		p.number = old.number + 1
		life.Number, life.Predecessor = p.number, old.host
		old.kill()
		w.scheduler.Pause(latency)
		// A new process would first wait for its predecessor's leadership to lapse.
		for _, lease := range w.store.List(coordinationv1.Resource("leases")) {
			if lease.Creator == trace.Operator && !w.locks[lease.GetUID()] {
				w.remove(lease)
			}
		}
	}
	if w.Operator.Reset != nil {
		w.Operator.Reset()
	}
	p.host = w.Operator.hostings()[0].start(life)
	w.mu.Lock()
	w.process = p
	w.mu.Unlock()
	w.record(&trace.Entry{Kind: trace.Start, Actor: trace.Operator})
	w.scheduler.Add(p.offerEvents)
	w.activity.disturb()

	w.nested++
	defer func() { w.nested-- }()
	p.host.Boot()
}

func (p *process) kill() {
	p.cancel()
	p.Outside(p.host.Stop)
}

func (p *process) Ask(key string, question func()) error {
	return p.world.gate.Park(p.ctx, sched.Action{Actor: trace.Operator, Key: key, Do: question}, nil)
}

func (p *process) Unanswered(what string, from host.Origin) error {
	p.note(trace.Unanswered, what, from)
	return fmt.Errorf("%s: %w", what, host.ErrNotModelled)
}

func (p *process) Panicked(value, stack string, from host.Origin) {
	unrest := &Unrest{Cause: Panicked, Detail: "the operator panicked: " + value + "\n" + stack}
	if from.Pass != nil {
		unrest.Object = from.Pass.Object
	}
	if p.note(trace.Panic, value, from) {
		p.world.interrupt(unrest)
	}
}

func (p *process) Exited(summary, output string, from host.Origin) {
	if p.note(trace.Exit, summary, from) {
		p.world.interrupt(&Unrest{Cause: Exited, Detail: strings.TrimSpace(summary + "\n" + output)})
	}
}

// note records a mishap, unless it follows the kill: a real process would not have lived to see it.
func (p *process) note(kind trace.Kind, message string, from host.Origin) (alive bool) {
	if p.ctx.Err() != nil {
		return false
	}
	p.world.record(&trace.Entry{Kind: kind, Actor: trace.Operator, Message: message, Within: entryOf(from.Pass), Frames: from.Frames})
	return true
}

func (p *process) Hung(detail string) {
	p.world.interrupt(&Unrest{Cause: Stuck, Detail: detail, Contained: true})
}

func (p *process) GiveUp(detail string) { p.world.interrupt(&Unrest{Cause: Busy, Detail: detail}) }

func (p *process) ReplayWatches()          { p.world.watches.Replay() }
func (p *process) Progress() host.Progress { return p.world.activity.Progress }
func (p *process) Record(e *trace.Entry)   { p.world.record(e) }
func (p *process) Pulse()                  { p.world.pulse.Add(1) }

func (p *process) BubbleStacks(keep func(string) bool) string { return p.world.bubble.Stacks(keep) }

func (p *process) Outside(job func()) {
	p.world.mustReachServer(p.world.link.Do(func(context.Context, server.Server) { job() }, nil))
}

func (p *process) Cleanup(undo func()) {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	p.world.cleanups = append(p.world.cleanups, undo)
}
