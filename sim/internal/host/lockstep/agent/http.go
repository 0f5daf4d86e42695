package agent

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"time"
)

const (
	// StartLimit is how long a process has to open its first watch and to serve its webhooks.
	StartLimit = 2 * time.Minute
	// listenLimit is how long a webhook's call waits for its handler to be served.
	listenLimit = 10 * time.Second
	listenPoll  = 100 * time.Millisecond
)

// RoundTrip stands in for every http.Transport. It leaves to the real one a call to the process's own listeners.
func (a *Agent) RoundTrip(r *http.Request) (_ *http.Response, handled bool, _ error) {
	if a.listenerAt(r.URL.Host) != nil {
		return nil, false, nil
	}
	m := Message{Kind: Request, Method: cmp.Or(r.Method, http.MethodGet), URL: r.URL.String(), Header: r.Header.Clone()}
	if r.Body != nil {
		var err error
		m.Body, err = io.ReadAll(r.Body)
		if _ = r.Body.Close(); err != nil {
			return nil, true, err
		}
	}
	s, answer, err := a.call(r.Context(), m)
	if err != nil {
		return nil, true, err
	}
	if answer.Header == nil {
		answer.Header = http.Header{}
	}
	return &http.Response{
		StatusCode: answer.Status, Status: fmt.Sprint(answer.Status, " ", http.StatusText(answer.Status)), Header: answer.Header,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, ContentLength: -1, Body: body{s, r.Context()}, Request: r,
	}, true, nil
}

type body struct {
	*stream
	ctx context.Context
}

func (b body) Read(p []byte) (int, error) { return b.read(b.ctx, p) }

func (b body) Close() error {
	b.hangUp()
	return nil
}

func (a *Agent) exec(url string) (stdout, stderr string, code int, err error) {
	_, answer, err := a.call(context.Background(), Message{Kind: Exec, URL: url})
	return answer.Stdout, answer.Stderr, answer.Status, err
}

// Serve notes a server that starts. Only one that speaks TLS can hold webhooks.
func (a *Agent) Serve(s *http.Server, l net.Listener) {
	if s.TLSConfig == nil && reflect.TypeOf(l).String() != "*tls.listener" {
		return
	}
	a.mu.Lock()
	a.handlers = append(a.handlers, cmp.Or[http.Handler](s.Handler, http.DefaultServeMux))
	a.mu.Unlock()
}

// awaitServing waits for one of the paths, since a server for metrics may speak TLS too, and the webhooks' may start empty.
func (a *Agent) awaitServing(paths []string) {
	serves := func(handler http.Handler) bool {
		mux, isMux := handler.(*http.ServeMux)
		return !isMux || slices.ContainsFunc(paths, func(path string) bool {
			_, pattern := mux.Handler(&http.Request{Method: http.MethodPost, URL: &url.URL{Path: path}})
			return pattern != ""
		})
	}
	for start := time.Now(); time.Since(start) < StartLimit; time.Sleep(listenPoll) {
		a.mu.Lock()
		served := slices.ContainsFunc(a.handlers, serves)
		a.mu.Unlock()
		if served {
			a.send(Message{Kind: Serving})
			return
		}
	}
}

// answerWebhook offers a call to each server in turn, so that nobody has to name the webhooks' port.
func (a *Agent) answerWebhook(call Message) {
	answer := Message{Kind: Response, ID: call.ID, Text: "no server of the operator's has that path"}
	defer func() {
		if value := recover(); value != nil {
			a.panicked(value)
		}
		a.send(answer)
	}()
	for start := time.Now(); time.Since(start) < listenLimit; time.Sleep(listenPoll) {
		a.mu.Lock()
		handlers := slices.Clone(a.handlers)
		a.mu.Unlock()
		for _, handler := range handlers {
			r, err := http.NewRequest(call.Method, call.URL, bytes.NewReader(call.Body))
			if err != nil {
				answer.Text = err.Error()
				return
			}
			r.Header, r.RequestURI = call.Header, r.URL.RequestURI()
			w := &recorder{header: http.Header{}, status: http.StatusOK}
			if handler.ServeHTTP(w, r); w.status != http.StatusNotFound {
				answer.Text, answer.Status, answer.Header, answer.Body = "", w.status, w.header, w.Bytes()
				return
			}
		}
	}
}

// recorder is used in place of httptest's, whose package adds flags to a program.
type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }
