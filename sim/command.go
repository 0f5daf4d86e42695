package sim

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/settle/settle/sim/internal/child"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// Command is an operator that runs as a process of its own, on Linux or macOS.
// The cluster keeps its virtual time but the process has the real clock, so its
// schedule is not repeatable.
//
// Besides KUBECONFIG, it finds free ports in SETTLE_WEBHOOK_PORT and
// SETTLE_PORT_1 to SETTLE_PORT_4, and tls.crt and tls.key in the folder
// SETTLE_WEBHOOK_CERTS, which is controller-runtime's default one.
type Command struct {
	// Args are the program and its arguments.
	Args []string
	// Env adds to this process's environment, as NAME=value.
	Env []string
	Dir string
	// WebhookPort is for a program that cannot be told to use SETTLE_WEBHOOK_PORT.
	// Simulations in other processes then take turns at it.
	WebhookPort int
	// Quiet is how long the process must be idle for the cluster to be at rest.
	// The default is 250 ms. It is four times that while something is amiss.
	Quiet time.Duration
	// Confirm replaces Quiet under Limits.EveryPoll, and must exceed the timers on
	// which the operator's progress depends. The default is 16 s. It is doubled
	// while something is amiss.
	Confirm time.Duration
}

const (
	defaultQuiet   = 250 * time.Millisecond
	defaultConfirm = 16 * time.Second
	// bootQuiet outlasts the 100 ms polls by which caches are waited for.
	bootQuiet = 250 * time.Millisecond
	// portTries is how often to start a process that finds a port taken: the free
	// ones that it is given are not reserved.
	portTries = 3
	// keptLines is how much output is kept to explain an exit.
	keptLines = 200
)

// binary is the part of a process that runs outside this one. It belongs to the scheduler's goroutine.
type binary struct {
	*child.Process
	Command
	owner *process
	// exit is set once it has ended of its own accord.
	exit   error
	output []string
	booted bool
	// watches counts those that it has opened, and lost holds by path those that a fault broke.
	watches int
	lost    map[string]int
	// changes and deliveries are the activity's counts when it last looked.
	changes, deliveries int
	bursts
}

// outside runs job in real time.
func (w *world) outside(job func()) {
	w.mustReachServer(w.link.Do(func(context.Context, server.Server) { job() }, nil))
}

// bootCommand starts the binary and serves it until it has filled its caches.
func (p *process) bootCommand(command Command) {
	w := p.world
	command.Quiet, command.Confirm = cmp.Or(command.Quiet, defaultQuiet), cmp.Or(command.Confirm, defaultConfirm)
	cancel := p.kill
	p.kill = func() {
		cancel()
		w.outside(p.stopBinary)
	}
	options := child.Options{Args: command.Args, Env: command.Env, Dir: command.Dir, WebhookPort: command.WebhookPort, Clock: p.clock, Waiting: func() { w.pulse.Add(1) }}
	for try := 1; ; try++ {
		b := &binary{Command: command, owner: p, lost: map[string]int{}, bursts: bursts{heard: map[string]bool{}}}
		var err error
		w.outside(func() {
			if b.Process, err = child.Start(options); err == nil {
				p.mu.Lock()
				defer p.mu.Unlock()
				p.binary = b
			}
		})
		if err != nil {
			w.interrupt(&Unrest{Cause: Exited, Detail: "the operator did not start: " + err.Error()})
			return
		}
		w.scheduler.Add(b.offer)
		if b.boot(); b.exit == nil || try == portTries || !b.said("address already in use") {
			if b.booted = true; b.exit != nil {
				b.reportExit()
			}
			return
		}
		w.outside(b.Stop)
	}
}

// stopBinary must be called outside the bubble.
func (p *process) stopBinary() {
	p.mu.Lock()
	b := p.binary
	p.mu.Unlock()
	if b != nil {
		b.Stop()
	}
}

func (b *binary) boot() {
	w := b.owner.world
	for b.exit == nil {
		if _, stepped := w.scheduler.Step(func(a sched.Action) bool { return a.Actor == trace.Operator }); stepped {
			continue
		}
		var linger time.Duration
		if b.watches == 0 {
			linger = w.Patience
		}
		if b.wait(bootQuiet, linger) == child.HasNews {
			continue
		}
		if b.watches == 0 {
			w.interrupt(&Unrest{Cause: Busy, Detail: fmt.Sprintf(
				"the operator has watched nothing after %v: it must reach the cluster through the file that KUBECONFIG names\n%s", w.Patience, b.tail())})
		}
		return
	}
}

func (b *binary) offer(agenda *sched.Agenda) bool {
	if b.owner.ctx.Err() != nil || b.exit != nil {
		return false
	}
	if b.HasNews() {
		agenda.Offer(sched.Action{Class: sched.Delivery, Actor: trace.Operator, Key: "its own process", Do: b.receive})
	}
	return true
}

func (b *binary) receive() {
	news := b.Take()
	b.output = append(b.output, news.Lines...)
	b.output = b.output[max(0, len(b.output)-keptLines):]
	for _, line := range news.Lines {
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
	w := b.owner.world
	summary := fmt.Sprintf("the operator exited (%v): %s", b.exit, child.LastWords(b.output))
	w.record(&trace.Entry{Kind: trace.Exit, Actor: trace.Operator, Message: summary, Within: b.current().entry})
	cause := Exited
	// These tell of the machine, and not of the operator.
	if b.said("address already in use") || b.said("leader election lost") {
		cause = Busy
	}
	w.interrupt(&Unrest{Cause: cause, Detail: summary + "\n" + b.tail()})
}

func (b *binary) said(words string) bool { return strings.Contains(b.tail(), words) }

// tail is the end of its output, or the start of a crash's dump.
func (b *binary) tail() string {
	const shown = 30
	from := max(0, len(b.output)-shown)
	for i, line := range b.output[:from] {
		if strings.HasPrefix(line, "panic: ") {
			from = i
			break
		}
	}
	var lines []string
	for _, line := range b.output[from:min(from+shown, len(b.output))] {
		lines = append(lines, child.Gist(line))
	}
	return strings.Join(lines, "\n")
}
