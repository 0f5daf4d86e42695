package sim

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/healthz"

	"github.com/settle/settle/sim/internal/outside"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

// webhookTimeout is the longest that Kubernetes lets a webhook take.
const webhookTimeout = 30 * time.Second

// webhookServer collects the operator's webhooks without listening anywhere.
type webhookServer struct{ mux *http.ServeMux }

func (s webhookServer) NeedLeaderElection() bool                { return false }
func (s webhookServer) Register(path string, hook http.Handler) { s.mux.Handle(path, hook) }
func (s webhookServer) StartedChecker() healthz.Checker         { return healthz.Ping }
func (s webhookServer) WebhookMux() *http.ServeMux              { return s.mux }

func (s webhookServer) Start(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// answerWebhook runs a webhook while the request that called it waits. The
// webhook may make requests of its own, so those are served meanwhile.
func (w *world) answerWebhook(hook *outside.Hook) {
	p := w.process
	if p.binary != nil {
		p.binary.answerWebhook(hook)
		return
	}
	ctx, cancel := context.WithTimeout(p.ctx, webhookTimeout)
	defer cancel()
	before := w.gate.Serial()
	var done atomic.Bool
	go func() {
		defer w.scheduler.Wake()
		defer done.Store(true)
		defer p.recoverPanic(nil)
		p.webhooks.ServeHTTP(hook.Answer, hook.Request.WithContext(ctx))
	}()
	w.nested++
	w.scheduler.Until(time.Now().Add(webhookTimeout+time.Second), func(a sched.Action) bool {
		return a.Actor == trace.Operator && (a.Class == sched.Delivery || a.Class == sched.Call && a.Serial > before)
	}, done.Load)
	w.nested--
}
