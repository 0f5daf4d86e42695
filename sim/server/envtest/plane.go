package envtest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/install"
)

// plane is one kube-apiserver with its etcd.
type plane struct {
	processes *envtest.ControlPlane
	host      string
	transport http.RoundTripper
	journal   *journal
	webhooks  *webhookListener
	crds      crdState
}

// ownFlags come last. With a watch cache, a list could be older than Changes.
var ownFlags = []string{
	"--advertise-address=127.0.0.1", "--bind-address=127.0.0.1", "--endpoint-reconciler-type=none",
	"--watch-cache=false", "--etcd-compaction-interval=0", "--etcd-prefix=/registry", "--enable-priority-and-fairness=false",
}

func startPlane(ctx context.Context, env *envtest.Environment, flags []string, plugins string) (_ *plane, err error) {
	dir, err := binaries(env)
	if err != nil {
		return nil, err
	}
	timeout, log := cmp.Or(env.ControlPlaneStartTimeout, 2*time.Minute), &lastLines{}
	var output io.Writer = log
	if env.AttachControlPlaneOutput {
		output = io.MultiWriter(log, os.Stderr)
	}
	api := &envtest.APIServer{Path: filepath.Join(dir, "kube-apiserver"), StartTimeout: timeout, StopTimeout: timeout, Err: output}
	// envtest turns ServiceAccount admission off, unlike any real cluster.
	arguments := api.Configure().Disable("disable-admission-plugins")
	for _, flag := range flags {
		name, value, valued := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		if !valued {
			value = "true"
		}
		arguments.AppendNoDefaults(name, value)
	}
	for _, flag := range ownFlags {
		name, value, _ := strings.Cut(flag[2:], "=")
		arguments.Set(name, value)
	}
	if plugins != "" {
		arguments.Append("enable-admission-plugins", plugins)
	}
	p := &plane{processes: &envtest.ControlPlane{
		APIServer: api,
		Etcd:      &envtest.Etcd{Path: filepath.Join(dir, "etcd"), StartTimeout: timeout, StopTimeout: timeout},
	}}
	defer func() {
		if err != nil {
			err = errors.Join(err, p.stop())
		}
	}()
	if err := p.processes.Start(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, log)
	}
	admin, err := p.processes.AddUser(envtest.User{Name: "admin", Groups: []string{user.SystemPrivilegedGroup}}, &rest.Config{DisableCompression: true})
	if err != nil {
		return nil, err
	}
	p.host = strings.TrimSuffix(admin.Config().Host, "/")
	if p.transport, err = rest.TransportFor(admin.Config()); err != nil {
		return nil, err
	}
	if p.webhooks, err = listenForWebhooks(); err != nil {
		return nil, err
	}
	if err := p.bootstrap(ctx); err != nil {
		return nil, err
	}
	p.journal, err = openJournal(ctx, p.processes.Etcd.URL.String())
	return p, err
}

// bootstrap waits for what the server creates after it reports ready, and adds
// the ServiceAccounts that a controller manager would.
func (p *plane) bootstrap(ctx context.Context) error {
	client := call.Client{Serve: p.send}
	await := func(path string) error {
		return call.Await(ctx, path, func() (bool, error) {
			err := client.Do(ctx, http.MethodGet, path, nil, nil)
			if apierrors.IsNotFound(err) {
				return false, nil
			}
			return true, err
		})
	}
	for _, namespace := range install.Namespaces {
		if err := cmp.Or(await("/api/v1/namespaces/"+namespace), install.Account(ctx, client, namespace)); err != nil {
			return err
		}
	}
	return await("/api/v1/namespaces/" + metav1.NamespaceDefault + "/services/kubernetes")
}

func (p *plane) stop() (err error) {
	if p.journal != nil {
		err = p.journal.close()
	}
	if p.webhooks != nil {
		err = errors.Join(err, p.webhooks.server.Close())
	}
	return errors.Join(err, p.processes.Stop())
}

// lastLines keeps the end of a log, which is where a server says why it gave up.
type lastLines struct {
	mu   sync.Mutex
	tail []byte
}

func (l *lastLines) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tail = append(l.tail, data...)
	l.tail = l.tail[max(0, len(l.tail)-2048):]
	return len(data), nil
}

func (l *lastLines) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(bytes.TrimSpace(l.tail))
}
