// Package lockstep hosts a Go operator's own main, built by package build, in virtual time.
//
// The process runs only between an order and the turn that answers it, and the
// simulator waits meanwhile. Its clock, its random sources and the order of its
// goroutines thus depend on the seed alone.
package lockstep

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/settle/settle/sim/internal/child"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/host/lockstep/agent"
	"github.com/settle/settle/sim/internal/host/lockstep/build"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

const (
	// A process runs its timers ahead of the cluster for as long as it has been quiet, within these bounds. Should
	// a timer of one of Kubernetes' controllers fire meanwhile, the process's clock is ahead by no more than that.
	shortestLead = 10 * time.Millisecond
	longestLead  = time.Minute
)

// Options describe a program, as sim.Main does.
type Options struct {
	build.Program
	Args, Env    []string
	Files        map[string]string
	Certificates []string
	// Started, if set, is called with each new process.
	Started func(pid int)
}

// operator belongs to the scheduler's goroutine, except for what mu guards.
type operator struct {
	*host.Life
	Options
	// skew is how far the process's clock is ahead, so that a source seeded from the time differs by seed.
	skew time.Duration
	// next is the process's earliest timer, and spoke when it last said or heard anything.
	next, spoke time.Time
	// ahead is a turn that the cluster's clock has yet to reach.
	ahead *agent.Turn
	// ended is true once the process has exited or hung.
	ended bool
	// watching and serving are true once it has asked to fill a cache, and once it serves a webhook.
	watching, serving bool
	calls
	queues
	output

	mu      sync.Mutex
	process *process
	outbox  []agent.Message
}

// New returns the host of one life.
func New(life *host.Life, options Options) host.Host {
	return &operator{Life: life, Options: options, calls: newCalls(), queues: newQueues()}
}

func (o *operator) Boot() {
	random := rand.New(rand.NewPCG(o.Seed, uint64(o.Number)))
	o.skew = time.Duration(random.Int64N(int64(time.Millisecond)))
	now := o.itsTime(time.Now())
	var err error
	var first agent.Turn
	o.Outside(func() {
		var started *process
		if started, err = start(o.Options, o.Life, random.Uint64(), now); err == nil {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.process = started
		}
	})
	if err != nil {
		o.ended = true
		o.GiveUp("the operator did not start: " + err.Error())
		return
	}
	o.Scheduler.Exchange = o.exchange
	first, err = o.process.listen()
	o.accept(first, err)
	o.Life.Boot(o.Wait)

	// One that first makes its certificates, or asks about the cluster, needs longer, and perhaps a reconcile.
	paths := o.webhookPaths()
	if o.serving = len(paths) == 0; !o.serving {
		o.send(agent.Message{Kind: agent.Serving, Text: strings.Join(paths, " ")})
	}
	started := func() bool { return o.ended || o.watching && o.serving }
	o.Scheduler.Until(time.Now().Add(agent.StartLimit), o.Wait, func(a sched.Action) bool { return a.Actor == trace.Operator }, started)
	if !o.ended && !o.watching {
		o.GiveUp(fmt.Sprintf("the operator has watched nothing after %v of virtual time\n%s", agent.StartLimit, child.Tail(o.lines)))
	}
}

func (o *operator) Stop() {
	o.mu.Lock()
	p := o.process
	o.mu.Unlock()
	if p != nil {
		p.stop()
	}
}

func (o *operator) Resync() { o.ReplayWatches() }

func (*operator) Rests() bool { return true }

func (o *operator) Wait(lull sched.Lull, limit time.Time) {
	now, end := time.Now(), lull.End(limit)
	until := now.Add(min(max(now.Sub(o.spoke), shortestLead), longestLead))
	if end.Before(until) {
		until = end
	}
	if !o.ended && o.ahead == nil && !o.next.After(until) {
		turn, err := o.process.order(agent.Order{Now: o.itsTime(now), Until: o.itsTime(until)})
		if err != nil {
			o.accept(turn, err)
			return
		}
		if o.next = o.ourTime(turn.Next); len(turn.Messages) > 0 {
			o.ahead = &turn
		}
	}
	switch {
	case o.ahead != nil:
		lull.Next = lull.End(o.ourTime(o.ahead.Now))
	case !o.ended:
		lull.Next = lull.End(o.next)
	}
	o.Scheduler.Sleep(lull, limit)
}

// exchange lets the process take what it has been sent and run the timers that are due.
func (o *operator) exchange() (woke bool) {
	if o.ended || o.Context.Err() != nil {
		return false
	}
	o.mu.Lock()
	hasMail := len(o.outbox) > 0
	o.mu.Unlock()
	now := time.Now()
	if turn := o.ahead; turn != nil {
		if !hasMail && now.Before(o.ourTime(turn.Now)) {
			return false
		}
		o.ahead = nil
		o.accept(*turn, nil)
		return true
	}
	if !hasMail && now.Before(o.next) {
		return false
	}
	o.mu.Lock()
	mail := o.outbox
	o.outbox = nil
	o.mu.Unlock()
	// Goroutines have added these in any order.
	slices.SortStableFunc(mail, func(a, b agent.Message) int { return cmp.Compare(a.ID, b.ID) })
	if hasMail {
		o.spoke = now
	}
	o.accept(o.process.order(agent.Order{Now: o.itsTime(now), Messages: mail}))
	return true
}

// accept acts on a turn. err is set if the process ended instead.
func (o *operator) accept(turn agent.Turn, err error) {
	if err != nil {
		o.reportEnd(host.Origin{Pass: o.CurrentPass()})
		return
	}
	o.next = o.ourTime(turn.Next)
	for _, m := range turn.Messages {
		o.spoke = time.Now()
		o.receive(m)
	}
}

func (o *operator) receive(m agent.Message) {
	switch m.Kind {
	case agent.Request:
		o.request(m)
	case agent.Exec:
		o.exec(m)
	case agent.Dial:
		o.dial(m)
	case agent.Response, agent.Data, agent.Close:
		o.relay(m)
	case agent.Add, agent.Get, agent.Done:
		o.useQueue(m)
	case agent.Log:
		o.hear(m)
	case agent.Panic:
		o.Panicked(m.Text, string(m.Body), o.origin(m))
	case agent.Refused:
		_ = o.Unanswered(m.Text, o.origin(m)) // the process has its own error
	case agent.Serving:
		o.serving = true
	case agent.Exit:
		o.reportEnd(o.origin(m))
	}
}

func (o *operator) send(messages ...agent.Message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.outbox = append(o.outbox, messages...)
}

func (o *operator) origin(m agent.Message) host.Origin {
	frames := make([]trace.Frame, len(m.Frames))
	for i, f := range m.Frames {
		frames[i] = trace.Frame(f)
	}
	from := host.Origin{Frames: o.onDisk(trace.OwnFrames(frames))}
	if p := o.passes[m.Pass]; p != nil {
		from.Pass = p.Pass
	}
	return from
}

func (o *operator) onDisk(frames []trace.Frame) []trace.Frame {
	for i, f := range frames {
		frames[i].File = o.OnDisk(f.File)
	}
	return frames
}

func (o *operator) itsTime(t time.Time) int64 { return t.Add(o.skew).UnixNano() }
func (o *operator) ourTime(t int64) time.Time { return time.Unix(0, t).Add(-o.skew) }
