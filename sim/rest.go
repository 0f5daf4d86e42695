package sim

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/sched"
)

const (
	baseReconciles   = 100
	reconcilesPerPod = 20
	// maxSteps ends a Settle in which something other than reconciles never stops.
	maxSteps    = 50_000
	stepsPerPod = 1_000
)

// activity is what decides whether the cluster is at rest.
type activity struct {
	host.Progress
	quietSince time.Time
	pace       sched.Pace
	// counts holds the current Settle's reconciles, polling aside. It is nil between Settles.
	counts map[reconcileKey]int
}

func (a *activity) disturb() {
	a.Changes++
	a.pace.Stirs++
	a.quietSince = time.Now()
}

func (w *world) settle() error {
	a := &w.activity
	a.counts, a.quietSince = map[reconcileKey]int{}, time.Now()
	a.Settles++
	if !w.EveryPoll {
		a.pace.Longest = w.Horizon / 4
	}
	defer func() { a.counts, a.pace.Longest, w.faults = nil, 0, faults{breaks: w.faults.breaks} }()

	for steps := 0; steps < maxSteps || steps < stepsPerPod*w.pods(); steps++ {
		lull, stepped := w.scheduler.Step(nil)
		if w.checkLength(lull.Next); lull.Busy {
			w.checkTime("waiting for a Pod or for the end of a fault", time.Until(lull.Next))
		}
		if err := w.takeUnrest(); err != nil {
			return err
		}
		if stepped {
			continue
		}
		if lull.Busy {
			a.quietSince = lull.Next
		}
		limit := a.quietSince.Add(w.Horizon)
		if !time.Now().Before(limit) {
			if !w.process.host.Rests() {
				continue
			}
			oldest := w.process.oldestReconcile()
			if oldest == nil {
				return nil
			}
			if limit = oldest.Started.Add(w.Horizon); !time.Now().Before(limit) {
				return &Unrest{Cause: Blocked, Object: oldest.Object, Detail: fmt.Sprintf(
					"the reconcile of %s has not returned after %v of virtual time", oldest.Object, w.Horizon)}
			}
		}
		w.process.host.Wait(lull, limit)
	}
	return &Unrest{Cause: Busy, Detail: fmt.Sprintf("the cluster was still busy after %d steps", max(maxSteps, stepsPerPod*w.pods()))}
}

func (w *world) advance(d time.Duration) error {
	var err error
	end := time.Now().Add(d)
	w.checkTime("the advance", d)
	w.scheduler.Until(end, func(lull sched.Lull, limit time.Time) { w.process.host.Wait(lull, limit) }, nil, func() bool {
		w.checkLength(end)
		err = w.takeUnrest()
		return err != nil
	})
	return err
}

func (w *world) pods() int { return w.store.Count(corev1.Resource("pods")) }

// count charges a reconcile to its object. Those during an outage are free:
// the bound holds once faults have stopped.
func (w *world) count(key reconcileKey) { w.charge(key, "reconciled") }

func (w *world) charge(key reconcileKey, deed string) {
	counts := w.activity.counts
	if counts == nil || time.Now().Before(w.faults.until) {
		return
	}
	counts[key]++
	bound := w.MaxReconciles
	if bound == 0 {
		if counts[key] <= baseReconciles {
			return
		}
		bound = baseReconciles + reconcilesPerPod*w.pods()
	}
	if counts[key] > bound {
		w.interrupt(&Unrest{Cause: Restless, Object: key.object, Detail: fmt.Sprintf(
			"%s was %s more than %d times without coming to rest", key.object, deed, bound)})
	}
}
