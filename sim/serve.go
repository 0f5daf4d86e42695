package sim

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle/settle/internal/base/runsecrets"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/outside"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// latency is the virtual time that a request takes.
const latency = time.Millisecond

// serve sends c to the server, records it and spreads what it changed.
func (w *world) serve(c *call) (server.Response, *trace.Entry) {
	if w.guest != nil {
		w.guest.Prepare(c.Resource)
	}
	w.scheduler.Pause(latency)
	answer := w.sendOrAcknowledge(c)
	e := c.entry()
	e.Code = answer.Code
	failed := answer.Code >= http.StatusBadRequest
	if failed {
		runsecrets.Sent(c.Resource, c.objectName(), c.Body)
		e.Status = statusOf(answer)
		e.Message = e.Status.Message
		defer w.seedJitter()
	}
	if failed || c.actor == trace.Operator {
		e.Body, e.Name = c.Body, c.objectName()
	}
	w.record(e)
	if e.IsWrite() {
		w.collect(e, c)
	}
	return answer, e
}

// send asks the server, answering the operator's webhooks meanwhile.
func (w *world) send(request server.Request) server.Response {
	request.Now = time.Now()
	var answer server.Response
	var serveErr error
	err := w.link.Do(func(ctx context.Context, s server.Server) { answer, serveErr = s.Serve(ctx, request) }, w.answerWebhook)
	w.mustReachServer(cmp.Or(err, serveErr))
	return answer
}

// answerWebhook runs a webhook while the request that called it waits.
func (w *world) answerWebhook(hook *outside.Hook) {
	w.nested++
	defer func() { w.nested-- }()
	w.process.host.Webhook(hook)
}

// mustReachServer ends the run: going on would blame the operator for the server's failure.
func (w *world) mustReachServer(err error) {
	if err != nil {
		panic(fmt.Errorf("the %s server failed: %w", w.Server.Name(), err))
	}
}

// collect fetches the changes that e's request made. That is nil for the changes of the set-up.
func (w *world) collect(e *trace.Entry, request *call) {
	var within *host.Pass
	if request != nil {
		within = request.origin.Pass
	}
	var changes []server.Change
	var listErr error
	err := w.link.Do(func(ctx context.Context, s server.Server) { changes, listErr = s.Changes(ctx) }, w.answerWebhook)
	w.mustReachServer(cmp.Or(err, listErr))
	for _, stored := range changes {
		creator := e.Actor
		if stored.Resource.Resource == "serviceaccounts" && e.Resource != "serviceaccounts" {
			creator = trace.Server
		}
		stored.Object = w.asRead(stored, request)
		c := w.store.Apply(stored, creator)
		if c.Resource.Resource == "leases" && c.Old == nil && within != nil && within.Object.Name != "" {
			w.locks[c.GetUID()] = true
		}
		if c.Old == nil && creator == trace.Operator && w.nested > 0 && len(c.GetOwnerReferences()) == 0 && (within == nil || w.process.number == 0) {
			w.furniture[c.GetUID()] = true
		}
		if c.Idle = w.idle(c, e.Actor, within); !c.Idle {
			w.activity.disturb()
			if within != nil {
				within.LastChange = time.Now()
			}
		}
		runsecrets.Stored(c)
		w.checkSize(c)
		e.Changes, e.Name = append(e.Changes, c), cmp.Or(e.Name, c.GetName())
		if c.Resource.Resource == "customresourcedefinitions" {
			w.discovery.invalidate()
			w.redefined = w.redefined || c.Old != nil
		}
		if w.guest != nil {
			w.guest.Observe(c)
		}
		w.watches.Observe(c)
	}
	if w.Invariant != nil && len(changes) > 0 {
		if err := w.Invariant(w.state()); err != nil {
			w.interrupt(&Unrest{Cause: InvariantBroken, Detail: err.Error()})
		}
	}
}

// idle reports whether a cluster at rest may make this change.
func (w *world) idle(c trace.Change, actor string, within *host.Pass) bool {
	if r := c.Resource.Resource; r == "events" || r == "leases" {
		return true
	}
	if actor != trace.Operator || within != nil && !within.Timed {
		return false
	}
	is, counts := heartbeat(c)
	if counts {
		w.activity.pace.Stirs++
	}
	return is
}

func (w *world) delivered(e *trace.Entry) {
	w.activity.Deliveries++
	w.record(e)
}

// refuse answers c without the server.
func (w *world) refuse(c *call, err *apierrors.StatusError) (server.Response, *trace.Entry) {
	w.scheduler.Pause(latency)
	e := c.entry()
	e.Code, e.Message, e.Status, e.Name = int(err.ErrStatus.Code), err.ErrStatus.Message, &err.ErrStatus, c.objectName()
	runsecrets.Sent(c.Resource, e.Name, c.Body)
	w.record(e)
	w.seedJitter()
	return failure(err), e
}
