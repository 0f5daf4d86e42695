package sched

import "time"

// Timers run a model's steps at set times. The cluster is not at rest while one
// is set. Only the scheduler's goroutine may use them.
type Timers struct {
	// Alarms is true for timers that may be set while the cluster is at rest.
	Alarms bool

	actor string
	set   map[string]timer
}

type timer struct {
	due time.Time
	do  func()
}

// NewTimers returns timers that s serves.
func NewTimers(s *Scheduler, actor string) *Timers {
	t := &Timers{actor: actor, set: map[string]timer{}}
	s.Add(t.offer)
	return t
}

// At runs do at due, or when the timer that key already has is due, if that is sooner.
func (t *Timers) At(key string, due time.Time, do func()) {
	if old, ok := t.set[key]; ok && old.due.Before(due) {
		due = old.due
	}
	t.set[key] = timer{due, do}
}

// Stop cancels key's timer.
func (t *Timers) Stop(key string) { delete(t.set, key) }

func (t *Timers) offer(agenda *Agenda) bool {
	for key, timer := range t.set {
		if t.Alarms && agenda.Due(timer.due) || !t.Alarms && agenda.Await(timer.due) {
			agenda.Offer(Action{Class: Work, Actor: t.actor, Key: key, Do: func() {
				t.Stop(key)
				timer.do()
			}})
		}
	}
	return true
}
