package sim

import (
	"context"
	"net/http"
	"slices"

	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// maxDeadCalls is how many errors a killed process gets to wind down with.
// Beyond that it is retrying without looking at its context, and is left to hang.
const maxDeadCalls = 1000

// streaming subresources lead to a container, for which the Application stands in.
var streaming = []string{"exec", "attach", "portforward", "proxy", "log"}

func (p *process) CallAPI(r *http.Request, from host.Origin) (*http.Response, error) {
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
		return p.readLog(r, c, from)
	case c.Resource == "events" && (c.Verb == "create" || c.Verb == "patch"):
		return respond(r, p.queueEvent(c)), nil
	}

	var ready func(*sched.Agenda) bool
	if c.origin = from; c.fromInformer() {
		c.origin.Pass, c.origin.Frames = nil, nil
		ready = func(a *sched.Agenda) bool { return a.Await(w.faults.relistAt(c.Resource)) }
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
	w := p.world
	changes := w.activity.Changes
	answer := w.serveWithFaults(c)
	// Where no reconcile is counted, the changes to an object stand in for the bound.
	if pass := c.origin.Pass; w.activity.Changes != changes && (pass == nil || pass.Object.Name == "") {
		w.charge(reconcileKey{c.Resource, client.ObjectKey{Namespace: c.Namespace, Name: c.objectName()}}, "written")
	}
	if c.origin.Served != nil {
		c.origin.Served(answer.Code)
	}
	return answer
}
