package sim

import (
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle/settle/sim/internal/outside"
)

// kubeconfig leads to the simulator without a socket: its auth provider
// replaces the client's transport.
const kubeconfig = `apiVersion: v1
kind: Config
current-context: settle
contexts: [{name: settle, context: {cluster: settle, user: settle}}]
clusters: [{name: settle, cluster: {server: "` + apiHost + `"}}]
users: [{name: settle, user: {auth-provider: {name: settle}}}]
`

// activeWorld is the run that process-wide state leads to.
var activeWorld atomic.Pointer[world]

func activeProcess() *process {
	if w := activeWorld.Load(); w != nil {
		return w.currentProcess()
	}
	return nil
}

var prepareProcess = sync.OnceValue(func() error {
	log.SetLogger(logr.New(logSink{activeProcess}))
	if err := allowSeeding(); err != nil {
		return err
	}
	return rest.RegisterAuthProviderPlugin("settle", func(string, map[string]string, rest.AuthProviderConfigPersister) (rest.AuthProvider, error) {
		return redirect{}, nil
	})
})

// captureProcess makes code that looks for a cluster by itself find w, and never a real one.
func captureProcess(w *world) (restore func(), err error) {
	if err := prepareProcess(); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "settle-")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(file, []byte(kubeconfig), 0o600); err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	restoreConfig, restoreInCluster := setenv("KUBECONFIG", file), setenv("KUBERNETES_SERVICE_HOST", "")
	activeWorld.Store(w)
	return func() {
		activeWorld.Store(nil)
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
	if p := activeProcess(); p != nil {
		return p.RoundTrip(r)
	}
	return nil, outside.ErrClosed
}
