package inprocess

import (
	"context"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

type passKey struct{}

func (p *process) newQueue(controller string, limiter workqueue.TypedRateLimiter[reconcile.Request], prioritised bool) requestQueue {
	return sched.NewQueue(p.Scheduler, sched.QueueOptions[reconcile.Request]{
		Actor: trace.Operator, Name: controller, Limiter: limiter, Key: reconcile.Request.String,
		Merge: prioritised, Pace: p.Pace,
		Open:     func() bool { return p.Context.Err() == nil && (p.Interleave || !p.Gate.Holds(trace.Operator)) },
		Starting: func(r reconcile.Request, timed bool) { p.StartPass(controller, r.NamespacedName, timed) },
	})
}

func (p *process) reconcile(ctx context.Context, request reconcile.Request, inner reconcile.Reconciler) (result reconcile.Result, err error) {
	current := p.CurrentPass()
	defer func() {
		var message string
		if err != nil {
			message = err.Error()
		}
		p.EndPass(current, message)
	}()
	defer p.recoverPanic(&err)
	return inner.Reconcile(context.WithValue(ctx, passKey{}, current), request)
}
