package sim

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle/settle/sim/internal/child"
	"github.com/settle/settle/sim/internal/outside"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/internal/streams"
	"github.com/settle/settle/sim/trace"
)

const answerKey = "answer"

// accept starts to answer a request, as that of an operator in this process would be.
func (b *binary) accept(x *child.Exchange) {
	info, err := requestInfo.NewRequestInfo(x.Request)
	watch := err == nil && !x.ToApplication && info.Verb == "watch"
	switch {
	case watch:
		b.watches++
		if b.lost[info.Resource] > 0 {
			b.lost[info.Resource]--
			b.Stir()
		}
		b.Touch()
	case err != nil || info.Resource != "leases":
		b.Touch()
		if info == nil || info.Resource != "events" {
			b.current()
		}
	}
	go func() {
		defer x.End()
		switch {
		case x.ToApplication:
			response, err := b.owner.callApplication(x.Request) //nolint:bodyclose // relay closes it
			relay(x, response, err)
		case err == nil && info.Subresource == "exec":
			b.relayExec(x)
		default:
			response, err := b.owner.RoundTrip(x.Request) //nolint:bodyclose // relay closes it
			if watch && err == nil && response.StatusCode == http.StatusOK {
				b.relayWatch(x, response, info.Resource)
				return
			}
			if x.Request.Method != http.MethodGet && info != nil && info.Resource != "events" && info.Resource != "leases" {
				// Events go first, so that its caches know of a write when it returns, unless a fault holds them back.
				_ = b.owner.ask(answerKey, func() { b.owner.world.outside(b.Drain) })
			}
			relay(x, response, err)
		}
	}()
}

func relay(x *child.Exchange, response *http.Response, err error) {
	if err != nil {
		response = respond(x.Request, failure(apierrors.NewServiceUnavailable(err.Error())))
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body) // it is in memory
	x.Begin(response.StatusCode, response.Header)
	x.Send(body, time.Now())
}

func (b *binary) relayWatch(x *child.Exchange, response *http.Response, resource string) {
	defer func() { _ = response.Body.Close() }()
	x.Begin(response.StatusCode, response.Header)
	for events := bufio.NewReader(response.Body); ; {
		event, err := events.ReadBytes('\n')
		if err != nil || !x.Send(event, time.Now()) {
			return
		}
		if bytes.HasPrefix(event, []byte(`{"type":"ERROR"`)) {
			_ = b.owner.ask("a broken watch of "+resource, func() { b.lost[resource]++ })
			return
		}
	}
}

func (b *binary) relayExec(x *child.Exchange) {
	c, err := newCall(x.Request, trace.Operator)
	if err != nil {
		relay(x, nil, err)
		return
	}
	switch output, refusal, err := b.owner.enter(c); {
	case err != nil:
		relay(x, nil, err)
	case refusal != nil:
		relay(x, respond(x.Request, *refusal), nil) //nolint:bodyclose // relay closes it
	default:
		x.Exec(streams.Result(*output))
	}
}

// answerWebhook passes a webhook call on, and serves the process meanwhile. Its
// reconciles go on too, and each of their writes could call a webhook in turn.
// So writes are served only if the webhook seems to wait for one.
func (b *binary) answerWebhook(hook *outside.Hook) {
	w := b.owner.world
	var call *child.WebhookCall
	w.outside(func() { call = b.Webhook(hook.Answer, hook.Request) })
	w.nested++
	defer func() { w.nested-- }()
	const deepest = 3
	for stalled := false; !call.Done(); {
		if _, stepped := w.scheduler.Step(func(a sched.Action) bool {
			verb, _, _ := strings.Cut(a.Key, " ")
			return a.Actor == trace.Operator && (stalled && w.nested < deepest || a.Class == sched.Delivery ||
				verb == "get" || verb == "list" || verb == "watch" || verb == answerKey || strings.Contains(a.Key, "/leases") || strings.HasSuffix(a.Key, "reviews"))
		}); stepped || call.Done() {
			continue
		}
		b.Touch()
		b.Stir()
		stalled = b.wait(defaultQuiet, 0) != child.HasNews
	}
	if call.Err != nil && b.exit == nil {
		w.record(&trace.Entry{Kind: trace.Unanswered, Actor: trace.Operator, Message: "its own webhook " + hook.Request.URL.Path + ": " + call.Err.Error()})
	}
}
