package outside

import (
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// Bubble is a synctest bubble that runs jobs for callers in real time. Between
// jobs its clock stands still.
type Bubble struct {
	jobs  chan func()
	done  chan error
	ended chan struct{}
	// label is how stack dumps mark the bubble's goroutines.
	label string
}

// StuckError says that the bubble's goroutines did not become idle.
type StuckError struct {
	After time.Duration
	// Stacks are those of the goroutines that were running or waiting in real time.
	Stacks string
}

func (e *StuckError) Error() string {
	return fmt.Sprintf("nothing moved for %v of real time: a goroutine spins, or waits on a mutex, a socket or a channel made before the run, which virtual time cannot pass over\n%s", e.After, e.Stacks)
}

var bubbleLabel = regexp.MustCompile(`synctest bubble \d+`)

// NewBubble starts a bubble.
func NewBubble() *Bubble {
	b := &Bubble{jobs: make(chan func()), done: make(chan error, 1), ended: make(chan struct{})}
	go func() {
		defer close(b.ended)
		// synctest panics if goroutines outlive the bubble. An operator's leak must
		// not end the process: its goroutines just stay blocked.
		defer func() { _ = recover() }()
		// synctest wants a T only to report to, and nothing here reports.
		synctest.Test(new(testing.T), func(*testing.T) {
			b.label = bubbleLabel.FindString(string(debug.Stack()))
			for job := range b.jobs {
				b.done <- guarded(job)
			}
		})
	}()
	return b
}

func guarded(job func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic in the simulation: %v\n%s", r, debug.Stack())
		}
	}()
	job()
	return nil
}

// Do runs job in the bubble. It gives up if pulse stays the same for patience.
func (b *Bubble) Do(job func(), pulse func() int64, patience time.Duration) error {
	b.jobs <- job
	// Counting ticks, not time, keeps a suspended process from looking stuck.
	const ticks = 10
	ticker := time.NewTicker(patience / ticks)
	defer ticker.Stop()
	for last, still := pulse(), 0; still < ticks; still++ {
		select {
		case err := <-b.done:
			return err
		case <-ticker.C:
		}
		if now := pulse(); now != last {
			last, still = now, -1
		}
	}
	return &StuckError{After: patience, Stacks: b.Stacks(func(stack string) bool {
		header, _, _ := strings.Cut(stack, "\n")
		return !strings.Contains(header, "(durable)")
	})}
}

// Stacks returns the stacks of the bubble's goroutines that keep accepts.
func (b *Bubble) Stacks(keep func(stack string) bool) string {
	dump := make([]byte, 16<<20)
	stacks := strings.Split(string(dump[:runtime.Stack(dump, true)]), "\n\n")
	return strings.Join(slices.DeleteFunc(stacks, func(stack string) bool {
		return bubbleLabel.FindString(stack) != b.label || !keep(stack)
	}), "\n\n")
}

// Close ends the bubble, waiting at most patience for its goroutines to stop.
func (b *Bubble) Close(patience time.Duration) {
	close(b.jobs)
	select {
	case <-b.ended:
	case <-time.After(patience):
	}
}
