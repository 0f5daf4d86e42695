package sim

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// maxDeadCalls is how many errors a killed process gets to wind down with.
// Beyond that it is retrying without looking at its context, and is left to hang.
const maxDeadCalls = 1000

// streaming subresources lead to a container, for which the Application stands in.
var streaming = []string{"exec", "attach", "portforward", "proxy", "log"}

// RoundTrip is the operator's transport.
func (p *process) RoundTrip(r *http.Request) (*http.Response, error) {
	if p.ctx.Err() != nil {
		if p.deadCalls.Add(1) > maxDeadCalls {
			select {}
		}
		return nil, p.ctx.Err()
	}
	w := p.world
	c, err := newCall(r, trace.Operator)
	if err != nil {
		return nil, err
	}
	if account := w.Operator.ServiceAccount; account.Name != "" {
		c.User = serviceaccount.MakeUsername(account.Namespace, account.Name)
		c.Groups = append(serviceaccount.MakeGroupNames(account.Namespace), user.AllAuthenticated)
	}
	switch {
	case !c.IsResourceRequest:
		return w.discovery.RoundTrip(r)
	case slices.Contains(streaming, c.Subresource):
		return p.readLog(r, c)
	case c.Resource == "events" && (c.Verb == "create" || c.Verb == "patch"):
		return respond(r, p.queueEvent(c)), nil
	}

	var ready func(*sched.Agenda) bool
	if c.fromInformer() {
		ready = func(a *sched.Agenda) bool { return a.Await(w.faults.relistAt(c.Resource)) }
	} else {
		c.callers = callers()
		if c.within, _ = r.Context().Value(passKey{}).(*pass); c.within == nil {
			c.within = p.currentPass()
		}
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()
	var response *http.Response
	err = w.gate.Park(ctx, c.action(func() {
		if c.Verb == "watch" {
			response = p.watch(r, c) //nolint:bodyclose // the caller closes it
		} else {
			response = respond(r, p.serve(c)) //nolint:bodyclose // the caller closes it
		}
	}), ready)
	if err != nil {
		return nil, err
	}
	return response, nil
}

func (p *process) serve(c *call) server.Response {
	w, b := p.world, p.binary
	if b == nil {
		return w.serveWithFaults(c)
	}
	c.callers, c.within = nil, b.last
	changes := w.activity.changes
	answer := w.serveWithFaults(c)
	b.served(c, answer.Code, changes)
	return answer
}

func (p *process) unanswered(path string) error {
	if p.ctx.Err() == nil {
		p.world.record(&trace.Entry{Kind: trace.Unanswered, Actor: trace.Operator, Message: path, Callers: callers()})
	}
	return fmt.Errorf("%s: %w", path, errNotModelled)
}
