package sched

import (
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
)

// QueueOptions configure a Queue.
type QueueOptions[T comparable] struct {
	Actor, Name string
	Limiter     workqueue.TypedRateLimiter[T]
	// Key names an item, the same way in every run.
	Key func(T) string
	// Starting runs on the scheduler's goroutine just before a worker gets item.
	// timed is true if only a delay made it ready.
	Starting func(item T, timed bool)
	// Open, if set, must hold for any item to be handed out.
	Open func() bool
	// Merge drops an item's delay once it is handed out, as controller-runtime's
	// priority queue does. client-go's queue keeps it.
	Merge bool
	// Pace, if set, spaces out polling that changes nothing.
	Pace *Pace
}

// Queue is a work queue whose items the scheduler hands out. It has no
// goroutine and no ticker, so idle virtual time costs nothing.
type Queue[T comparable] struct {
	options   QueueOptions[T]
	scheduler *Scheduler
	handoff   chan T
	closed    chan struct{}

	mu       sync.Mutex
	items    map[T]*item
	polls    map[T]*poll
	idle     int
	shutDown bool
}

type item struct {
	key               string
	added, processing bool
	due               time.Time
}

var _ workqueue.TypedRateLimitingInterface[string] = (*Queue[string])(nil)

// NewQueue returns a queue that s serves.
func NewQueue[T comparable](s *Scheduler, options QueueOptions[T]) *Queue[T] {
	q := &Queue[T]{
		options: options, scheduler: s,
		handoff: make(chan T, 1), closed: make(chan struct{}),
		items: map[T]*item{}, polls: map[T]*poll{},
	}
	s.Add(q.offer)
	return q
}

func (q *Queue[T]) offer(agenda *Agenda) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.shutDown || q.idle == 0 || len(q.items) == 0 || q.options.Open != nil && !q.options.Open() {
		return !q.shutDown
	}
	for value, it := range q.items {
		if it.processing || !it.added && (it.due.IsZero() || !agenda.Due(q.options.Pace.stretch(q.polls[value], it.due))) {
			continue
		}
		agenda.Offer(Action{Class: Work, Actor: q.options.Actor, Key: q.options.Name + " " + it.key, Do: func() { q.handOut(value, it) }})
	}
	return true
}

func (q *Queue[T]) handOut(value T, it *item) {
	q.mu.Lock()
	timed := !it.added
	if q.options.Merge || !it.due.After(time.Now()) {
		it.due = time.Time{}
	}
	it.processing = true
	q.idle--
	q.mu.Unlock()
	q.options.Starting(value, timed)
	q.mu.Lock()
	it.added = false
	q.mu.Unlock()
	q.handoff <- value
}

func (q *Queue[T]) update(value T, change func(*item)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	it := q.items[value]
	if it == nil {
		it = &item{key: q.options.Key(value)}
		q.items[value] = it
	}
	change(it)
	if !it.added && !it.processing && it.due.IsZero() {
		delete(q.items, value)
	}
	q.scheduler.Wake()
}

// Add makes value ready.
func (q *Queue[T]) Add(value T) { q.update(value, func(it *item) { it.added = true }) }

// AddAfter makes value ready after delay, unless it is due sooner already.
func (q *Queue[T]) AddAfter(value T, delay time.Duration) {
	if delay <= 0 {
		q.Add(value)
		return
	}
	q.update(value, func(it *item) {
		if due := time.Now().Add(delay); it.due.IsZero() || due.Before(it.due) {
			it.due = due
			q.polls[value] = q.options.Pace.note(q.polls[value], delay)
		}
	})
}

// AddRateLimited makes value ready when the limiter allows.
func (q *Queue[T]) AddRateLimited(value T) { q.AddAfter(value, q.options.Limiter.When(value)) }

// Forget resets value's back-off.
func (q *Queue[T]) Forget(value T) { q.options.Limiter.Forget(value) }

// NumRequeues returns how often value has been backed off.
func (q *Queue[T]) NumRequeues(value T) int { return q.options.Limiter.NumRequeues(value) }

// Get blocks until the scheduler hands out an item.
func (q *Queue[T]) Get() (value T, shutDown bool) {
	q.mu.Lock()
	q.idle++
	q.mu.Unlock()
	q.scheduler.Wake()
	select {
	case value = <-q.handoff:
		return value, false
	case <-q.closed:
		return value, true
	}
}

// Done ends the processing of value.
func (q *Queue[T]) Done(value T) { q.update(value, func(it *item) { it.processing = false }) }

// Len counts the items that are ready.
func (q *Queue[T]) Len() (ready int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, it := range q.items {
		if !it.processing && (it.added || !it.due.After(time.Now())) {
			ready++
		}
	}
	return ready
}

// Backlog counts the items that are ready, delayed or being processed.
func (q *Queue[T]) Backlog() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.items)
}

// ShutDown releases the workers.
func (q *Queue[T]) ShutDown() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.shutDown {
		q.shutDown = true
		close(q.closed)
	}
}

// ShutDownWithDrain is ShutDown: a simulated process ends abruptly.
func (q *Queue[T]) ShutDownWithDrain() { q.ShutDown() }

// ShuttingDown reports whether ShutDown was called.
func (q *Queue[T]) ShuttingDown() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.shutDown
}
