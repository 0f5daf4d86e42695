package external

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/input/standin/program"
	"github.com/settle/settle/sim"
)

// application is a model of the application as data. Of each list but Actors,
// the first entry that matches answers.
type application struct {
	Exec     []containerAnswer `json:"exec,omitempty"`
	Logs     []containerAnswer `json:"logs,omitempty"`
	HTTP     []httpAnswer      `json:"http,omitempty"`
	TCP      []tcpServer       `json:"tcp,omitempty"`
	Ready    *readiness        `json:"ready,omitempty"`
	Exits    []exit            `json:"exits,omitempty"`
	Actors   []actor           `json:"actors,omitempty"`
	Statuses []statusAnswer    `json:"statuses,omitempty"`
}

// tcpServer is a program that answers the connections to some ports.
type tcpServer struct {
	Ports   []int  `json:"ports"`
	Program string `json:"program"`
}

type readiness struct {
	After metav1.Duration `json:"after,omitzero"`
	// When is CEL over the Pod.
	When string `json:"when,omitempty"`
}

// exit says how the containers of some Pods end by themselves, or that they never do.
type exit struct {
	Pod   pattern         `json:"pod,omitempty"`
	After metav1.Duration `json:"after,omitzero"`
	Code  uint8           `json:"code,omitempty"`
	Never bool            `json:"never,omitempty"`
}

func (a application) exitOf(pod *corev1.Pod) *sim.Exit {
	for _, e := range a.Exits {
		switch {
		case !e.Pod.matches(pod.Name):
		case e.Never:
			return &sim.Exit{After: -1}
		default:
			return &sim.Exit{After: e.After.Duration, Code: int32(e.Code)}
		}
	}
	return nil
}

// actor applies a manifest, server-side, for each Pod that starts.
type actor struct {
	Pod   pattern        `json:"pod,omitempty"`
	Apply map[string]any `json:"apply"`
}

// pattern matches a whole text. "*" stands for anything, and so does an empty pattern.
type pattern string

func (p pattern) matches(text string) bool {
	expression := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(string(p), "*")), `\*`, ".*")
	return p == "" || regexp.MustCompile("(?s)^"+expression+"$").MatchString(text)
}

// expand fills in a Pod's name, namespace and address. None of them needs quoting.
func expand(text string, pod *corev1.Pod) string {
	return strings.NewReplacer("$(POD_NAME)", pod.Name, "$(POD_NAMESPACE)", pod.Namespace, "$(POD_IP)", pod.Status.PodIP).Replace(text)
}

// model takes the folder in which its programs run.
func (a application) model(dir string) (sim.Application, error) {
	var model sim.Application
	if err := a.compileAnswers(); err != nil {
		return model, err
	}
	for i, actor := range a.Actors {
		if o := (&unstructured.Unstructured{Object: actor.Apply}); o.GetAPIVersion() == "" || o.GetKind() == "" || o.GetName() == "" {
			return model, fmt.Errorf("application.actors[%d].apply needs apiVersion, kind and metadata.name", i)
		}
		model.Started = a.act
	}
	for i, e := range a.Exits {
		if e.Never == (e.After.Duration != 0) || e.After.Duration < 0 {
			return model, fmt.Errorf("application.exits[%d] needs either a time in after, or never: true", i)
		}
		model.Exits = a.exitOf
	}
	var err error
	if model.Status, err = modelStatuses(a.Statuses); err != nil {
		return model, err
	}
	programs, err := a.programs(dir)
	if err == nil && a.Ready != nil {
		model.ReadyAfter, err = a.Ready.model()
	}
	return sim.Application{New: func(s sim.Surroundings) sim.Application {
		r, model := answerer{s}, model
		model.Exec = func(pod *corev1.Pod, container string, command []string) *sim.Output {
			return r.container(a.Exec, pod, container, command)
		}
		model.Logs = func(pod *corev1.Pod, container string) *sim.Output { return r.container(a.Logs, pod, container, nil) }
		model.HTTP = func(w http.ResponseWriter, request *http.Request) bool { return r.http(a.HTTP, w, request) }
		model.TCP = map[int]func(*corev1.Pod, net.Conn){}
		memory := program.NewMemory(s)
		for port, p := range programs {
			model.TCP[port] = func(pod *corev1.Pod, conn net.Conn) { memory.Serve(p, pod, conn) }
		}
		return model
	}}, err
}

func (a application) programs(dir string) (map[int]*program.Program, error) {
	byPort := map[int]*program.Program{}
	for i, server := range a.TCP {
		if server.Program == "" || len(server.Ports) == 0 {
			return nil, fmt.Errorf("application.tcp[%d] needs ports and a program", i)
		}
		p := program.New(server.Program, dir)
		for _, port := range server.Ports {
			if port < 1 || port > 65535 || byPort[port] != nil {
				return nil, fmt.Errorf("application.tcp[%d].ports: %d is no port, or is named twice", i, port)
			}
			byPort[port] = p
		}
	}
	return byPort, nil
}

func (r readiness) model() (func(*corev1.Pod) time.Duration, error) {
	if r.After.Duration < 0 {
		return nil, errors.New("application.ready.after is negative")
	}
	when, err := predicate("application.ready.when", cmp.Or(r.When, "true"))
	return func(pod *corev1.Pod) time.Duration {
		if content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod); err != nil || !when(&unstructured.Unstructured{Object: content}) {
			return -1
		}
		return r.After.Duration
	}, err
}

func (a application) act(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	for i, actor := range a.Actors {
		if !actor.Pod.matches(pod.Name) {
			continue
		}
		data, _ := json.Marshal(actor.Apply) // it was read as JSON
		o := &unstructured.Unstructured{}
		err := o.UnmarshalJSON([]byte(expand(string(data), pod)))
		if err == nil {
			err = apply(ctx, c, o, pod)
		}
		if err != nil {
			return fmt.Errorf("application.actors[%d]: %w", i, err)
		}
	}
	return nil
}

// apply writes o as pod's own field manager, so that several Pods can each keep a key in one object.
func apply(ctx context.Context, c client.Client, o *unstructured.Unstructured, pod *corev1.Pod) error {
	if namespaced, err := c.IsObjectNamespaced(o); err != nil {
		return err
	} else if namespaced && o.GetNamespace() == "" {
		o.SetNamespace(pod.Namespace)
	}
	owner := client.FieldOwner(fmt.Sprintf("%.128s", pod.Name))
	if _, hasStatus := o.Object["status"]; hasStatus {
		return client.IgnoreNotFound(c.Status().Apply(ctx, client.ApplyConfigurationFromUnstructured(o), owner, client.ForceOwnership))
	}
	return c.Apply(ctx, client.ApplyConfigurationFromUnstructured(o), owner, client.ForceOwnership)
}
