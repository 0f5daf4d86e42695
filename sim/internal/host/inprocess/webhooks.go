package inprocess

import (
	"context"
	"net/http"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/healthz"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/outside"
)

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

func (p *process) Webhook(hook *outside.Hook) {
	ctx, cancel := context.WithTimeout(p.Context, host.WebhookTimeout)
	defer cancel()
	before := p.Gate.Serial()
	var done atomic.Bool
	go func() {
		defer p.Scheduler.Wake()
		defer done.Store(true)
		defer p.recoverPanic(nil)
		p.webhooks.ServeHTTP(hook.Answer, hook.Request.WithContext(ctx))
	}()
	p.AwaitWebhook(before, p.Wait, done.Load)
}
