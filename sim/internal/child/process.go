// Package child runs an operator's binary in real time, beside a simulation in
// virtual time. The binary's requests and output wait in an inbox until the
// scheduler takes them.
//
// Start, Stop, Wait and Webhook belong outside the bubble. The rest may be called anywhere.
package child

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/settle/settle/internal/base/sandbox"
)

// sparePorts is how many variables SETTLE_PORT_n there are.
const sparePorts = 4

// Options describe a process.
type Options struct {
	Args []string
	// Env adds to the few variables that a program needs to run.
	Env []string
	Dir string
	// HostNetwork leaves it on the machine's network, where it could have had one of its own.
	HostNetwork bool
	// WebhookPort is where it serves webhooks. Zero picks a free one.
	WebhookPort int
	Clock       *Clock
	// Waiting is called again and again while another simulation has the WebhookPort.
	Waiting func()
}

// Process is one life of a binary.
type Process struct {
	front       *front
	box         *sandbox.Box
	folder      string
	portLock    io.Closer
	webhookPort int
	stop        sync.Once
	// news is signalled when the inbox gains something.
	news   chan struct{}
	exited chan struct{}
	// unsent counts what the scheduler has answered and the socket has yet to take.
	unsent atomic.Int64

	mu     sync.Mutex
	inbox  News
	output LineCutter
	idle   idleness
}

// News is what a process has done since the scheduler last looked.
type News struct {
	Exchanges []*Exchange
	Lines     []string
	// Exit says how it ended, if it has.
	Exit error
	// woken makes Wait return although there is nothing to take.
	woken bool
}

func (n News) empty() bool { return len(n.Exchanges)+len(n.Lines) == 0 && n.Exit == nil && !n.woken }

// Start starts a process. It and all that it starts end with Stop, or with this program.
func Start(o Options) (_ *Process, err error) {
	p := &Process{news: make(chan struct{}, 1), exited: make(chan struct{})}
	defer func() {
		if err != nil {
			close(p.exited)
			p.Stop()
		}
	}()
	if o.WebhookPort != 0 && (o.HostNetwork || !sandbox.Isolates()) {
		if p.portLock, err = lockPort(o.WebhookPort, o.Waiting); err != nil {
			return nil, err
		}
	}
	if p.folder, err = os.MkdirTemp("", "settle-"); err != nil {
		return nil, err
	}
	if p.box, err = sandbox.New(sandbox.Options{Folder: p.folder, HostNetwork: o.HostNetwork, Output: lineWriter{p}}); err != nil {
		return nil, err
	}
	if p.front, err = newFront(p, o.Clock); err != nil {
		return nil, err
	}
	own, err := p.environment(o.WebhookPort)
	if err != nil {
		return nil, err
	}
	home := filepath.Join(p.folder, "home")
	if err := os.Mkdir(home, 0o700); err != nil {
		return nil, err
	}
	if err := p.box.Run(sandbox.Program{Args: o.Args, Dir: o.Dir, Env: slices.Concat(sandbox.Environment(home), o.Env, own)}); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.exited)
		status := p.box.Wait()
		p.tell(func(n *News) { n.Lines, n.Exit = append(n.Lines, p.output.flush()...), errors.New(status) })
	}()
	return p, nil
}

// environment writes the files that the process needs, and returns the variables that lead to them.
func (p *Process) environment(webhookPort int) ([]string, error) {
	identity, err := loopbackIdentity()
	if err != nil {
		return nil, err
	}
	// controller-runtime looks for its certificate here, below the temporary folder.
	certs, kubeconfig := filepath.Join(p.folder, "k8s-webhook-server", "serving-certs"), filepath.Join(p.folder, "kubeconfig")
	if err := errors.Join(
		os.MkdirAll(certs, 0o700),
		os.WriteFile(filepath.Join(certs, "tls.crt"), identity.chain, 0o600),
		os.WriteFile(filepath.Join(certs, "ca.crt"), identity.chain, 0o600),
		os.WriteFile(filepath.Join(certs, "tls.key"), identity.key, 0o600),
		os.WriteFile(kubeconfig, p.front.kubeconfig(identity), 0o600),
	); err != nil {
		return nil, err
	}
	ports, err := p.freePorts(1 + sparePorts)
	if err != nil {
		return nil, err
	}
	p.webhookPort = cmp.Or(webhookPort, ports[0])
	const local = "127.0.0.1,localhost,::1"
	proxy := p.front.proxyURL()
	env := []string{
		"KUBECONFIG=" + kubeconfig, "KUBERNETES_SERVICE_HOST=", "KUBERNETES_SERVICE_PORT=", "KUBERNETES_MASTER=", "TMPDIR=" + p.folder,
		"HTTP_PROXY=" + proxy, "HTTPS_PROXY=" + proxy, "http_proxy=" + proxy, "https_proxy=" + proxy, "NO_PROXY=" + local, "no_proxy=" + local,
		"SETTLE_WEBHOOK_CERTS=" + certs, "SETTLE_WEBHOOK_PORT=" + strconv.Itoa(p.webhookPort),
	}
	for i, port := range ports[1:] {
		env = append(env, fmt.Sprintf("SETTLE_PORT_%d=%d", i+1, port))
	}
	return env, nil
}

// Stop kills the process without warning, as a crash would, and reaps it.
func (p *Process) Stop() {
	p.stop.Do(func() {
		if p.box != nil {
			p.box.Stop()
		}
		<-p.exited
		if p.front != nil {
			p.front.close()
		}
		if _ = os.RemoveAll(p.folder); p.portLock != nil {
			_ = p.portLock.Close()
		}
	})
}

func (p *Process) tell(add func(*News)) {
	p.mu.Lock()
	add(&p.inbox)
	p.mu.Unlock()
	signal(p.news)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// HasNews reports whether Take would return anything.
func (p *Process) HasNews() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.inbox.empty()
}

// Take empties the inbox.
func (p *Process) Take() (news News) {
	p.mu.Lock()
	defer p.mu.Unlock()
	news, p.inbox = p.inbox, News{}
	return news
}
