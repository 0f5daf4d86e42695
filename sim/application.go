package sim

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/internal/host"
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
	// It gets all those of a Main. From a Setup function it gets those made through
	// http.DefaultTransport, and from a Command those through the proxy in its
	// environment, where HTTPS shows only as a CONNECT that can be refused.
	HTTP func(http.ResponseWriter, *http.Request) (answered bool)
	// TCP holds, by port, the servers that a Main can connect to, in any protocol. Each connection has a goroutine, and
	// is closed when its function returns, when its Pod stops, and when the operator does. pod is nil for a host outside
	// the cluster, and conn.LocalAddr is the address that was dialled. It may sleep, but must not wait in real time.
	TCP map[int]func(pod *corev1.Pod, conn net.Conn)
	// ReadyAfter says how long after its start a Pod turns ready, in place of its
	// probes. If that is negative, it is asked again when the Pod changes.
	ReadyAfter func(*corev1.Pod) time.Duration
	// Exits says how a Pod's containers end by themselves. If it returns nil, those of a Job's Pod succeed after
	// 10 s. So do those of a Pod that would not restart them, and has no port, probe or Service. All others run on.
	Exits func(*corev1.Pod) *Exit
	// Started runs once for each Pod that starts, and may write to the API as its
	// containers would. An error makes the case inconclusive.
	Started func(context.Context, client.Client, *corev1.Pod) error
	// Status stands in for other projects' controllers. It is asked about each custom resource that the operator
	// creates, and again when its spec changes. What it returns, unless nil, is merged into the status a second later.
	Status func(*unstructured.Unstructured) (map[string]any, error)
	// New, in place of the others, makes the model at the start of each run. Such a
	// model can keep state of its own, and look at the cluster.
	New func(Surroundings) Application
}

// Surroundings are what a model can use from within its functions.
type Surroundings struct {
	State func() State
	// GiveUp makes the case inconclusive, for a model that cannot answer.
	GiveUp func(error)
}

// model returns operator with the model of its application made for this run.
func (w *world) model(operator Operator) Operator {
	if build := operator.Application.New; build != nil {
		operator.Application = build(Surroundings{State: w.state, GiveUp: func(err error) {
			w.interrupt(&Unrest{Cause: Busy, Detail: "the model of the application failed: " + err.Error()})
		}})
	}
	return operator
}

// Output is what a container printed, and the exit status of a command.
type Output struct {
	Stdout, Stderr string
	Code           int
}

// Exit is how a container ends.
type Exit struct {
	// After counts from its start. If that is negative, the container runs on.
	After time.Duration
	Code  int32
}

// joinApplication starts the parts of the model that act on their own.
func (w *world) joinApplication() error {
	app := w.Operator.Application
	if prober, ok := w.guest.(guest.Prober); ok {
		prober.Probe(app.ReadyAfter, func(pod *corev1.Pod) *guest.Exit {
			if app.Exits == nil {
				return nil
			}
			return (*guest.Exit)(app.Exits(pod))
		})
	}
	return w.startActors()
}

// enter answers a call that leads into a container. If the Pod does not run,
// the error is the server's refusal.
func (p *process) enter(c *call, from host.Origin) (Output, error) {
	w := p.world
	app, what := w.Operator.Application, c.Path
	if c.Subresource == "exec" {
		what += " with the command " + strings.Join(c.query["command"], " ")
	}
	if c.Resource != "pods" || c.Subresource != "exec" && c.Subresource != "log" {
		return Output{}, p.Unanswered(what, from)
	}
	var output *Output
	var refusal error
	var mishap mishap
	err := p.Ask(what, func() {
		o, _ := w.store.Get(store.Key{Resource: corev1.Resource("pods"), Namespace: c.Namespace, Name: c.Name})
		pod, exists := o.Object.(*corev1.Pod)
		if !exists || pod.Status.Phase == corev1.PodPending {
			refusal = apierrors.NewNotFound(corev1.Resource("pods"), c.Name)
			if exists {
				refusal = apierrors.NewBadRequest("the containers of Pod " + c.Name + " have not started")
			}
			return
		}
		if mishap = p.beginCall(what, nil, from); !mishap.reaches() {
			return
		}
		container := cmp.Or(c.query.Get("container"), pod.Spec.Containers[0].Name)
		if c.Subresource == "exec" && app.Exec != nil {
			output = app.Exec(pod, container, c.query["command"])
		} else if c.Subresource == "log" && app.Logs != nil {
			output = app.Logs(pod, container)
		}
	})
	if err = cmp.Or(err, refusal); err != nil {
		return Output{}, err
	}
	if mishap.happens() {
		return Output{}, apierrors.NewInternalError(mishap.endure(p.ctx, p))
	}
	if output == nil {
		return Output{}, p.Unanswered(what, from)
	}
	return *output, nil
}

// readLog answers the calls into a container that come through the transport.
func (p *process) readLog(r *http.Request, c *call, from host.Origin) (*http.Response, error) {
	output, err := p.enter(c, from)
	if refusal := (*apierrors.StatusError)(nil); errors.As(err, &refusal) {
		return respond(r, failure(refusal)), nil
	} else if err != nil {
		return nil, err
	}
	return respond(r, server.Response{Code: http.StatusOK, Header: http.Header{"Content-Type": {"text/plain"}}, Body: []byte(output.Stdout + output.Stderr)}), nil
}

func (p *process) Exec(r *http.Request, from host.Origin) (streams.Result, error) {
	c, err := newCall(r, trace.Operator)
	if err != nil {
		return streams.Result{}, err
	}
	output, err := p.enter(c, from)
	return streams.Result(output), err
}

func (p *process) CallApplication(r *http.Request, from host.Origin) (*http.Response, error) {
	what := r.Method + " " + cmp.Or(r.URL.Host, r.Host) + r.URL.Path
	recorder, answered := httptest.NewRecorder(), false
	var mishap mishap
	if err := p.Ask(what, func() {
		stub := p.world.Operator.Application.HTTP
		mishap = p.beginCall(what, nil, from)
		answered = stub != nil && mishap.reaches() && stub(recorder, r)
	}); err != nil {
		return nil, err
	}
	if mishap.Error == fault.Internal {
		recorder, answered = httptest.NewRecorder(), true
		http.Error(recorder, errApplicationFailed.Error(), http.StatusInternalServerError)
	} else if mishap.happens() {
		return nil, mishap.endure(r.Context(), p)
	}
	if !answered || r.Method == http.MethodConnect && recorder.Code < http.StatusBadRequest {
		return nil, p.Unanswered(what, from)
	}
	response := recorder.Result()
	response.Request = r
	return response, nil
}
