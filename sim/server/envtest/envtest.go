// Package envtest runs the stock kube-apiserver and etcd binaries, started by
// controller-runtime's envtest. It confirms findings, and reaches other
// versions of Kubernetes. It is slower than embedded and cannot be seeded.
package envtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/install"
)

// New returns a server with the CRDs, webhooks and API server flags of env, which
// may be nil. The first Reset starts the binaries and Close stops them. They come
// from env.BinaryAssetsDirectory, or else the folder named by KUBEBUILDER_ASSETS,
// or else bin/envtest in the root of the enclosing module.
func New(env *envtest.Environment) server.Server {
	if env == nil {
		env = &envtest.Environment{}
	}
	return &stock{Environment: install.NewEnvironment(env), env: env, planes: map[string]*plane{}}
}

type stock struct {
	install.Environment
	env *envtest.Environment
	// planes has one control plane for each set of extra admission plugins, which only a flag can turn on.
	planes  map[string]*plane
	current atomic.Pointer[plane]
}

func (*stock) Name() string { return "envtest" }

func (s *stock) Reset(ctx context.Context, setup server.Setup) error {
	config, err := s.Config()
	if err != nil {
		return err
	}
	plugins := strings.Join(slices.Compact(slices.Sorted(slices.Values(setup.AdmissionPlugins))), ",")
	if s.planes[plugins] == nil {
		started, err := startPlane(ctx, s.env, config.Flags, plugins)
		if err != nil {
			return fmt.Errorf("starting envtest: %w", err)
		}
		s.planes[plugins] = started
	}
	s.current.Store(s.planes[plugins])
	return s.planes[plugins].reset(ctx, config, setup)
}

func (s *stock) Serve(ctx context.Context, req server.Request) (server.Response, error) {
	p := s.current.Load()
	if p == nil {
		return server.Response{}, call.ErrNotStarted
	}
	return p.serve(ctx, req)
}

func (s *stock) Changes(ctx context.Context) ([]server.Change, error) {
	p := s.current.Load()
	if p == nil {
		return nil, call.ErrNotStarted
	}
	err := p.journal.catchUp(ctx)
	return p.journal.takeChanges(), err
}

func (s *stock) Close() (err error) {
	s.current.Store(nil)
	for _, p := range s.planes {
		err = errors.Join(err, p.stop())
	}
	clear(s.planes)
	return err
}

// binaries returns the folder that holds kube-apiserver and etcd.
func binaries(env *envtest.Environment) (string, error) {
	dir := env.BinaryAssetsDirectory
	if dir == "" {
		dir = os.Getenv("KUBEBUILDER_ASSETS")
	}
	if dir == "" {
		dir = filepath.Join(moduleRoot(), "bin", "envtest")
	}
	for _, name := range []string{"kube-apiserver", "etcd"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return "", fmt.Errorf("%w: run `make envtest`, or set KUBEBUILDER_ASSETS to a folder that holds kube-apiserver and etcd", err)
		}
	}
	return filepath.Abs(dir)
}

// moduleRoot is the working directory when no module encloses it.
func moduleRoot() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return "."
}
