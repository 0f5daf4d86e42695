package lockstep

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"testing/synctest"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/host/lockstep/agent"
)

// apiNames are those under which a Pod reaches the API server.
var apiNames = []string{host.APIAddress, "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc." + clusterDomain}

// calls are the requests, connections and webhooks that are under way.
type calls struct {
	// receivers take the process's further messages about a call, by ID.
	receivers map[int]func(agent.Message)
	// lastWebhook counts down, since the process numbers its own calls upwards.
	lastWebhook int
}

func newCalls() calls { return calls{receivers: map[int]func(agent.Message){}} }

func (o *operator) relay(m agent.Message) {
	if receiver := o.receivers[m.ID]; receiver != nil {
		receiver(m)
	}
	if m.Kind == agent.Close {
		delete(o.receivers, m.ID)
	}
}

// serve answers a call in a goroutine, whose context ends if the process gives the call up.
func (o *operator) serve(id int, answer func(context.Context) error) {
	ctx, cancel := context.WithCancel(o.Context)
	o.receivers[id] = func(agent.Message) { cancel() }
	go func() {
		defer cancel()
		if err := answer(ctx); err != nil {
			o.send(agent.Message{Kind: agent.Response, ID: id, Text: err.Error()})
		}
		o.send(agent.Message{Kind: agent.Close, ID: id})
		o.Scheduler.Wake() // the call may have ended by a timer
	}()
	// Calls that look alike then reach the scheduler in the process's order.
	synctest.Wait()
}

func (o *operator) request(m agent.Message) {
	from := o.origin(m)
	r, err := http.NewRequest(m.Method, m.URL, bytes.NewReader(m.Body))
	toAPI := err == nil && slices.Contains(apiNames, r.URL.Hostname())
	if toAPI {
		info, _ := host.RequestInfo.NewRequestInfo(r) // CallAPI reports the error
		o.watching = o.watching || info.Verb == "watch" || info.Verb == "list" && r.URL.Query().Has("resourceVersion")
	}
	o.serve(m.ID, func(ctx context.Context) error {
		if err != nil {
			return err
		}
		if r = r.WithContext(ctx); m.Header != nil {
			r.Header = m.Header
		}
		call := o.CallApplication
		if toAPI {
			r.Header.Del("Authorization")
			call = o.CallAPI
		}
		response, err := call(r, from)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		o.send(agent.Message{Kind: agent.Response, ID: m.ID, Status: response.StatusCode, Header: response.Header})
		_, _ = io.Copy(dataWriter{o, m.ID}, response.Body) // it is in memory, or a watch that ends
		return nil
	})
}

type dataWriter struct {
	operator *operator
	id       int
}

func (w dataWriter) Write(data []byte) (int, error) {
	w.operator.send(agent.Message{Kind: agent.Data, ID: w.id, Body: bytes.Clone(data)})
	return len(data), nil
}

func (o *operator) exec(m agent.Message) {
	from := o.origin(m)
	o.serve(m.ID, func(ctx context.Context) error {
		r, err := http.NewRequestWithContext(ctx, http.MethodPost, m.URL, nil)
		if err != nil {
			return err
		}
		result, err := o.Exec(r, from)
		if err == nil {
			o.send(agent.Message{Kind: agent.Response, ID: m.ID, Status: result.Code, Stdout: result.Stdout, Stderr: result.Stderr})
		}
		return err
	})
}
