package sim

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/internal/store"
	"github.com/settle/settle/sim/internal/streams"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// applicationActor is who writes on behalf of a Pod.
const applicationActor = "application"

// Application stands in for what would run in the Pods. Every function is
// optional, and none may modify its Pod. A call that nothing answers is named in
// the trace, and makes a case inconclusive.
type Application struct {
	// Exec answers pods/exec, or returns nil.
	Exec func(pod *corev1.Pod, container string, command []string) *Output
	// Logs answers pods/log with Stdout and Stderr, or returns nil.
	Logs func(pod *corev1.Pod, container string) *Output
	// HTTP answers calls to Pods, Services and other hosts, or reports false.
	// It gets those made through http.DefaultTransport or, from
	// a Command, through the proxy in its environment, where HTTPS shows only as
	// a CONNECT that can be refused.
	HTTP func(http.ResponseWriter, *http.Request) (answered bool)
	// ReadyAfter says how long after its start a Pod turns ready, in place of its
	// probes. If that is negative, it is asked again when the Pod changes.
	ReadyAfter func(*corev1.Pod) time.Duration
	// Started runs once for each Pod that starts, and may write to the API as its
	// containers would. An error makes the case inconclusive.
	Started func(context.Context, client.Client, *corev1.Pod) error
}

// Output is what a container printed, and the exit status of a command.
type Output struct {
	Stdout, Stderr string
	Code           int
}

// joinApplication starts the parts of the model that act on their own.
func (w *world) joinApplication() error {
	app := w.Operator.Application
	if prober, ok := w.guest.(host.Prober); ok {
		prober.Probe(app.ReadyAfter)
	}
	if app.Started == nil {
		return nil
	}
	c, err := client.New(restConfig(directTransport{w, applicationActor}), client.Options{Scheme: w.Operator.Scheme, Mapper: w.discovery.mapper})
	if err != nil {
		return err
	}
	timers, started, seen := sched.NewTimers(w.scheduler, applicationActor), map[types.UID]bool{}, 0
	w.scheduler.Add(func(agenda *sched.Agenda) bool {
		for ; seen < len(w.store.History); seen++ {
			pod, ok := w.store.History[seen].Object.Object.(*corev1.Pod)
			if !ok || pod.Status.Phase != corev1.PodRunning || started[pod.UID] {
				continue
			}
			started[pod.UID] = true
			due := agenda.Now.Add(latency)
			agenda.Await(due)
			timers.At(pod.Namespace+"/"+pod.Name, due, func() {
				if err := app.Started(w.ctx, c, pod); err != nil {
					w.interrupt(&Unrest{Cause: Busy, Detail: "the model of Pod " + pod.Name + " failed: " + err.Error()})
				}
			})
		}
		return true
	})
	return nil
}

// ask runs question on the scheduler's goroutine, as a call of the operator's.
func (p *process) ask(key string, question func()) error {
	return p.world.gate.Park(p.ctx, sched.Action{Actor: trace.Operator, Key: key, Do: question}, nil)
}

// enter answers a call that leads into a container. If the Pod does not run,
// the answer is the server's refusal.
func (p *process) enter(c *call) (output *Output, refusal *server.Response, err error) {
	w := p.world
	app, what := w.Operator.Application, c.Path
	if c.Subresource == "exec" {
		what += " with the command " + strings.Join(c.query["command"], " ")
	}
	if c.Resource != "pods" || c.Subresource != "exec" && c.Subresource != "log" {
		return nil, nil, p.unanswered(what)
	}
	err = p.ask(what, func() {
		o, _ := w.store.Get(store.Key{Resource: corev1.Resource("pods"), Namespace: c.Namespace, Name: c.Name})
		pod, exists := o.Object.(*corev1.Pod)
		if !exists || pod.Status.Phase == corev1.PodPending {
			why := apierrors.NewNotFound(corev1.Resource("pods"), c.Name)
			if exists {
				why = apierrors.NewBadRequest("the containers of Pod " + c.Name + " have not started")
			}
			refusal = new(failure(why))
			return
		}
		container := cmp.Or(c.query.Get("container"), pod.Spec.Containers[0].Name)
		if c.Subresource == "exec" && app.Exec != nil {
			output = app.Exec(pod, container, c.query["command"])
		} else if c.Subresource == "log" && app.Logs != nil {
			output = app.Logs(pod, container)
		}
	})
	if err == nil && output == nil && refusal == nil {
		err = p.unanswered(what)
	}
	return output, refusal, err
}

// readLog answers the calls into a container that come through the transport.
func (p *process) readLog(r *http.Request, c *call) (*http.Response, error) {
	output, refusal, err := p.enter(c)
	switch {
	case err != nil:
		return nil, err
	case refusal != nil:
		return respond(r, *refusal), nil
	}
	return respond(r, server.Response{Code: http.StatusOK, Header: http.Header{"Content-Type": {"text/plain"}}, Body: []byte(output.Stdout + output.Stderr)}), nil
}

// prepareStream is asked for a proxy by a streaming client in this process,
// which then dials the server itself.
func (p *process) prepareStream(r *http.Request) (*url.URL, error) {
	c, err := newCall(&http.Request{Method: http.MethodGet, URL: r.URL, Header: http.Header{}}, trace.Operator)
	if err != nil {
		return nil, err
	}
	output, refusal, err := p.enter(c)
	switch {
	case err != nil:
		return nil, err
	case refusal != nil:
		return nil, errors.New(errorMessage(*refusal))
	case p.streams == nil:
		return nil, p.unanswered(c.Path)
	}
	p.streams.Expect(r.URL.RequestURI(), streams.Result(*output))
	return nil, nil
}

// callApplication answers an HTTP request that is not for the API server.
func (p *process) callApplication(r *http.Request) (*http.Response, error) {
	what := r.Method + " " + cmp.Or(r.URL.Host, r.Host) + r.URL.Path
	recorder, answered := httptest.NewRecorder(), false
	if err := p.ask(what, func() {
		stub := p.world.Operator.Application.HTTP
		answered = stub != nil && stub(recorder, r)
	}); err != nil {
		return nil, err
	}
	if !answered || r.Method == http.MethodConnect && recorder.Code < http.StatusBadRequest {
		return nil, p.unanswered(what)
	}
	response := recorder.Result()
	response.Request = r
	return response, nil
}

type applicationTransport struct{ world *world }

func (t applicationTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	return t.world.currentProcess().callApplication(r)
}

// captureHTTP leads the default HTTP client to the model. The replacement is
// still an *http.Transport, because programs assert that in order to clone it.
func (w *world) captureHTTP() (restore func()) {
	old := http.DefaultTransport
	t := &http.Transport{
		Proxy: func(r *http.Request) (*url.URL, error) {
			return nil, w.currentProcess().unanswered(r.Method + " " + r.URL.Host + r.URL.Path)
		},
		Protocols: new(http.Protocols),
	}
	t.Protocols.SetHTTP1(true) // HTTP/2 would claim the scheme https
	t.RegisterProtocol("http", applicationTransport{w})
	t.RegisterProtocol("https", applicationTransport{w})
	http.DefaultTransport = t
	return func() { http.DefaultTransport = old }
}
