package inprocess

import (
	"net/http"
	"net/url"
	"runtime"
	"sync"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/outside"
	"github.com/settle/settle/sim/trace"
)

// RoundTrip is the operator's transport to the API server.
func (p *process) RoundTrip(r *http.Request) (*http.Response, error) {
	return p.CallAPI(r, p.origin(r))
}

func (p *process) origin(r *http.Request) host.Origin {
	pass, _ := r.Context().Value(passKey{}).(*host.Pass)
	if pass == nil {
		pass = p.CurrentPass()
	}
	return host.Origin{Pass: pass, Frames: callers()}
}

// knownStacks saves looking up the frames of a stack for each request.
var knownStacks sync.Map

func callers() []trace.Frame {
	var stack [32]uintptr
	depth := runtime.Callers(3, stack[:])
	if own, known := knownStacks.Load(stack); known {
		return own.([]trace.Frame)
	}
	var all []trace.Frame
	for frames, more := runtime.CallersFrames(stack[:depth]), depth > 0; more; {
		var f runtime.Frame
		f, more = frames.Next()
		all = append(all, trace.Frame{Function: f.Function, File: f.File, Line: f.Line})
	}
	own := trace.OwnFrames(all)
	knownStacks.Store(stack, own)
	return own
}

// prepareStream is asked for a proxy by a streaming client, which then dials the server itself.
func (p *process) prepareStream(r *http.Request) (*url.URL, error) {
	from := p.origin(r)
	result, err := p.Exec(&http.Request{Method: http.MethodGet, URL: r.URL, Header: http.Header{}}, from)
	if err != nil {
		return nil, err
	}
	if p.streams == nil {
		return nil, p.Unanswered(r.URL.Path, from)
	}
	p.streams.Expect(r.URL.RequestURI(), result)
	return nil, nil
}

type applicationTransport struct{}

func (applicationTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if p := active.Load(); p != nil {
		return p.CallApplication(r, p.origin(r))
	}
	return nil, outside.ErrClosed
}

// captureHTTP leads the default HTTP client to the model. The replacement is
// still an *http.Transport, because programs assert that in order to clone it.
func captureHTTP() (restore func()) {
	old := http.DefaultTransport
	t := &http.Transport{
		Proxy: func(r *http.Request) (*url.URL, error) {
			if p := active.Load(); p != nil {
				return nil, p.Unanswered(r.Method+" "+r.URL.Host+r.URL.Path, p.origin(r))
			}
			return nil, outside.ErrClosed
		},
		Protocols: new(http.Protocols),
	}
	t.Protocols.SetHTTP1(true) // HTTP/2 would claim the scheme https
	t.RegisterProtocol("http", applicationTransport{})
	t.RegisterProtocol("https", applicationTransport{})
	http.DefaultTransport = t
	return func() { http.DefaultTransport = old }
}
