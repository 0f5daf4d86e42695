// Package embedded runs the real kube-apiserver inside the process, on a memory
// store. It needs no binary, and gives the same answers for the same seed.
//
// A process has one such server, which every handle from New shares. Handles
// take turns: each Reset installs the CRDs of its handle. They must all ask for
// the same flags.
package embedded

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/install"
)

// New returns a handle on the embedded server, with the CRDs, webhooks and API
// server flags of env, which may be nil. The first Reset starts the server.
func New(env *envtest.Environment) server.Server {
	return &handle{Environment: install.NewEnvironment(env)}
}

type handle struct {
	install.Environment
	api atomic.Pointer[apiServer]
}

// process holds the one server. Its feature gates and metrics are global, so there cannot be two.
var process struct {
	sync.Mutex
	api   *apiServer
	flags []string
}

func shared(ctx context.Context, flags []string) (*apiServer, error) {
	process.Lock()
	defer process.Unlock()
	if process.api == nil {
		api, err := start(context.WithoutCancel(ctx), flags)
		if err != nil {
			return nil, fmt.Errorf("starting the embedded API server: %w", err)
		}
		process.api, process.flags = api, flags
	}
	if !slices.Equal(flags, process.flags) {
		return nil, fmt.Errorf("the embedded API server of this process runs with the flags %q and cannot change to %q: move the tests that need other flags to another package, or use envtest", process.flags, flags)
	}
	return process.api, nil
}

func (*handle) Name() string { return "embedded" }

func (h *handle) Reset(ctx context.Context, setup server.Setup) error {
	config, err := h.Config()
	if err != nil {
		return err
	}
	api, err := shared(ctx, config.Flags)
	if err != nil {
		return err
	}
	h.api.Store(api)
	return api.reset(ctx, config, setup)
}

func (h *handle) Serve(ctx context.Context, req server.Request) (server.Response, error) {
	api := h.api.Load()
	if api == nil {
		return server.Response{}, call.ErrNotStarted
	}
	return api.serve(ctx, req)
}

func (h *handle) Changes(context.Context) ([]server.Change, error) {
	api := h.api.Load()
	if api == nil {
		return nil, call.ErrNotStarted
	}
	return api.ledger.takeChanges()
}

// Close leaves the server running: it holds nothing outside the process.
func (*handle) Close() error { return nil }
