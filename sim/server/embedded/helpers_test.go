package embedded_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/sim/server"
)

var start = time.Date(2100, time.March, 1, 12, 0, 0, 0, time.UTC)

const (
	core    = "/api/v1/namespaces/default/"
	widgets = "/apis/example.com/v1/namespaces/default/widgets"

	mergePatch     = "application/merge-patch+json"
	jsonPatch      = "application/json-patch+json"
	strategicPatch = "application/strategic-merge-patch+json"
	applyPatch     = "application/apply-patch+yaml"
)

func widgetEnvironment() *envtest.Environment {
	return &envtest.Environment{CRDDirectoryPaths: []string{"testdata/widgets.yaml"}}
}

// session is a run on one server. Bodies are given as YAML.
type session struct {
	testing.TB
	server server.Server
	now    time.Time
	user   string
}

func begin(t testing.TB, s server.Server, setup server.Setup) *session {
	t.Helper()
	if setup.Now.IsZero() {
		setup.Now = start
	}
	if err := s.Reset(t.Context(), setup); err != nil {
		t.Fatal(err)
	}
	return &session{TB: t, server: s, now: setup.Now}
}

func toJSON(text string) []byte {
	if text == "" {
		return nil
	}
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		panic(fmt.Sprintf("%v in %s", err, text))
	}
	return data
}

func objects(texts ...string) []*unstructured.Unstructured {
	var all []*unstructured.Unstructured
	for _, text := range texts {
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(toJSON(text)); err != nil {
			panic(err)
		}
		all = append(all, object)
	}
	return all
}

// request takes a patch type in place of the method PATCH.
func (s *session) request(method, uri string, body []byte) server.Request {
	contentType := "application/json"
	if strings.HasPrefix(method, "application/") {
		method, contentType = http.MethodPatch, method
	}
	return server.Request{Method: method, URI: uri, Body: body, Now: s.now, User: s.user, Header: http.Header{"Content-Type": {contentType}, "User-Agent": {"test"}}}
}

func (s *session) send(method, uri, body string) server.Response {
	s.Helper()
	response, err := s.server.Serve(s.Context(), s.request(method, uri, toJSON(body)))
	if err != nil {
		s.Fatal(err)
	}
	return response
}

func (s *session) expect(code int, method, uri, body string) *unstructured.Unstructured {
	s.Helper()
	response := s.send(method, uri, body)
	if response.Code != code {
		s.Fatalf("%s %s: got %d, want %d: %s", method, uri, response.Code, code, response.Body)
	}
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(response.Body, &object.Object); err != nil && code != http.StatusNotFound {
		s.Fatalf("%s %s: %v: %s", method, uri, err, response.Body)
	}
	return object
}

func (s *session) create(uri, body string) *unstructured.Unstructured {
	s.Helper()
	return s.expect(http.StatusCreated, http.MethodPost, uri, body)
}

func (s *session) ok(method, uri, body string) *unstructured.Unstructured {
	s.Helper()
	return s.expect(http.StatusOK, method, uri, body)
}

func (s *session) changes() []server.Change {
	s.Helper()
	changes, err := s.server.Changes(s.Context())
	if err != nil {
		s.Fatal(err)
	}
	return changes
}

func (s *session) expectChanges(want ...string) {
	s.Helper()
	var got []string
	for _, change := range s.changes() {
		got = append(got, fmt.Sprint(change.Type, " ", change.Resource.Resource, " ", change.Object.GetName()))
	}
	s.equal("changes", strings.Join(got, "; "), strings.Join(want, "; "))
}

func (s *session) equal(what string, got, want any) {
	s.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// at follows a path of keys and indexes, and gives nil where it ends early.
func at(object *unstructured.Unstructured, path ...any) any {
	var value any = object.Object
	for _, step := range path {
		switch step := step.(type) {
		case string:
			fields, _ := value.(map[string]any)
			value = fields[step]
		case int:
			items, _ := value.([]any)
			if step >= len(items) {
				return nil
			}
			value = items[step]
		}
	}
	return value
}

func pod(name string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `}, spec: {containers: [{name: app, image: "app:1"}]}}`
}

func widget(name, spec string) string {
	return `{apiVersion: example.com/v1, kind: Widget, metadata: {name: ` + name + `}, spec: ` + spec + `}`
}

func expectError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func shown(t time.Time) string { return t.UTC().Format(time.RFC3339) }

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (s *session) transport() http.RoundTripper {
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		var body bytes.Buffer
		if r.Body != nil {
			if _, err := body.ReadFrom(r.Body); err != nil {
				return nil, err
			}
		}
		response, err := s.server.Serve(r.Context(), server.Request{Method: r.Method, URI: r.URL.RequestURI(), Header: r.Header, Body: body.Bytes(), Now: s.now})
		return &http.Response{StatusCode: response.Code, Header: response.Header, Body: io.NopCloser(bytes.NewReader(response.Body))}, err
	})
}
