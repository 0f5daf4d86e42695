package realtime

import (
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubectl/pkg/util/podutils"

	"github.com/settle/settle/internal/base/progress"
	"github.com/settle/settle/sim/internal/child"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

// noticeable is the shortest wait that the user is told of.
const noticeable = time.Second

// relistLimit is the longest back-off of an informer whose watch broke.
const relistLimit = 65 * time.Second

// idleWindow is how long a binary must be idle before the virtual clock moves on.
// Elsewhere than on Linux, one that computes looks idle too.
func idleWindow() time.Duration {
	if runtime.GOOS == "linux" {
		return 6 * time.Millisecond
	}
	return 40 * time.Millisecond
}

// bursts stand in for a binary's reconciles, which cannot be seen. A burst is
// what it does between two events, or after a pause.
type bursts struct {
	last *host.Pass
	// open is true until an event or a pause ends the last burst.
	open bool
	// prompted is true from an event until the next pause.
	prompted bool
	// pause is how long the process must be idle for the last burst to end. One that has made
	// requests may be sleeping in the middle of a reconcile, for its rate limit or for a new cache.
	pause time.Duration
	// rested is true if the cluster has been at rest since the last burst.
	rested bool
	// failed is true if a request of the last burst failed, or it logged an error.
	failed bool
	// heard holds the errors that it has logged.
	heard map[string]bool
	// failing is the last burst with an error that recurs, until the next change.
	failing *trace.Entry
}

// catchUp notes the events and changes since it last looked.
func (b *binary) catchUp() {
	now := b.Progress()
	if b.seen.Deliveries != now.Deliveries {
		b.open, b.prompted = false, true
		b.process.Touch()
	}
	if b.seen.Changes != now.Changes || b.seen.Settles != now.Settles {
		b.process.Stir()
	}
	if b.seen.Changes != now.Changes {
		b.blame(nil, "")
	}
	b.seen = now
}

// blame moves the lasting error to e. The bursts of other controllers may follow it, and say nothing of that error.
func (b *binary) blame(e *trace.Entry, text string) {
	if b.failing != nil {
		b.failing.Lasting, b.failing.Message = false, ""
	}
	if b.failing = e; e != nil {
		e.Lasting, e.Message = true, text
	}
}

// current returns the burst that is under way, starting one if need be.
func (b *binary) current() *host.Pass {
	if b.catchUp(); b.open {
		return b.last
	}
	b.open, b.failed, b.rested = true, false, false
	b.last = &host.Pass{Started: time.Now(), Timed: !b.prompted, Entry: &trace.Entry{Kind: trace.Reconcile, Actor: trace.Operator}}
	b.Record(b.last.Entry)
	return b.last
}

// hear files a line of output under a burst. Output and requests come by
// different routes, so a line that follows a request stays with it.
func (b *binary) hear(line string) {
	if child.IsStackFrame(line) {
		return
	}
	text, isError := child.Complaint(line)
	if b.last == nil || isError && b.rested {
		b.current()
	}
	e := b.last.Entry
	e.Logs = append(e.Logs[max(0, len(e.Logs)+1-host.MaxLogs):], child.Gist(line))
	if value, stack, is := child.RecoveredPanic(line); is {
		b.Panicked(value, stack, host.Origin{Pass: b.last})
	}
	if isError && !strings.Contains(text, "the object has been modified") {
		b.failed = true
		// An error that is retried and not seen again has passed.
		if b.catchUp(); b.heard[text] || strings.Contains(text, "terminal error") {
			b.blame(e, text)
		}
		b.heard[text] = true
	}
}

func (b *binary) served(code int) {
	b.process.Touch()
	b.failed = b.failed || code >= http.StatusBadRequest && code != http.StatusNotFound && code != http.StatusConflict
}

func (b *binary) wait(quiet, linger time.Duration) (outcome child.Outcome) {
	b.catchUp()
	b.Outside(func() { outcome = b.process.Wait(quiet, linger, b.Pulse) })
	if outcome == child.Spinning {
		b.GiveUp(fmt.Sprintf("the operator kept a processor busy for %v without changing anything", child.SpinLimit))
	}
	return outcome
}

// pauses waits in real time for the current burst to end, and reports whether it did.
func (b *binary) pauses() bool {
	if b.wait(max(idleWindow(), b.pause), 0) != child.Idle {
		return false
	}
	if b.prompted && !b.open {
		b.current() // it may have reconciled from its caches alone
	}
	b.open, b.prompted, b.pause = false, false, 0
	return true
}

func (b *binary) Wait(lull sched.Lull, limit time.Time) {
	if b.exit != nil || b.pauses() && b.staysIdle(lull) {
		b.Scheduler.Sleep(lull, limit)
	}
}

// staysIdle waits for as long as is needed before the virtual clock may move through a lull.
func (b *binary) staysIdle(lull sched.Lull) bool {
	switch {
	case b.Exact && (!lull.Busy || time.Until(lull.Next) >= time.Second):
		// What takes seconds in a cluster must not share one of the operator's, whose timestamps would then tie.
		return b.wait(idleWindow(), min(time.Second, b.Confirm)) == child.Idle
	case !lull.Busy:
		return b.wait(min(b.Quiet, defaultQuiet), 0) == child.Idle
	}
	return true
}

func (b *binary) Rests() bool {
	if b.exit != nil {
		return true
	}
	if !b.pauses() {
		return false
	}
	linger := b.linger()
	if settles := b.seen.Settles; b.Exact && linger > noticeable && b.announced != settles {
		b.announced = settles
		progress.Say(fmt.Sprintf("confirming in real time: waiting %v for the operator's timers, at rest %d of this run", linger, settles))
	}
	if b.wait(b.Quiet, linger) != child.Idle {
		return false
	}
	clear(b.lost)
	b.failed, b.failing, b.rested = false, nil, true
	return true
}

// linger is how long after the last change a timer of the operator's is still waited for.
func (b *binary) linger() time.Duration {
	for _, lost := range b.lost {
		if lost > 0 {
			return relistLimit
		}
	}
	switch amiss := b.failed || b.failing != nil || slices.ContainsFunc(b.Store.All(), isUnfinished); {
	case b.Exact && amiss:
		return 2 * b.Confirm
	case b.Exact:
		return b.Confirm
	case amiss:
		return 4 * b.Quiet
	}
	return 0
}

func isUnfinished(o trace.Object) bool {
	pod, isPod := o.Object.(*corev1.Pod)
	return o.GetDeletionTimestamp() != nil || isPod && pod.Status.Phase != corev1.PodSucceeded && !podutils.IsPodReady(pod)
}
