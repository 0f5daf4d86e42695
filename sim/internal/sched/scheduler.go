// Package sched decides, from a seed, what happens next inside a synctest bubble.
//
// Goroutines never act on their own: they park a request or queue a key, and
// the scheduler releases one once all of them are idle. The order in which the
// Go runtime runs them thus has no effect.
package sched

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing/synctest"
	"time"
)

// Class is the sort of an Action.
type Class int

// The classes of action.
const (
	// Delivery hands over an event. Deliveries go first, so caches are fresh
	// unless a fault holds them back.
	Delivery Class = iota
	// Call serves a parked request.
	Call
	// Work starts a reconcile or a step of a model.
	Work
)

// Action is something that can happen now.
type Action struct {
	Class Class
	Actor string
	// Key orders an actor's actions, so it must be the same in every run.
	Key string
	// Tie, if set, orders actions with equal keys.
	Tie func() string
	// Serial numbers calls in the order of their arrival.
	Serial int
	Do     func()
}

// Agenda collects what the sources offer.
type Agenda struct {
	Now     time.Time
	actions []Action
	next    time.Time
	busy    bool
}

// Offer adds something that can happen now.
func (a *Agenda) Offer(action Action) { a.actions = append(a.actions, action) }

// Due reports whether t has come, and otherwise asks to be polled then.
func (a *Agenda) Due(t time.Time) bool {
	if !t.After(a.Now) {
		return true
	}
	if a.next.IsZero() || t.Before(a.next) {
		a.next = t
	}
	return false
}

// Await is Due for a time before which the cluster cannot be at rest.
func (a *Agenda) Await(t time.Time) bool {
	due := a.Due(t)
	a.busy = a.busy || !due
	return due
}

// Source offers actions. It is polled while every goroutine is idle, and
// returns false once it will never offer any again.
type Source func(*Agenda) (alive bool)

// Scheduler takes one action at a time.
type Scheduler struct {
	// Rand is the seeded choice stream. Only actions may draw from it.
	Rand *rand.Rand
	// Seed is that of Rand.
	Seed uint64
	// Exchange, if set, lets a process outside the bubble catch up with it. It reports whether that woke anything.
	Exchange func() bool
	// pulse counts polls, so that a watchdog outside the bubble can see progress.
	pulse *atomic.Int64

	mu      sync.Mutex
	sources []Source
	wake    chan struct{}
}

// New returns a scheduler. Call it inside the bubble.
func New(seed uint64, pulse *atomic.Int64) *Scheduler {
	return &Scheduler{Rand: rand.New(rand.NewPCG(seed, 0x5e771e)), Seed: seed, pulse: pulse, wake: make(chan struct{}, 1)}
}

// Add registers a source.
func (s *Scheduler) Add(source Source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sources = append(s.sources, source)
}

// Wake tells a sleeping scheduler that a source has something new.
func (s *Scheduler) Wake() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Idle waits until every other goroutine is blocked.
func (s *Scheduler) Idle() {
	for synctest.Wait(); s.Exchange != nil && s.Exchange(); {
		synctest.Wait()
	}
}

// Lull describes a moment at which nothing can happen.
type Lull struct {
	// Next is when a source wants to be polled again, if any does.
	Next time.Time
	// Busy is true if something is under way that precludes rest.
	Busy bool
}

// End returns when the lull ends, which is limit at the latest.
func (l Lull) End(limit time.Time) time.Time {
	if !l.Next.IsZero() && l.Next.Before(limit) {
		return l.Next
	}
	return limit
}

// Step takes one of the enabled actions that allowed accepts (nil accepts all).
// If there is none it returns the lull.
func (s *Scheduler) Step(allowed func(Action) bool) (lull Lull, stepped bool) {
	s.Idle()
	s.pulse.Add(1)
	select {
	case <-s.wake:
	default:
	}
	agenda := Agenda{Now: time.Now()}
	s.mu.Lock()
	s.sources = slices.DeleteFunc(s.sources, func(source Source) bool { return !source(&agenda) })
	s.mu.Unlock()

	actions := agenda.actions
	if allowed != nil {
		actions = slices.DeleteFunc(actions, func(a Action) bool { return !allowed(a) })
	}
	if slices.ContainsFunc(actions, func(a Action) bool { return a.Class == Delivery }) {
		actions = slices.DeleteFunc(actions, func(a Action) bool { return a.Class != Delivery })
	}
	if len(actions) == 0 {
		return Lull{Next: agenda.next, Busy: agenda.busy}, false
	}
	slices.SortStableFunc(actions, compare)
	actions[s.Rand.IntN(len(actions))].Do()
	return Lull{}, true
}

func compare(a, b Action) int {
	order := cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Actor, b.Actor), cmp.Compare(a.Key, b.Key))
	if order == 0 && a.Tie != nil && b.Tie != nil {
		return cmp.Compare(a.Tie(), b.Tie())
	}
	return order
}

// Sleep moves the clock through a lull, to limit at the latest. It returns
// early if a timer wakes a goroutine that then needs the scheduler.
func (s *Scheduler) Sleep(lull Lull, limit time.Time) {
	timer := time.NewTimer(time.Until(lull.End(limit)))
	defer timer.Stop()
	select {
	case <-s.wake:
	case <-timer.C:
	}
}

// Until takes the allowed actions until done holds or the clock reaches limit. It passes each lull to wait.
func (s *Scheduler) Until(limit time.Time, wait func(Lull, time.Time), allowed func(Action) bool, done func() bool) {
	for {
		s.Idle()
		if done() || !time.Now().Before(limit) {
			return
		}
		if lull, stepped := s.Step(allowed); !stepped {
			wait(lull, limit)
		}
	}
}

// Pause lets d pass in the middle of an action. Timers fire, but whatever they
// wake can only park.
func (s *Scheduler) Pause(d time.Duration) {
	time.Sleep(d)
	s.Idle()
}
