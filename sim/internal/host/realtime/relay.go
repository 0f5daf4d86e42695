package realtime

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strings"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/sim/internal/child"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/outside"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

const answerKey = "answer"

// accept starts to answer a request, as that of an operator in this process would be.
func (b *binary) accept(x *child.Exchange) {
	info, err := host.RequestInfo.NewRequestInfo(x.Request)
	watch := err == nil && !x.ToApplication && info.Verb == "watch"
	var from host.Origin
	switch {
	case watch:
		b.watches++
		b.watchesCustom = b.watchesCustom || !native.Scheme.IsGroupRegistered(info.APIGroup) && info.APIGroup != apiextensions.GroupName
		b.pause = syncQuiet
		if b.lost[info.Resource] > 0 {
			b.lost[info.Resource]--
			b.process.Stir()
		}
		b.process.Touch()
	case err != nil || info.Resource != "leases":
		b.process.Touch()
		from.Served = b.served
		if info == nil || info.Resource != "events" {
			from.Pass, b.pause = b.current(), max(b.pause, min(b.Quiet, defaultQuiet))
		}
	}
	go func() {
		defer x.End()
		switch {
		case x.ToApplication:
			response, err := b.CallApplication(x.Request, from) //nolint:bodyclose // relay closes it
			relay(x, response, err)
		case err == nil && info.Subresource == "exec":
			b.relayExec(x, from)
		default:
			response, err := b.CallAPI(x.Request, from) //nolint:bodyclose // relay closes it
			if watch && err == nil && response.StatusCode == http.StatusOK {
				b.relayWatch(x, response, info.Resource)
				return
			}
			if x.Request.Method != http.MethodGet && info != nil && info.Resource != "events" && info.Resource != "leases" {
				// Events go first, so that its caches know of a write when it returns, unless a fault holds them back.
				_ = b.Ask(answerKey, func() { b.Outside(b.process.Drain) })
			}
			relay(x, response, err)
		}
	}()
}

func relay(x *child.Exchange, response *http.Response, err error) {
	if err != nil {
		response = host.Failure(x.Request, err)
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
			_ = b.Ask("a broken watch of "+resource, func() { b.lost[resource]++ })
			return
		}
	}
}

func (b *binary) relayExec(x *child.Exchange, from host.Origin) {
	if result, err := b.Exec(x.Request, from); err != nil {
		relay(x, nil, err)
	} else {
		x.Exec(result)
	}
}

// Webhook passes a webhook call on, and serves the process meanwhile. Its
// reconciles go on too, and each of their writes could call a webhook in turn.
// So writes are served only if the webhook seems to wait for one.
func (b *binary) Webhook(hook *outside.Hook) {
	if b.process == nil {
		http.Error(hook.Answer, "the operator did not start", http.StatusServiceUnavailable)
		return
	}
	var call *child.WebhookCall
	b.Outside(func() { call = b.process.Webhook(hook.Answer, hook.Request) })
	b.hooks++
	defer func() { b.hooks-- }()
	const deepest = 3
	for stalled := false; !call.Done(); {
		if _, stepped := b.Scheduler.Step(func(a sched.Action) bool {
			verb, _, _ := strings.Cut(a.Key, " ")
			return a.Actor == trace.Operator && (stalled && b.hooks < deepest || a.Class == sched.Delivery ||
				verb == "get" || verb == "list" || verb == "watch" || verb == answerKey || strings.Contains(a.Key, "/leases") || strings.HasSuffix(a.Key, "reviews"))
		}); stepped || call.Done() {
			continue
		}
		b.process.Touch()
		b.process.Stir()
		stalled = b.wait(defaultQuiet, 0) != child.HasNews
	}
	if call.Err != nil && b.exit == nil {
		_ = b.Unanswered("its own webhook "+hook.Request.URL.Path+": "+call.Err.Error(), host.Origin{}) // the server has the error already
	}
}
