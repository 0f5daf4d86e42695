// Package inprocess hosts an operator's Setup function on a Manager inside the run's synctest bubble.
package inprocess

import (
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/internal/streams"
)

// Operator holds the fields of sim.Operator that this host reads.
type Operator struct {
	Scheme     *runtime.Scheme
	Setup      func(manager.Manager) error
	Options    func(*manager.Options)
	Client     func(*rest.Config)
	Interleave bool
	// ModelsExec and ModelsHTTP say which calls the model of the application answers.
	ModelsExec, ModelsHTTP bool
}

type process struct {
	*host.Life
	Operator
	webhooks *http.ServeMux

	mu sync.Mutex
	// streams is set where the model answers pods/exec.
	streams   *streams.Server
	informers []*informer
}

// New returns the host of one life.
func New(life *host.Life, operator Operator) host.Host {
	return &process{Life: life, Operator: operator, webhooks: http.NewServeMux()}
}

func (p *process) Boot() {
	var err error
	if p.Outside(func() { err = p.capture() }); err != nil {
		p.GiveUp("the operator did not start: " + err.Error())
		return
	}
	go func() {
		defer p.recoverPanic(nil)
		p.Exited(fmt.Sprintf("the operator exited: %v", p.runManager()), "", host.Origin{})
	}()
	p.Life.Boot(p.Wait)
}

// capture leads to the simulator what the operator can reach without its Manager.
func (p *process) capture() error {
	restore, err := p.captureEnvironment()
	if err != nil {
		return err
	}
	if p.Cleanup(restore); p.ModelsHTTP {
		p.Cleanup(captureHTTP())
	}
	if p.ModelsExec {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.streams, err = streams.Listen()
	}
	return err
}

// Stop has little to do, since the goroutines end with the life's context.
func (p *process) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.streams != nil {
		p.streams.Close()
	}
}

func (p *process) Wait(lull sched.Lull, limit time.Time) { p.Scheduler.Sleep(lull, limit) }

func (*process) Rests() bool { return true }

func (p *process) Stacks() string {
	return p.BubbleStacks(func(stack string) bool { return strings.Contains(stack, "inprocess.(*process).reconcile(") })
}

// recoverPanic must be deferred. It reports a panic and stores it in *err, if err is set.
func (p *process) recoverPanic(err *error) {
	value := recover()
	if value == nil {
		return
	}
	if err != nil {
		*err = fmt.Errorf("panic: %v", value)
	}
	p.Panicked(fmt.Sprint(value), string(debug.Stack()), host.Origin{Pass: p.CurrentPass(), Frames: callers()})
}
