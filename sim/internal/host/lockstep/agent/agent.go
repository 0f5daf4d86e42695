// Package agent is compiled into an operator, and lets it run only when the simulator says so.
//
// It may import only the standard library and package hooks. The patched runtime
// runs one goroutine at a time, until it blocks.
package agent

import (
	"bufio"
	"encoding/gob"
	"io"
	"runtime"
	"strings"
	"sync"

	"github.com/settle/settle/sim/internal/host/lockstep/hooks"
)

// collectEvery is after how many messages garbage is collected. The runtime's
// own pacing is off, since it would reorder goroutines.
const collectEvery = 2000

// Runtime is what the patched runtime offers.
type Runtime struct {
	// Idle returns once every other goroutine is blocked. It gives the time of the next timer.
	Idle func() int64
	// Clock moves the clock forward to now, and reads it.
	Clock func(now int64) int64
	// Reseed restarts the random source at a point that depends on the process's seed and on n.
	Reseed func(n uint64)
	// Tag returns this goroutine's number, which the goroutines that it starts inherit.
	Tag func() *int
	// Link leads to the simulator. While it is read or written, nothing else runs.
	Link io.ReadWriter
}

// Agent stands between an operator and the simulator.
type Agent struct {
	runtime Runtime
	say     *gob.Encoder

	// mu matters only if the limit on memory starts a collection, which interrupts goroutines.
	mu     sync.Mutex
	outbox []Message
	lastID int
	// receivers take the simulator's messages, by ID.
	receivers map[int]func(Message)
	network
	queues
}

// Start fills in the hooks and starts to take orders.
func Start(r Runtime) *Agent {
	a := &Agent{runtime: r, say: gob.NewEncoder(r.Link), receivers: map[int]func(Message){}}
	hooks.Output = func(data []byte) { a.send(Message{Kind: Log, Body: append([]byte(nil), data...)}) }
	hooks.Refused = func(what string) { a.send(Message{Kind: Refused, Text: what, Frames: callers()}) }
	hooks.Exec = a.exec
	a.hookQueues()
	go a.obey(gob.NewDecoder(bufio.NewReader(r.Link)))
	return a
}

// Exit says what is left to say, as the process ends.
func (a *Agent) Exit() {
	a.send(Message{Kind: Exit, Frames: callers()})
	a.report(0)
}

func (a *Agent) obey(hear *gob.Decoder) {
	var heard, collected uint64
	for next := a.runtime.Idle(); ; {
		a.report(next)
		var order Order
		if err := hear.Decode(&order); err != nil {
			panic(err)
		}
		if order.Stacks {
			dump := make([]byte, 16<<20)
			a.send(Message{Kind: Log, Body: dump[:runtime.Stack(dump, true)]})
			continue
		}
		if heard-collected >= collectEvery {
			collected = heard
			runtime.GC()
			next = a.runtime.Idle()
		}
		for next <= order.Now {
			next = a.runUntil(next)
		}
		a.runtime.Clock(order.Now)
		if len(order.Messages) > 0 {
			heard += uint64(len(order.Messages))
			// A stray draw, such as one of the collector's, then has no lasting effect.
			a.runtime.Reseed(heard)
			for _, m := range order.Messages {
				a.receive(m)
			}
			next = a.runtime.Idle()
		}
		for len(a.outbox) == 0 && next <= order.Until {
			next = a.runUntil(next)
		}
	}
}

func (a *Agent) runUntil(now int64) (next int64) {
	a.runtime.Clock(now)
	return a.runtime.Idle()
}

func (a *Agent) report(next int64) {
	a.mu.Lock()
	turn := Turn{Now: a.runtime.Clock(0), Next: next, Messages: a.outbox, Ran: newlyRun()}
	a.outbox = nil
	a.mu.Unlock()
	if err := a.say.Encode(turn); err != nil {
		panic(err)
	}
}

func (a *Agent) receive(m Message) {
	switch m.Kind {
	case Request:
		go a.answerWebhook(m)
		return
	case Serving:
		go a.awaitServing(strings.Fields(m.Text))
		return
	}
	a.mu.Lock()
	receiver := a.receivers[m.ID]
	a.mu.Unlock()
	if receiver != nil {
		receiver(m)
	}
}

func (a *Agent) send(m Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if m.Pass == 0 {
		m.Pass = *a.runtime.Tag()
	}
	a.outbox = append(a.outbox, m)
}

// open sends m under a new ID. What comes back goes to receiver, which must not block, until forget is called.
func (a *Agent) open(m Message, receiver func(Message)) (id int) {
	a.mu.Lock()
	a.lastID++
	m.ID = a.lastID
	a.receivers[m.ID] = receiver
	a.mu.Unlock()
	a.send(m)
	return m.ID
}

func (a *Agent) forget(id int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.receivers, id)
}

func callers() (stack []Frame) {
	var pcs [32]uintptr
	for frames, more := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])]), true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		stack = append(stack, Frame{f.Function, f.File, f.Line})
	}
	return stack
}
