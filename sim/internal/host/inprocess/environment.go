package inprocess

import (
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle/settle/internal/base/scratch"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/outside"
)

// kubeconfig leads to the simulator without a socket: its auth provider
// replaces the client's transport.
const kubeconfig = `apiVersion: v1
kind: Config
current-context: settle
contexts: [{name: settle, context: {cluster: settle, user: settle}}]
clusters: [{name: settle, cluster: {server: "https://` + host.APIAddress + `"}}]
users: [{name: settle, user: {auth-provider: {name: settle}}}]
`

// active is the life that process-wide state leads to.
var active atomic.Pointer[process]

// Prepare sets up what is process-wide: controller-runtime's logger and the auth provider.
var Prepare = sync.OnceValue(func() error {
	log.SetLogger(logr.New(logSink{active.Load}))
	return rest.RegisterAuthProviderPlugin("settle", func(string, map[string]string, rest.AuthProviderConfigPersister) (rest.AuthProvider, error) {
		return redirect{}, nil
	})
})

// captureEnvironment makes code that looks for a cluster by itself find p, and never a real one.
func (p *process) captureEnvironment() (restore func(), err error) {
	dir, err := scratch.New("kubeconfig-")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(file, []byte(kubeconfig), 0o600); err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	restoreConfig, restoreInCluster := setenv("KUBECONFIG", file), setenv("KUBERNETES_SERVICE_HOST", "")
	active.Store(p)
	return func() {
		active.Store(nil)
		restoreConfig()
		restoreInCluster()
		_ = os.RemoveAll(dir)
	}, nil
}

// setenv ignores errors: os reports only malformed names.
func setenv(name, value string) (restore func()) {
	old, was := os.LookupEnv(name)
	_ = os.Setenv(name, value)
	return func() {
		if _ = os.Unsetenv(name); was {
			_ = os.Setenv(name, old)
		}
	}
}

type redirect struct{}

func (redirect) Login() error                                        { return nil }
func (r redirect) WrapTransport(http.RoundTripper) http.RoundTripper { return r }

func (redirect) RoundTrip(r *http.Request) (*http.Response, error) {
	if p := active.Load(); p != nil {
		return p.RoundTrip(r)
	}
	return nil, outside.ErrClosed
}
