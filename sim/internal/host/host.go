// Package host is the boundary between a run and the ways of running an operator:
// in the test's process, in lockstep, or as a binary in real time. Each has a package below this one.
package host

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/internal/outside"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/internal/store"
	"github.com/settle/settle/sim/internal/streams"
	"github.com/settle/settle/sim/trace"
)

const (
	// APIAddress is a multicast address, to which no connection can be opened: a
	// client that gets round the simulator's transport reaches nothing.
	APIAddress = "239.88.0.1"
	// BootTime is how long a process in virtual time has to itself after it starts, so that its caches have synced.
	BootTime = time.Second
	// WebhookTimeout is the longest that Kubernetes lets a webhook take.
	WebhookTimeout = 30 * time.Second
	// MaxLogs bounds the lines kept of one reconcile.
	MaxLogs = 50
)

// ErrNotModelled is the answer to a call that nothing in the simulation answers.
var ErrNotModelled = errors.New("the simulator does not model this call")

// Host runs one life of the operator. Its methods but Stop and Stacks are called on the scheduler's goroutine.
type Host interface {
	// Boot starts the operator, and serves it until it has filled its caches.
	Boot()
	// Stop ends the operator without warning. It is called outside the bubble, perhaps twice.
	Stop()
	// Resync replays every cached object to the operator's event handlers.
	Resync()
	// Webhook answers a call from the server, and serves the operator's own requests meanwhile.
	Webhook(*outside.Hook)
	// Wait moves the clock through a lull, to limit at the latest. It returns once the operator has something to do.
	Wait(lull sched.Lull, limit time.Time)
	// Rests is asked when nothing has changed for the whole horizon. It reports whether the operator is still idle.
	Rests() bool
	// Stacks describes where the running reconciles are. It is called outside the bubble.
	Stacks() string
}

// Life is what a run offers to a host.
type Life struct {
	Simulator
	// Context ends when the operator is killed.
	Context context.Context
	// Predecessor ran the life before this one, if there was one.
	Predecessor Host
	// Number counts the lives of a run from 0.
	Number    int
	Seed      uint64
	Epoch     time.Time
	Scheduler *sched.Scheduler
	Gate      *sched.Gate
	Pace      *sched.Pace
	Store     *store.Store
	Mapper    meta.RESTMapper
	// Account is the ServiceAccount that the operator runs as, if any.
	Account client.ObjectKey
	// Patience is how long the operator may make no step in real time.
	Patience time.Duration
	// Exact is true while short cuts are off.
	Exact bool
}

// Simulator serves an operator, and hears what became of it.
type Simulator interface {
	// CallAPI, CallApplication, Exec and Ask block until the scheduler has served them.
	CallAPI(*http.Request, Origin) (*http.Response, error)
	CallApplication(*http.Request, Origin) (*http.Response, error)
	// Exec answers pods/exec. If the Pod does not run, the error is the server's refusal.
	Exec(*http.Request, Origin) (streams.Result, error)
	// Dial connects to a stand-in.
	Dial(network, address string, from Origin) (net.Conn, error)
	// Ask runs question on the scheduler's goroutine, as a call of the operator's.
	Ask(key string, question func()) error
	// Unanswered records a call that nothing models, and returns the caller's error.
	Unanswered(what string, from Origin) error
	// ReplayWatches sends every object again, which an informer takes for a resync.
	ReplayWatches()

	// StartPass records a reconcile and counts it against the bound. timed is true if a timer caused it.
	StartPass(controller string, object client.ObjectKey, timed bool) *Pass
	// EndPass takes the reconcile's error message, if it has one.
	EndPass(p *Pass, message string)
	// CurrentPass returns the running reconcile that started last, if any runs.
	CurrentPass() *Pass
	// Log files a line under a reconcile, for reports. Print takes every line, whole.
	Log(p *Pass, line string)
	Print(line string)
	Progress() Progress
	Record(*trace.Entry)

	// Panicked, Exited, Hung and GiveUp end the current Settle.
	Panicked(value, stack string, from Origin)
	Exited(summary, output string, from Origin)
	// Hung is for an operator that made no step in real time.
	Hung(detail string)
	// GiveUp is for an obstacle that is no fault of the operator's logic.
	GiveUp(detail string)

	// Outside runs job in real time.
	Outside(job func())
	// Pulse tells the run's watchdog that a wait in real time is expected.
	Pulse()
	// BubbleStacks returns the stacks of the run's goroutines that keep accepts.
	BubbleStacks(keep func(stack string) bool) string
	// Cleanup registers what to undo, outside the bubble, when the whole run ends.
	Cleanup(func())
}

// Progress counts a run's changes that are not idle, the events that reached the operator, and the calls of Settle.
type Progress struct{ Changes, Deliveries, Settles int }

// Pass is one reconcile.
type Pass struct {
	Entry   *trace.Entry
	Started time.Time
	// Timed is true if a timer caused it, and not an event.
	Timed bool
	// Object is empty if the host cannot see what is being reconciled.
	Object client.ObjectKey
	// LastChange is when it last changed something.
	LastChange time.Time
}

// Origin says where in the operator a call comes from. Every field is optional.
type Origin struct {
	Pass   *Pass
	Frames []trace.Frame
	// Served runs on the scheduler's goroutine with the status of a request's answer.
	Served func(code int)
}

// Boot gives a new process in virtual time its BootTime. No reconcile starts meanwhile.
func (l *Life) Boot(wait func(sched.Lull, time.Time)) {
	l.Scheduler.Until(time.Now().Add(BootTime), wait, func(a sched.Action) bool { return a.Actor == trace.Operator && a.Class != sched.Work }, func() bool { return false })
}

// AwaitWebhook serves the calls that a webhook makes, which are those after the serial number before, until it is done.
func (l *Life) AwaitWebhook(before int, wait func(sched.Lull, time.Time), done func() bool) {
	l.Scheduler.Until(time.Now().Add(WebhookTimeout+time.Second), wait, func(a sched.Action) bool {
		return a.Actor == trace.Operator && (a.Class == sched.Delivery || a.Class == sched.Call && a.Serial > before)
	}, done)
}
