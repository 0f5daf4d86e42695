package sim

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/sim/trace"
)

// One run is refused beyond these, since it would give no answer in any time that is worth waiting.
const (
	maxPods    = 2_000
	maxObjects = 20_000
	maxEntries = 1_000_000
	year       = 365 * 24 * time.Hour
	maxYears   = 12
)

// usage is how much of those limits a run has used.
type usage struct {
	objects int
	// lastChange is when the cluster last changed, and entriesThen how long the trace was.
	lastChange  time.Time
	entriesThen int
	// refusal is set once the run has passed a limit. It is no Unrest, since the operator need not be at fault.
	refusal error
}

func (w *world) refuseRun(format string, args ...any) {
	if w.usage.refusal == nil {
		w.usage.refusal = fmt.Errorf(format, args...)
	}
}

// checkSize refuses a run as soon as an object asks for too many Pods, long before they exist.
func (w *world) checkSize(c trace.Change) {
	if !c.Idle {
		w.usage.lastChange, w.usage.entriesThen = time.Now(), w.entries()
	}
	if c.Type == watch.Deleted {
		if c.Resource.Resource != "events" {
			w.usage.objects--
		}
		return
	}
	kind := c.GetObjectKind().GroupVersionKind().Kind
	if asked := podsAskedFor(c); asked > maxPods {
		w.refuseRun("%s %s asks for %d replicas, and settle's limit is %d Pods", kind, c.GetName(), asked, maxPods)
	}
	if c.Type != watch.Added || c.Resource.Resource == "events" {
		return
	}
	if w.usage.objects++; w.usage.objects > maxObjects {
		w.refuseRun("with %s %s the cluster passes settle's limit of %d objects", kind, c.GetName(), maxObjects)
	} else if c.Resource.Resource == "pods" && w.usage.objects > maxPods && w.pods() > maxPods {
		w.refuseRun("with Pod %s the cluster passes settle's limit of %d Pods", c.GetName(), maxPods)
	}
}

func podsAskedFor(c trace.Change) (most int64) {
	switch o := c.Object.Object.(type) {
	case *appsv1.Deployment:
		return int64(ptr.Deref(o.Spec.Replicas, 1))
	case *appsv1.StatefulSet:
		return int64(ptr.Deref(o.Spec.Replicas, 1))
	case *appsv1.ReplicaSet:
		return int64(ptr.Deref(o.Spec.Replicas, 1))
	case *batchv1.Job:
		return int64(ptr.Deref(o.Spec.Completions, ptr.Deref(o.Spec.Parallelism, 1)))
	case *unstructured.Unstructured:
		// An operator may well allocate something for each replica before it writes anything.
		if c.Old == nil || c.Old.GetGeneration() != o.GetGeneration() {
			fieldpath.Walk(o.Object["spec"], func(path fieldpath.Path, value any) {
				if count, is := value.(int64); is && len(path) > 0 && path[len(path)-1].Key == "replicas" {
					most = max(most, count)
				}
			})
		}
	}
	return most
}

// checkTime refuses a run that would have to wait for d.
func (w *world) checkTime(what string, d time.Duration) {
	if d > maxYears*year-time.Since(w.epoch) {
		w.refuseRun("%s takes %s, which passes settle's limit of %d years of virtual time in one run", what, inYearsOrHours(d), maxYears)
	}
}

func inYearsOrHours(d time.Duration) string {
	if d < year {
		return d.Round(time.Second).String()
	}
	return fmt.Sprintf("%.1f years", float64(d)/float64(year))
}

// checkLength refuses a run whose trace is too long, or that is only polling and would make it so by the time end.
func (w *world) checkLength(end time.Time) {
	const enoughToTell = 10_000
	entries, since := w.entries(), time.Since(w.usage.lastChange)
	if polled := entries - w.usage.entriesThen; polled > enoughToTell && since > w.Horizon && end.After(time.Now()) {
		if entries += int(float64(polled) * float64(time.Until(end)) / float64(since)); entries > maxEntries {
			w.refuseRun("the operator polls so often that waiting %s more would pass settle's limit of %d requests and events in one run",
				inYearsOrHours(time.Until(end)), maxEntries)
		}
	} else if entries > maxEntries {
		w.refuseRun("the run passes settle's limit of %d requests and events", maxEntries)
	}
}

func (w *world) entries() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.trace)
}
