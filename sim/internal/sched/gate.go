package sched

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Gate holds requests until the scheduler picks them.
type Gate struct {
	scheduler *Scheduler
	mu        sync.Mutex
	parked    []*parked
	serial    int
	// returning is the actor whose client will repeat a call by the time back.
	returning string
	back      time.Time
}

type parked struct {
	Action
	ctx   context.Context
	ready func(*Agenda) bool
	// taken is set once the scheduler serves it; the caller must then wait for the end.
	taken bool
}

// NewGate returns a gate that s serves.
func NewGate(s *Scheduler) *Gate {
	g := &Gate{scheduler: s}
	s.Add(g.offer)
	return g
}

// Park blocks until the scheduler has run a.Do, or ctx ends first. If ready is
// set, the call stays parked until that holds.
func (g *Gate) Park(ctx context.Context, a Action, ready func(*Agenda) bool) error {
	done, serve := make(chan struct{}), a.Do
	p := &parked{Action: a, ctx: ctx, ready: ready}
	p.Class = Call
	p.Do = func() {
		g.mu.Lock()
		p.taken = true
		g.mu.Unlock()
		serve()
		close(done)
	}
	g.mu.Lock()
	g.serial++
	p.Serial = g.serial
	g.parked = append(g.parked, p)
	g.mu.Unlock()
	g.scheduler.Wake()

	select {
	case <-done:
		return nil
	case <-ctx.Done():
	}
	g.mu.Lock()
	taken := p.taken
	g.mu.Unlock()
	if taken {
		<-done
	}
	return ctx.Err()
}

// Serial returns the serial number of the latest call.
func (g *Gate) Serial() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.serial
}

// Expect notes that actor's client sleeps in the middle of a call, and repeats it by the time back.
func (g *Gate) Expect(actor string, back time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.returning, g.back = actor, back
}

// Holds reports whether a call of actor's is parked and waits only for its turn, or is expected.
func (g *Gate) Holds(actor string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return actor == g.returning && time.Now().Before(g.back) ||
		slices.ContainsFunc(g.parked, func(p *parked) bool { return p.Actor == actor && p.waiting() && p.ready == nil })
}

func (p *parked) waiting() bool { return !p.taken && p.ctx.Err() == nil }

func (g *Gate) offer(agenda *Agenda) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	agenda.Due(g.back)
	g.parked = slices.DeleteFunc(g.parked, func(p *parked) bool { return !p.waiting() })
	for _, p := range g.parked {
		if p.ready == nil || p.ready(agenda) {
			agenda.Offer(p.Action)
		}
	}
	return true
}
