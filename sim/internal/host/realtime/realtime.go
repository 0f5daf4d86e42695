// Package realtime hosts an operator's binary, in any language, on the real clock.
// Its reconciles cannot be seen, and its idleness has to be waited for.
package realtime

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/settle/settle/sim/internal/child"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

const (
	defaultQuiet   = 250 * time.Millisecond
	defaultConfirm = 16 * time.Second
	// syncQuiet outlasts the 100 ms polls by which caches are waited for.
	syncQuiet = 250 * time.Millisecond
	// startLinger is how long a process that has begun to watch may take to watch a custom resource.
	startLinger = 5 * time.Second
	// portTries is how often to start a process that finds a port taken: the free
	// ones that it is given are not reserved.
	portTries = 3
	// keptLines is how much output is kept to explain an exit.
	keptLines = 200
)

// Options describe a binary, as sim.Command does.
type Options struct {
	Args, Env      []string
	Dir            string
	HostNetwork    bool
	WebhookPort    int
	Quiet, Confirm time.Duration
}

// LongestWait is how long the host may wait for the binary to be idle.
func (o Options) LongestWait() time.Duration {
	return max(relistLimit, 2*cmp.Or(o.Confirm, defaultConfirm))
}

// binary belongs to the scheduler's goroutine, except that mu guards process for Stop.
type binary struct {
	*host.Life
	Options
	// clock passes from each life to the next.
	clock *child.Clock

	mu      sync.Mutex
	process *child.Process

	// exit is set once it has ended of its own accord.
	exit   error
	output []string
	booted bool
	// watches counts those that it has opened, and lost holds by resource those that a fault broke.
	watches int
	lost    map[string]int
	// watchesCustom is true once it watches a custom resource, before which it is still starting.
	watchesCustom bool
	// seen is the run's progress when it last looked.
	seen host.Progress
	// announced is the last Settle whose wait the user was told of.
	announced int
	// hooks counts the webhook calls that are under way.
	hooks int
	bursts
}

// New returns the host of one life.
func New(life *host.Life, o Options) host.Host {
	o.Quiet, o.Confirm = cmp.Or(o.Quiet, defaultQuiet), cmp.Or(o.Confirm, defaultConfirm)
	b := &binary{Life: life, Options: o, clock: &child.Clock{Epoch: life.Epoch}, lost: map[string]int{}, bursts: bursts{heard: map[string]bool{}}}
	if before, ok := life.Predecessor.(*binary); ok {
		b.clock = before.clock
	}
	return b
}

func (b *binary) Boot() {
	options := child.Options{Args: b.Args, Env: b.Env, Dir: b.Dir, HostNetwork: b.HostNetwork, WebhookPort: b.WebhookPort, Clock: b.clock, Waiting: b.Pulse}
	for try := 1; ; try++ {
		var err error
		b.Outside(func() {
			var started *child.Process
			if started, err = child.Start(options); err == nil {
				b.mu.Lock()
				defer b.mu.Unlock()
				b.process = started
			}
		})
		if b.exit, b.output, b.watches = err, nil, 0; err != nil {
			b.Exited("the operator did not start: "+err.Error(), "", host.Origin{})
			return
		}
		if try == 1 {
			b.Scheduler.Add(b.offer)
		}
		if b.fillCaches(); b.exit == nil || try == portTries || !b.said("address already in use") {
			if b.booted = true; b.exit != nil {
				b.reportExit()
			}
			return
		}
		b.Outside(b.Stop)
	}
}

func (b *binary) Stop() {
	b.mu.Lock()
	process := b.process
	b.mu.Unlock()
	if process != nil {
		process.Stop()
	}
}

func (b *binary) Resync() { b.ReplayWatches() }

// Stacks has nothing to tell: no reconcile of a binary is seen to block.
func (*binary) Stacks() string { return "" }

func (b *binary) fillCaches() {
	for b.exit == nil {
		if _, stepped := b.Scheduler.Step(func(a sched.Action) bool { return a.Actor == trace.Operator }); stepped {
			continue
		}
		var linger time.Duration
		if b.watches == 0 {
			linger = b.Patience
		} else if !b.watchesCustom {
			linger = min(b.Patience, startLinger)
		}
		if b.wait(syncQuiet, linger) == child.HasNews {
			continue
		}
		if b.watches == 0 {
			b.GiveUp(fmt.Sprintf("the operator has watched nothing after %v: it must reach the cluster through the file that KUBECONFIG names\n%s", b.Patience, b.tail()))
		}
		return
	}
}

func (b *binary) offer(agenda *sched.Agenda) bool {
	if b.Context.Err() != nil {
		return false
	}
	if b.exit == nil && b.process.HasNews() {
		agenda.Offer(sched.Action{Class: sched.Delivery, Actor: trace.Operator, Key: "its own process", Do: b.receive})
	}
	return true
}

func (b *binary) receive() {
	news := b.process.Take()
	b.output = append(b.output, news.Lines...)
	b.output = b.output[max(0, len(b.output)-keptLines):]
	for _, line := range news.Lines {
		b.Print(line)
		b.hear(line)
	}
	for _, x := range news.Exchanges {
		b.accept(x)
	}
	if b.exit = news.Exit; b.exit != nil && b.booted {
		b.reportExit()
	}
}

func (b *binary) reportExit() {
	summary := fmt.Sprintf("the operator exited (%v): %s", b.exit, child.LastWords(b.output))
	// These tell of the machine, and not of the operator.
	if b.said("address already in use") || b.said("leader election lost") {
		b.GiveUp(summary + "\n" + b.tail())
		return
	}
	b.Exited(summary, b.tail(), host.Origin{Pass: b.current()})
}

func (b *binary) said(words string) bool { return strings.Contains(b.tail(), words) }

func (b *binary) tail() string { return child.Tail(b.output) }
