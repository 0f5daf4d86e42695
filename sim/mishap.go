package sim

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/trace"
)

// applicationTimeout is how long a call that times out hangs, unless the operator gives it up sooner.
const applicationTimeout = 30 * time.Second

var errApplicationFailed = errors.New("injected fault: the application failed")

// mishap is what an ApplicationError does to one call. The zero mishap does nothing.
type mishap struct{ fault.Fault }

// beginCall records a call to the application, on the scheduler's goroutine.
func (p *process) beginCall(what string, body []byte, from host.Origin) mishap {
	w := p.world
	w.record(&trace.Entry{Kind: trace.Call, Actor: trace.Operator, Message: what, Body: body, Frames: from.Frames, Within: entryOf(from.Pass)})
	for _, a := range w.faults.armed {
		if a.Kind == fault.ApplicationError && a.Count > 0 && w.nested == 0 && a.fires() {
			w.recordFault(a.Fault)
			return mishap{a.Fault}
		}
	}
	return mishap{}
}

func (m mishap) happens() bool { return m.Kind != "" }

// reaches reports whether the application gets the call.
func (m mishap) reaches() bool { return !m.happens() || m.Applied }

// endure returns the caller's error, after the wait that a timeout takes.
func (m mishap) endure(ctx context.Context, p *process) error {
	switch {
	case m.Error == fault.Internal:
		return errApplicationFailed
	case m.Error == fault.Timeout:
		select {
		case <-time.After(applicationTimeout):
		case <-ctx.Done():
		case <-p.ctx.Done():
		}
		p.world.scheduler.Wake()
		return os.ErrDeadlineExceeded
	case m.Applied:
		return syscall.ECONNRESET
	}
	return syscall.ECONNREFUSED
}
