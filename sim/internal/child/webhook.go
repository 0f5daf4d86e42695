package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// listenLimit is how long a process has to open its webhook port.
	listenLimit = 10 * time.Second
	// answerLimit is the longest that Kubernetes lets a webhook take.
	answerLimit = 30 * time.Second
)

// WebhookCall is a call to a webhook that is under way.
type WebhookCall struct {
	done atomic.Bool
	// Err says why the process could not be asked. Read it once Done holds.
	Err error
}

// Done reports whether the call has ended.
func (c *WebhookCall) Done() bool { return c.done.Load() }

// Webhook starts passing r to the process. Its end makes Wait return.
func (p *Process) Webhook(w http.ResponseWriter, r *http.Request) *WebhookCall {
	call := &WebhookCall{}
	go func() {
		if call.Err = p.forward(w, r); call.Err != nil {
			http.Error(w, call.Err.Error(), http.StatusBadGateway)
		}
		call.done.Store(true)
		p.tell(func(n *News) { n.woken = true })
	}()
	return call
}

func (p *Process) forward(w http.ResponseWriter, r *http.Request) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	for start := time.Now(); ; {
		out, err := http.NewRequestWithContext(ctx, r.Method, fmt.Sprintf("https://127.0.0.1:%d%s", p.webhookPort, r.URL.RequestURI()), bytes.NewReader(body))
		if err != nil {
			return err
		}
		out.Header = r.Header.Clone()
		answer, err := p.front.webhooks.RoundTrip(out)
		if err == nil {
			defer func() { _ = answer.Body.Close() }()
			maps.Copy(w.Header(), answer.Header)
			w.WriteHeader(answer.StatusCode)
			_, err = io.Copy(w, answer.Body)
			return err
		}
		if !errors.Is(err, syscall.ECONNREFUSED) || time.Since(start) > listenLimit {
			return err
		}
		select {
		case <-p.exited:
			return err
		case <-time.After(20 * time.Millisecond):
		}
	}
}
