package external

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/cel-go/cel"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

// containerAnswer and httpAnswer may compute their text: When and the expressions are CEL over request, pod and self.
type containerAnswer struct {
	Pod       pattern `json:"pod,omitempty"`
	Container pattern `json:"container,omitempty"`
	// Command is matched against the words joined by spaces.
	Command          pattern `json:"command,omitempty"`
	When             string  `json:"when,omitempty"`
	Stdout           string  `json:"stdout,omitempty"`
	StdoutExpression string  `json:"stdoutExpression,omitempty"`
	Stderr           string  `json:"stderr,omitempty"`
	Code             int     `json:"code,omitempty"`

	computed
}

type httpAnswer struct {
	Method pattern `json:"method,omitempty"`
	// Host includes the port, if the call names one.
	Host           pattern           `json:"host,omitempty"`
	Path           pattern           `json:"path,omitempty"`
	When           string            `json:"when,omitempty"`
	Status         int               `json:"status,omitempty"`
	Headers        map[string]string `json:"headers,omitempty"`
	Body           string            `json:"body,omitempty"`
	BodyExpression string            `json:"bodyExpression,omitempty"`

	computed
}

// computed holds an answer's compiled expressions.
type computed struct{ when, text *expression }

// compile takes the answer's place in the file, and the key, fixed value and expression of its text.
func (c *computed) compile(place, when, key, fixed, text string) error {
	if fixed != "" && text != "" {
		return fmt.Errorf("%s has both %s and %[2]sExpression: keep one", place, key)
	}
	var errWhen, errText error
	c.when, errWhen = compile(callEnvironment, place+".when", when, cel.BoolType)
	c.text, errText = compile(callEnvironment, place+"."+key+"Expression", text)
	return errors.Join(errWhen, errText)
}

func (a application) compileAnswers() (errs error) {
	for _, list := range []struct {
		key     string
		answers []containerAnswer
	}{{"exec", a.Exec}, {"logs", a.Logs}} {
		for i := range list.answers {
			c := &list.answers[i]
			errs = errors.Join(errs, c.compile(fmt.Sprintf("application.%s[%d]", list.key, i), c.When, "stdout", c.Stdout, c.StdoutExpression))
		}
	}
	for i := range a.HTTP {
		h, place := &a.HTTP[i], fmt.Sprintf("application.http[%d]", i)
		if errs = errors.Join(errs, h.compile(place, h.When, "body", h.Body, h.BodyExpression)); h.Status != 0 && (h.Status < 200 || h.Status > 599) {
			errs = errors.Join(errs, fmt.Errorf("%s.status: %d is not between 200 and 599", place, h.Status))
		}
	}
	return errs
}

// answerer answers the calls of one run.
type answerer struct{ sim.Surroundings }

func (r answerer) container(answers []containerAnswer, pod *corev1.Pod, container string, command []string) *sim.Output {
	v := r.variables(func() *corev1.Pod { return pod }, variables{"container": container, "command": command})
	for _, a := range answers {
		if a.Pod.matches(pod.Name) && a.Container.matches(container) && a.Command.matches(strings.Join(command, " ")) && a.when.holds(v) {
			return &sim.Output{Stdout: r.text(a.computed, v, expand(a.Stdout, pod)), Stderr: expand(a.Stderr, pod), Code: a.Code}
		}
	}
	return nil
}

func (r answerer) http(answers []httpAnswer, w http.ResponseWriter, request *http.Request) bool {
	v := r.variables(func() *corev1.Pod { return r.State().PodAt(request.URL.Hostname()) }, describeRequest(request))
	for _, a := range answers {
		if !a.Method.matches(request.Method) || !a.Host.matches(request.Host) || !a.Path.matches(request.URL.Path) || !a.when.holds(v) {
			continue
		}
		body := r.text(a.computed, v, a.Body)
		if json.Valid([]byte(body)) {
			w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		}
		for name, value := range a.Headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(cmp.Or(a.Status, http.StatusOK))
		_, _ = io.WriteString(w, body) // it goes to memory
		return true
	}
	return false
}

// text gives the run up if the expression fails, since the operator must not be judged by a wrong answer.
func (r answerer) text(c computed, v variables, fixed string) string {
	text, err := c.text.text(v, fixed)
	if err != nil {
		r.GiveUp(err)
	}
	return text
}

func (r answerer) variables(findPod func() *corev1.Pod, request variables) variables {
	return variables{
		"request": request,
		"pod": func() any {
			if pod := findPod(); pod != nil {
				content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(pod) // it was decoded from storage
				return content
			}
			return nil
		},
		"self": func() any {
			if resource := resourceOf(r.State(), findPod()); resource != nil {
				return resource.Object
			}
			return nil
		},
	}
}

func describeRequest(r *http.Request) variables {
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body) // it is in memory
	}
	form, _ := url.ParseQuery(string(body)) // a body of another sort has no useful keys
	var content any
	_ = utiljson.Unmarshal(body, &content) // likewise
	headers := map[string]string{}
	for name := range r.Header {
		headers[strings.ToLower(name)] = r.Header.Get(name)
	}
	return variables{
		"method": r.Method, "scheme": r.URL.Scheme, "host": r.Host, "path": r.URL.Path, "query": firstValues(r.URL.Query()), "headers": headers,
		"body": string(body), "form": firstValues(form), "json": content,
	}
}

func firstValues(all url.Values) map[string]string {
	first := map[string]string{}
	for key := range all {
		first[key] = all.Get(key)
	}
	return first
}

// resourceOf returns the user's custom resource that owns pod, which may be nil. Failing that, it is the oldest one.
func resourceOf(state sim.State, pod *corev1.Pod) (oldest *unstructured.Unstructured) {
	owners := map[metav1.Object]bool{}
	for next := []metav1.Object{pod}; pod != nil && len(next) > 0; next = next[1:] {
		for _, reference := range next[0].GetOwnerReferences() {
			for _, o := range state.Objects {
				if o.GetUID() == reference.UID && !owners[o.Object] {
					owners[o.Object], next = true, append(next, o.Object)
				}
			}
		}
	}
	for _, o := range state.Objects {
		if custom, is := o.Object.(*unstructured.Unstructured); is && o.Creator == trace.User && custom.GetKind() != "CustomResourceDefinition" {
			if owners[custom] {
				return custom
			}
			oldest = cmp.Or(oldest, custom)
		}
	}
	return oldest
}
