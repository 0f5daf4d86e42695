package fake

import (
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/install"
)

// New returns a fake server with the CRDs of env, which may be nil.
func New(env *envtest.Environment) server.Server {
	return &fakeServer{Environment: install.NewEnvironment(env)}
}

type fakeServer struct {
	install.Environment

	mu       sync.Mutex
	store    *store
	revision int64 // outlives the store, so that it never goes back
}

func (*fakeServer) Name() string { return "fake" }

func (f *fakeServer) Reset(ctx context.Context, setup server.Setup) error {
	config, err := f.Config()
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.store, err = newStore(setup, &f.revision); err != nil {
		return err
	}
	client := call.Client{Serve: f.serve}
	for _, crd := range config.CRDs {
		if err := crd.Create(ctx, client); err != nil {
			return err
		}
	}
	f.store.changes = nil
	if err := install.Namespace(ctx, client, metav1.NamespaceDefault); err != nil {
		return err
	}
	for _, object := range slices.Concat(setup.Objects, config.Webhooks) {
		if err := install.Object(ctx, client, object); err != nil {
			return err
		}
	}
	return nil
}

func (f *fakeServer) Serve(ctx context.Context, req server.Request) (server.Response, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.store == nil {
		return server.Response{}, call.ErrNotStarted
	}
	return f.serve(ctx, req)
}

func (f *fakeServer) serve(ctx context.Context, req server.Request) (server.Response, error) {
	r, info, err := call.Parse(ctx, req)
	if err != nil {
		return server.Response{}, err
	}
	if err := call.RefuseDial(info); err != nil {
		return call.Failure(err), nil
	}
	s := f.store
	if !req.Now.IsZero() {
		s.now = req.Now
	}
	if !info.IsResourceRequest {
		return s.kinds.discovery(info.Path), nil
	}
	seen := len(s.changes)
	response := s.answer(operation{Request: r, info: info, body: req.Body})
	for _, change := range s.changes[seen:] {
		if namespace := install.NeedsAccount(change); namespace != "" && s.isActive(namespace) {
			if err := install.Account(ctx, call.Client{Serve: f.serve}, namespace); err != nil {
				return response, err
			}
		}
	}
	return response, nil
}

func (f *fakeServer) Changes(context.Context) ([]server.Change, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.store == nil {
		return nil, call.ErrNotStarted
	}
	changes := f.store.changes
	f.store.changes = nil
	return changes, nil
}

func (*fakeServer) Close() error { return nil }
