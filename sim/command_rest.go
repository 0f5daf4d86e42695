package sim

import (
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubectl/pkg/util/podutils"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/internal/child"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

// relistLimit is the longest back-off of an informer whose watch broke.
const relistLimit = 65 * time.Second

// breath is how long a binary must be idle before the virtual clock moves on.
// Elsewhere than on Linux, one that computes looks idle too.
func breath() time.Duration {
	if runtime.GOOS == "linux" {
		return 6 * time.Millisecond
	}
	return 40 * time.Millisecond
}

// bursts stand in for a binary's reconciles, which cannot be seen. A burst is
// what it does between two events, or after a pause.
type bursts struct {
	last *pass
	// open is true until an event or a pause ends the last burst.
	open bool
	// prompted is true from an event until the next pause.
	prompted bool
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
	a := &b.owner.world.activity
	if b.deliveries != a.deliveries {
		b.deliveries, b.open, b.prompted = a.deliveries, false, true
		b.Touch()
	}
	if b.changes != a.changes {
		b.changes = a.changes
		b.Stir()
		b.blame(nil, "")
	}
}

// blame moves the lasting error to e. Its verb sets it apart from the bursts of
// other controllers, which may follow it and say nothing of that error.
func (b *binary) blame(e *trace.Entry, text string) {
	if b.failing != nil {
		b.failing.Verb, b.failing.Message = "", ""
	}
	if b.failing = e; e != nil {
		e.Verb, e.Message = "failing", text
	}
}

// current returns the burst that is under way, starting one if need be.
func (b *binary) current() *pass {
	if b.catchUp(); b.open {
		return b.last
	}
	b.open, b.failed, b.rested = true, false, false
	b.last = &pass{started: time.Now(), timed: !b.prompted, entry: &trace.Entry{Kind: trace.Reconcile, Actor: trace.Operator}}
	b.owner.world.record(b.last.entry)
	return b.last
}

// hear files a line of output under a burst. Output and requests come by
// different routes, so a line that follows a request stays with it.
func (b *binary) hear(line string) {
	text, isError := child.Complaint(line)
	if b.last == nil || isError && b.rested {
		b.current()
	}
	e := b.last.entry
	e.Logs = append(e.Logs[max(0, len(e.Logs)+1-maxLogs):], child.Gist(line))
	if value, stack, is := child.RecoveredPanic(line); is {
		w := b.owner.world
		w.record(&trace.Entry{Kind: trace.Panic, Actor: trace.Operator, Message: value, Within: e})
		w.interrupt(&Unrest{Cause: Panicked, Detail: "the operator panicked: " + value + "\n" + stack})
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

// served notes the answer to a request, and charges a change to its object: that is the stand-in for the bound on reconciles.
func (b *binary) served(c *call, code, changesBefore int) {
	w := b.owner.world
	if c.Resource == "leases" {
		return
	}
	b.Touch()
	b.failed = b.failed || code >= http.StatusBadRequest && code != http.StatusNotFound && code != http.StatusConflict
	if w.activity.changes != changesBefore {
		w.charge(reconcileKey{c.Resource, client.ObjectKey{Namespace: c.Namespace, Name: c.objectName()}}, "written")
	}
}

func (b *binary) wait(quiet, linger time.Duration) (outcome child.Outcome) {
	w := b.owner.world
	b.catchUp()
	w.outside(func() { outcome = b.Wait(quiet, linger, func() { w.pulse.Add(1) }) })
	return outcome
}

// listen waits in real time before the virtual clock moves through a lull, and
// reports whether there is then something to do. If resting, the run is about to be declared at rest.
func (b *binary) listen(lull sched.Lull, resting bool) bool {
	if b == nil || b.exit != nil {
		return false
	}
	w := b.owner.world
	outcome := b.wait(breath(), 0)
	if outcome == child.Idle {
		if b.prompted && !b.open {
			b.current() // it may have reconciled from its caches alone
		}
		b.open, b.prompted = false, false
		if resting {
			outcome = b.wait(b.Quiet, b.linger())
		} else if w.EveryPoll && (!lull.Busy || time.Until(lull.Next) >= time.Second) {
			// What takes seconds in a cluster must not share one of the operator's, whose timestamps would then tie.
			outcome = b.wait(breath(), min(time.Second, b.Confirm))
		} else if !lull.Busy {
			outcome = b.wait(min(b.Quiet, defaultQuiet), 0)
		}
	}
	if outcome == child.Spinning {
		w.interrupt(&Unrest{Cause: Busy, Detail: fmt.Sprintf("the operator kept a processor busy for %v without changing anything", child.SpinLimit)})
	}
	if outcome == child.Idle && resting {
		clear(b.lost)
		b.failed, b.failing, b.rested = false, nil, true
	}
	return outcome != child.Idle
}

// linger is how long after the last change a timer of the operator's is still waited for.
func (b *binary) linger() time.Duration {
	w := b.owner.world
	for _, lost := range b.lost {
		if lost > 0 {
			return relistLimit
		}
	}
	switch amiss := b.failed || b.failing != nil || slices.ContainsFunc(w.store.All(), isUnfinished); {
	case w.EveryPoll && amiss:
		return 2 * b.Confirm
	case w.EveryPoll:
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

// advanceBeside is advance for a run with a binary.
func (w *world) advanceBeside(d time.Duration) error {
	for limit := time.Now().Add(d); time.Now().Before(limit); {
		lull, stepped := w.scheduler.Step(nil)
		if err := w.takeUnrest(); err != nil {
			return err
		}
		if !stepped && !w.process.binary.listen(lull, false) {
			w.scheduler.Sleep(lull, limit)
		}
	}
	return nil
}
