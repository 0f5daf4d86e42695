package sim

import (
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

type reconcileKey struct {
	controller string
	object     client.ObjectKey
}

// pass is one reconcile.
type pass struct {
	key     reconcileKey
	entry   *trace.Entry
	started time.Time
	// timed is true if a timer caused it, and not an event.
	timed bool
	// changes and deliveries are the activity's counts at its start.
	changes, deliveries int
	lastChange          time.Time
}

type passKey struct{}

func (p *process) newQueue(controller string, limiter workqueue.TypedRateLimiter[reconcile.Request], interleave bool) requestQueue {
	w := p.world
	return sched.NewQueue(w.scheduler, sched.QueueOptions[reconcile.Request]{
		Actor: trace.Operator, Name: controller, Limiter: limiter, Key: reconcile.Request.String,
		Merge: true, Pace: &w.activity.pace,
		Open: func() bool { return p.ctx.Err() == nil && (interleave || !w.gate.Holds(trace.Operator)) },
		Starting: func(r reconcile.Request, timed bool) {
			p.startPass(reconcileKey{controller, r.NamespacedName}, timed)
		},
	})
}

func (p *process) startPass(key reconcileKey, timed bool) {
	w := p.world
	last := p.lastPass[key]
	if last == nil {
		last = &pass{changes: -1, deliveries: -1}
	}
	// A timestamp that each pass rewrites changes only when the second does.
	w.scheduler.Pause(max(latency, time.Until(last.lastChange.Truncate(time.Second).Add(time.Second))))

	unprompted := last.deliveries == w.activity.deliveries
	immediate := time.Since(last.started) < time.Second
	next := &pass{
		key: key, started: time.Now(), timed: timed || unprompted && !immediate,
		changes: w.activity.changes, deliveries: w.activity.deliveries,
		entry: &trace.Entry{Kind: trace.Reconcile, Actor: trace.Operator, Verb: key.controller, Namespace: key.object.Namespace, Name: key.object.Name},
	}
	if last.changes != next.changes || !timed && unprompted && immediate {
		w.count(key)
	}
	w.record(next.entry)
	p.lastPass[key] = next
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = append(p.running, next)
}

func (p *process) reconcile(ctx context.Context, key reconcileKey, inner reconcile.Reconciler) (result reconcile.Result, err error) {
	current := p.currentPass()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if err != nil && p.ctx.Err() == nil {
			current.entry.Message = err.Error()
		}
		p.running = slices.DeleteFunc(p.running, func(other *pass) bool { return other == current })
	}()
	defer p.recoverPanic(&err)
	return inner.Reconcile(context.WithValue(ctx, passKey{}, current), reconcile.Request{NamespacedName: key.object})
}

// currentPass returns the running reconcile that started last, if any runs.
func (p *process) currentPass() *pass {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.running) == 0 {
		return nil
	}
	return p.running[len(p.running)-1]
}

func (p *process) oldestReconcile() *pass {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.running) == 0 {
		return nil
	}
	return p.running[0]
}

func isReconcileStack(stack string) bool { return strings.Contains(stack, "sim.(*process).reconcile(") }
