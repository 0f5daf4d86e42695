// Package call holds what the three servers do alike to a request, and makes
// the requests that they send to themselves.
package call

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/settle/settle/sim/server"
)

// ErrNotStarted is the answer of a server that has had no Reset.
var ErrNotStarted = errors.New("the API server is not running: call Reset first")

var resolver = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")} //nolint:staticcheck // The factory takes this type.

// Parse turns a request into its HTTP form, with the RequestInfo in its context.
func Parse(ctx context.Context, req server.Request) (*http.Request, *request.RequestInfo, error) {
	r, err := http.NewRequestWithContext(ctx, req.Method, req.URI, bytes.NewReader(req.Body))
	if err != nil {
		return nil, nil, fmt.Errorf("request %s %q: %w", req.Method, req.URI, err)
	}
	if req.Header != nil {
		r.Header = req.Header.Clone()
	}
	r.Header.Del("Accept-Encoding")
	r.Header.Del("Authorization")
	r.RequestURI = req.URI
	info, err := Info(r)
	if err != nil {
		return nil, nil, fmt.Errorf("request %s %q: %w", req.Method, req.URI, err)
	}
	if info.Verb == "watch" {
		return nil, nil, fmt.Errorf("request %s %q: watches are served from Changes", req.Method, req.URI)
	}
	return r.WithContext(request.WithRequestInfo(ctx, info)), info, nil
}

// Info says what a request is for.
func Info(r *http.Request) (*request.RequestInfo, error) { return resolver.NewRequestInfo(r) }

// User is whom a request acts as, with the groups that impersonation would add.
func User(req server.Request) *user.DefaultInfo {
	if req.User == "" {
		return &user.DefaultInfo{Name: "admin", Groups: []string{user.SystemPrivilegedGroup, user.AllAuthenticated}}
	}
	groups := slices.Clone(req.Groups)
	if namespace, _, err := serviceaccount.SplitUsername(req.User); err == nil && len(groups) == 0 {
		groups = serviceaccount.MakeGroupNames(namespace)
	}
	if !slices.Contains(groups, user.AllAuthenticated) {
		groups = append(groups, user.AllAuthenticated)
	}
	return &user.DefaultInfo{Name: req.User, Groups: groups}
}

// RefuseDial returns an error for a request that the server would pass on to a
// node, a Pod, a Service or a control plane component.
func RefuseDial(info *request.RequestInfo) error {
	connects := slices.Contains([]string{"proxy", "exec", "attach", "portforward", "log"}, info.Subresource)
	if info.IsResourceRequest && info.APIGroup == "" && (connects || info.Resource == "componentstatuses") {
		return apierrors.NewServiceUnavailable(fmt.Sprintf("%s needs a connection to a process, and a simulated cluster runs none", info.Path))
	}
	return nil
}

// Record returns what a handler answers.
func Record(handler http.Handler, r *http.Request) server.Response {
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return server.Response{Code: w.Code, Header: w.Header(), Body: w.Body.Bytes()}
}

// JSON is a response that holds a value.
func JSON(code int, value any) server.Response {
	body, err := json.Marshal(value)
	if err != nil {
		return Failure(err)
	}
	return server.Response{Code: code, Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Body: append(body, '\n')}
}

// Failure is the response that reports an error.
func Failure(err error) server.Response {
	var known apierrors.APIStatus
	if !errors.As(err, &known) {
		known = apierrors.NewInternalError(err)
	}
	status := known.Status()
	status.Kind, status.APIVersion = "Status", "v1"
	return JSON(int(status.Code), status)
}

// Client sends JSON requests that may do everything.
type Client struct {
	Serve func(context.Context, server.Request) (server.Response, error)
	Now   time.Time
	// Accept, if set, replaces the Accept header.
	Accept string
}

// Do sends in, unless nil, and reads the answer into out, unless nil. A PATCH is
// a merge patch. A refusal is a *StatusError.
func (c Client) Do(ctx context.Context, method, uri string, in, out any) error {
	req := server.Request{Method: method, URI: uri, Now: c.Now, Header: http.Header{"User-Agent": {"settle"}, "Content-Type": {runtime.ContentTypeJSON}}}
	if method == http.MethodPatch {
		req.Header.Set("Content-Type", "application/merge-patch+json")
	}
	if c.Accept != "" {
		req.Header.Set("Accept", c.Accept)
	}
	if in != nil {
		var err error
		if req.Body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	response, err := c.Serve(ctx, req)
	if err != nil {
		return err
	}
	if response.Code >= http.StatusMultipleChoices {
		var status metav1.Status
		if json.Unmarshal(response.Body, &status) != nil || status.Kind != "Status" {
			return apierrors.NewGenericServerResponse(response.Code, method, metav1.Unversioned.WithResource("").GroupResource(), "", string(response.Body), 0, true)
		}
		return &apierrors.StatusError{ErrStatus: status}
	}
	if out == nil {
		return nil
	}
	return json.Unmarshal(response.Body, out)
}

// Await polls until done, for what a server does in the background. The limit is
// generous because the machine may be busy.
func Await(ctx context.Context, what string, done func() (bool, error)) error {
	const limit = 2 * time.Minute
	start := time.Now()
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := context.Cause(ctx); err != nil {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
		if time.Since(start) > limit {
			return fmt.Errorf("gave up waiting for %s after %v", what, limit)
		}
		time.Sleep(min(200*time.Microsecond+time.Since(start)/10, 20*time.Millisecond))
	}
}

// Write sends a response.
func Write(w http.ResponseWriter, response server.Response) {
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.Code)
	_, _ = w.Write(response.Body)
}
