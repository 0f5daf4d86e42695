package sim

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/host/inprocess"
	"github.com/settle/settle/sim/internal/outside"
	"github.com/settle/settle/sim/internal/quiet"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// turn gives one run at a time the process's server and environment.
var turn sync.Mutex

// prepareProcess sets up what all runs share.
var prepareProcess = sync.OnceValue(func() error {
	quiet.Logs()
	return errors.Join(allowSeeding(), inprocess.Prepare())
})

// Run is one simulation. Its methods are called from ordinary goroutines.
type Run struct {
	world  *world
	client client.Client

	mu sync.Mutex
	// broken is why the bubble takes no more jobs.
	broken error
	closed bool
}

// TB is the part of testing.TB that Test needs. GinkgoT() provides it too.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Test starts a run that ends with the test.
func Test(t TB, config Config) *Run {
	t.Helper()
	r, err := Start(config)
	if err != nil {
		t.Fatalf("settle: %v", err)
	}
	t.Cleanup(r.Close)
	return r
}

// Start empties the server and starts the operator. It waits until any other
// run in the process has been closed.
func Start(config Config) (*Run, error) {
	config, err := config.complete()
	if err != nil {
		return nil, err
	}
	if err := prepareProcess(); err != nil {
		return nil, err
	}
	turn.Lock()
	r := &Run{world: newWorld(config)}
	if err := r.start(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Run) start() error {
	w := r.world
	setup := server.Setup{Now: w.epoch, Seed: w.Seed, Webhooks: w.link}
	if w.Cluster != nil {
		if err := w.Cluster.Configure(&setup); err != nil {
			return err
		}
	}
	setup.Objects = append(setup.Objects, w.Objects...)
	var resetErr error
	err := w.link.Do(
		func(ctx context.Context, s server.Server) { resetErr = s.Reset(ctx, setup) },
		func(hook *outside.Hook) {
			http.Error(hook.Answer, "the operator has not started yet", http.StatusServiceUnavailable)
		},
	)
	if err = errors.Join(err, resetErr); err != nil {
		return err
	}
	if w.discovery, err = discoveryOf(w.Server, w.link); err != nil {
		return err
	}
	if r.client, err = client.New(host.RESTConfig(userTransport{r}), client.Options{Scheme: w.Operator.Scheme, Mapper: w.discovery.mapper}); err != nil {
		return err
	}
	return r.do(func() error {
		if err := w.begin(); err != nil {
			return err
		}
		return w.joinApplication()
	})
}

// do runs job on the scheduler's goroutine.
func (r *Run) do(job func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broken != nil {
		return r.broken
	}
	var jobErr error
	err := r.world.bubble.Do(func() { jobErr = job() }, r.world.pulse.Load, r.world.Patience)
	if stuck := (*outside.StuckError)(nil); errors.As(err, &stuck) {
		err = &Unrest{Cause: Stuck, Detail: stuck.Error()}
	}
	if err != nil {
		r.broken = err
		return err
	}
	return jobErr
}

// Close stops the operator and lets the next run start. The server stays up.
func (r *Run) Close() {
	patience := r.world.Patience
	if r.do(r.world.end) != nil {
		patience = 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return
	}
	r.closed, r.broken = true, outside.ErrClosed
	if p := r.world.currentProcess(); p != nil {
		p.host.Stop()
	}
	r.world.link.Close()
	r.world.bubble.Close(patience)
	r.world.cleanUp()
	turn.Unlock()
}

// Client reads and writes the server directly, as the user. It cannot watch.
func (r *Run) Client() client.Client { return r.client }

// Settle runs until the cluster has been at rest for the horizon. If it does
// not come to rest, the error is an [*Unrest].
func (r *Run) Settle() error {
	err := r.do(r.world.settle)
	if unrest := (*Unrest)(nil); errors.As(err, &unrest) && unrest.Cause == Blocked {
		unrest.Detail += "\n" + r.world.currentProcess().host.Stacks()
	}
	return err
}

// Advance runs for d of virtual time.
func (r *Run) Advance(d time.Duration) error {
	return r.do(func() error { return r.world.advance(d) })
}

// Inject starts a fault. One that waits for requests or events lapses at the
// end of the next Settle.
func (r *Run) Inject(f fault.Fault) error {
	if !slices.Contains(fault.Kinds(), f.Kind) {
		return fmt.Errorf("unknown kind of fault %q: choose from %v", f.Kind, fault.Kinds())
	}
	return r.do(func() error { return r.world.inject(f) })
}

// Resync replays every cached object to the operator's event handlers, as its
// informers do every ten hours.
func (r *Run) Resync() error {
	return r.do(func() error {
		r.world.process.host.Resync()
		return nil
	})
}

// Restart replaces the operator by a new process.
func (r *Run) Restart() error { return r.Upgrade(r.world.Operator) }

// Upgrade replaces the operator by another build.
func (r *Run) Upgrade(next Operator) error {
	if _, err := next.Prepare(); err != nil {
		return err
	}
	return r.do(func() error {
		if next.Application.New != nil {
			next.Application = r.world.Operator.Application // it outlives the operator
		}
		r.world.Operator = next
		r.world.restart()
		return r.world.takeUnrest()
	})
}

// State returns the objects as they are now.
func (r *Run) State() State {
	var state State
	if r.do(func() error { state = r.world.state(); return nil }) != nil {
		return State{}
	}
	return state
}

// Trace returns what has happened so far.
func (r *Run) Trace() trace.Trace {
	r.world.mu.Lock()
	defer r.world.mu.Unlock()
	return slices.Clip(r.world.trace)
}
