package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/internal/watches"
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

func (p *process) watch(r *http.Request, c *call) *http.Response {
	w := p.world
	refuse := func(err *apierrors.StatusError) *http.Response {
		answer, _ := w.refuse(c, err)
		return respond(r, answer)
	}
	if w.guest != nil {
		w.guest.Prepare(c.Resource)
	}
	kind, err := w.discovery.mapper.KindFor(c.resource())
	if err != nil {
		return refuse(apierrors.NewNotFound(c.resource().GroupResource(), ""))
	}
	if c.User != "" && !w.mayWatch(c) {
		return refuse(apierrors.NewForbidden(c.resource().GroupResource(), "",
			fmt.Errorf("User %q cannot watch resource %q in API group %q", c.User, c.Resource, c.APIGroup))) //nolint:staticcheck // the server's wording
	}
	request := watches.Request{Resource: c.resource(), Kind: kind, Namespace: c.Namespace, Query: c.query, Accept: c.Header.Get("Accept")}
	request.Behind, request.CatchUp = w.faults.staleness(c.Resource)
	stream, err := w.watches.Open(r.Context(), request)
	if err != nil {
		return refuse(apierrors.NewBadRequest(err.Error()))
	}
	context.AfterFunc(p.ctx, func() { _ = stream.Close() })
	e := c.entry()
	e.Code = http.StatusOK
	w.record(e)
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {stream.ContentType()}}, Body: stream, Request: r}
}

// mayWatch asks the server's authorizer, since the server never sees a watch.
func (w *world) mayWatch(c *call) bool {
	review := authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: c.User, Groups: c.Groups,
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: c.Verb, Group: c.APIGroup, Resource: c.Resource, Namespace: c.Namespace, Name: c.Name},
	}}
	body, err := json.Marshal(review)
	answer := w.send(server.Request{
		Method: http.MethodPost, URI: "/apis/authorization.k8s.io/v1/subjectaccessreviews",
		Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Body: body,
	})
	// A server without an authorizer allows everything.
	return errors.Join(err, json.Unmarshal(answer.Body, &review)) != nil || answer.Code != http.StatusCreated || review.Status.Allowed
}
