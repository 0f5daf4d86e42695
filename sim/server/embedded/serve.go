package embedded

import (
	"context"
	"crypto/subtle"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apiserver/pkg/audit"
	"k8s.io/apiserver/pkg/authentication/user"
	endpointfilters "k8s.io/apiserver/pkg/endpoints/filters"
	"k8s.io/apiserver/pkg/endpoints/filters/impersonation"
	"k8s.io/apiserver/pkg/endpoints/request"
	genericserver "k8s.io/apiserver/pkg/server"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/install"
	"github.com/settle/settle/sim/server/internal/stamp"
)

func (s *apiServer) client() call.Client { return call.Client{Serve: s.serve} }

// serve answers a request, and does what a cluster would do right after it.
func (s *apiServer) serve(ctx context.Context, req server.Request) (server.Response, error) {
	response, err := s.answer(ctx, req)
	if err != nil {
		return response, err
	}
	due := s.ledger.takeChores()
	for _, namespace := range due.accounts {
		if err := install.Account(ctx, s.client(), namespace); err != nil {
			return response, err
		}
	}
	if due.crds {
		err = s.crds.settle(ctx)
	}
	return response, err
}

func (s *apiServer) answer(ctx context.Context, req server.Request) (_ server.Response, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the API server panicked on %s %s: %v\n%s", req.Method, req.URI, cause, debug.Stack())
		}
	}()
	r, info, err := call.Parse(request.WithUser(audit.WithAuditContext(ctx), call.User(req)), req)
	if err != nil {
		return server.Response{}, err
	}
	if err := call.RefuseDial(info); err != nil {
		return call.Failure(err), nil
	}
	run := s.run.Load()
	run.setNow(req.Now)
	// Generated names, and the name of a Pod's token volume, come from this global.
	if req.Method == http.MethodPost || info.Resource == "pods" && info.Verb == "patch" && info.Subresource == "" {
		utilrand.Seed(int64(run.draw(info.Path)))
	}
	response := s.recordOrRepeat(r, req, func(r *http.Request) server.Response { return call.Record(s.handler, r) })
	if response.Code == http.StatusConflict || response.Code == http.StatusUnprocessableEntity {
		call.SortCauses(&response)
	}
	if req.Method != http.MethodGet && response.Code < http.StatusMultipleChoices && unstored(info, r, req.Body) {
		s.stampUnstored(ctx, info, &response)
	}
	return response, nil
}

// unstored reports whether the answer to a write may never have passed through storage.
func unstored(info *request.RequestInfo, r *http.Request, body []byte) bool {
	// A delete has its options in the body, and "All" is the one value of dryRun.
	return strings.Contains(r.URL.RawQuery, "dryRun=") || r.Method == http.MethodDelete && strings.Contains(string(body), metav1.DryRunAll) ||
		strings.HasSuffix(info.Resource, "reviews") || info.Subresource == "token"
}

func (s *apiServer) stampUnstored(ctx context.Context, info *request.RequestInfo, response *server.Response) {
	run, resource := s.run.Load(), schema.GroupResource{Group: info.APIGroup, Resource: info.Resource}
	call.Rewrite(response, func(object metav1.Object) {
		if object.GetUID() != "" && stamp.IsReal(object.GetCreationTimestamp().Time) {
			object.SetUID(run.uids.UID(identity(info.Resource, object)))
		}
		var current metav1.PartialObjectMetadata
		if object.GetDeletionTimestamp() != nil {
			path := strings.TrimSuffix(info.Path, "/"+info.Subresource)
			if info.Name == "" {
				path += "/" + object.GetName()
			}
			// An object that cannot be read has no earlier deletion.
			_ = call.Client{Serve: s.answer}.Do(ctx, http.MethodGet, path, nil, &current)
		}
		run.stamp(resource, object, stamp.DeletionOf(&current))
	})
}

// filters is the part of the stock handler chain that can change an answer.
func filters(handler http.Handler, c *genericserver.Config) http.Handler {
	handler = endpointfilters.WithAuthorization(handler, c.Authorization.Authorizer, c.Serializer)
	handler = impersonation.WithImpersonation(handler, c.Authorization.Authorizer, c.Serializer)
	return endpointfilters.WithWarningRecorder(handler)
}

// requireToken guards the listener, by which only the server itself comes in.
func requireToken(token string, handler http.Handler) http.Handler {
	self := &user.DefaultInfo{Name: user.APIServerUser, Groups: []string{user.SystemPrivilegedGroup, user.AllAuthenticated}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		info, err := call.Info(r)
		if err != nil || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			call.Write(w, call.Failure(apierrors.NewUnauthorized("Unauthorized")))
			return
		}
		ctx := request.WithUser(request.WithRequestInfo(audit.WithAuditContext(r.Context()), info), self)
		handler.ServeHTTP(w, r.WithContext(ctx))
	})
}

// route passes a request to the part of the server that answers it.
func route(kube *genericserver.GenericAPIServer, schemas http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case strings.HasPrefix(path, "/openapi/"):
			schemas.ServeHTTP(w, r)
		case path == "/healthz" || path == "/livez" || path == "/readyz":
			_, _ = w.Write([]byte("ok"))
		default:
			kube.Handler.Director.ServeHTTP(w, r)
		}
	})
}
