package sim

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

const (
	defaultFaultTime = time.Minute
	// randomOdds is one in how many requests and events a Random fault strikes.
	randomOdds   = 6
	maxRandomLag = 3 * time.Second
)

// faults are those in force.
type faults struct {
	armed []*armed
	// until is when the last timed fault ends.
	until time.Time
	// breaks counts broken watches, since an informer's back-off grows with each.
	breaks int
}

type armed struct {
	fault.Fault
	until time.Time
}

func (f *faults) offer(agenda *sched.Agenda) bool {
	agenda.Await(f.until)
	return true
}

// injection is what a kind of fault does when its step comes.
type injection func(*world, fault.Fault) error

var injections = map[fault.Kind]injection{
	fault.APIError:         (*world).arm,
	fault.ApplicationError: (*world).arm,
	fault.Crash:            (*world).arm,
	fault.Lag:              (*world).arm,
	fault.Random:           (*world).arm,
	fault.BrokenWatch:      infallible((*world).breakWatch),
	fault.StaleRestart:     infallible((*world).restartStale),
	fault.Drift:            infallible((*world).tamper),
	fault.Annotate:         infallible((*world).tamper),
	fault.Remove:           infallible((*world).tamper),
	fault.Evict:            (*world).disrupt,
	fault.NodePressure:     (*world).disrupt,
	fault.ContainerCrash:   (*world).disrupt,
	fault.Drain:            (*world).disrupt,
	fault.Unready:          (*world).holdPods,
	fault.ImagePull:        (*world).holdPods,
}

func infallible(inject func(*world, fault.Fault)) injection {
	return func(w *world, f fault.Fault) error {
		inject(w, f)
		return nil
	}
}

func (w *world) inject(f fault.Fault) error {
	// An error with a duration is an outage, and one without strikes Count times.
	if f.Count = max(f.Count, 1); f.Kind != fault.APIError && f.Kind != fault.ApplicationError {
		f.For.Duration = cmp.Or(f.For.Duration, defaultFaultTime)
	}
	if err := injections[f.Kind](w, f); err != nil {
		return err
	}
	return w.takeUnrest()
}

// arm keeps a fault for the requests, calls or events that it will strike.
func (w *world) arm(f fault.Fault) error {
	a := &armed{Fault: f}
	if (f.Kind == fault.APIError || f.Kind == fault.ApplicationError) && f.For.Duration > 0 {
		w.faults.last(a, f.For.Duration)
		a.Count = maxConflicts
	}
	w.faults.armed = append(w.faults.armed, a)
	return nil
}

func (w *world) restartStale(f fault.Fault) {
	a := &armed{Fault: f}
	w.faults.last(a, f.For.Duration)
	w.faults.armed = append(w.faults.armed, a)
	w.recordFault(f)
	w.restart()
	a.Count = 0
}

func (w *world) holdPods(f fault.Fault) error {
	if w.guest == nil {
		return errNoCluster
	}
	w.faults.last(&armed{Fault: f}, f.For.Duration)
	w.recordFault(f)
	w.guest.Inject(f)
	return nil
}

func (f *faults) last(a *armed, d time.Duration) {
	if a.until = time.Now().Add(d); a.until.After(f.until) {
		f.until = a.until
	}
}

func (w *world) recordFault(f fault.Fault) {
	w.record(&trace.Entry{Kind: trace.Fault, Verb: string(f.Kind), Resource: f.Resource, Name: f.Name})
}

func (w *world) breakWatch(f fault.Fault) {
	// The informer comes back after a random back-off. Holding its call for
	// longer than that makes the time of the new list repeatable.
	a := &armed{Fault: f}
	w.faults.last(a, max(f.For.Duration, min(2*time.Second<<min(w.faults.breaks, 5), 61*time.Second)))
	w.faults.breaks++
	w.faults.armed = append(w.faults.armed, a)
	w.recordFault(f)
	w.watches.Break(f.Resource)
}

func (f *faults) relistAt(resource string) (at time.Time) {
	for _, a := range f.armed {
		if a.Kind == fault.BrokenWatch && matches(a.Resource, resource) && a.until.After(at) {
			at = a.until
		}
	}
	return at
}

func (f *faults) staleness(resource string) (behind int, catchUp time.Time) {
	for _, a := range f.armed {
		if a.Kind == fault.StaleRestart && a.Count > 0 && matches(a.Resource, resource) {
			return a.Count, a.until
		}
	}
	return 0, time.Time{}
}

// lag leaves out idle changes, or a heartbeat would keep the run from ever resting.
// It also keeps the two writes behind a conflict together, so that no reconcile sees the first alone.
func (w *world) lag(c trace.Change) (lag time.Duration) {
	for _, a := range w.faults.armed {
		switch {
		case c.Idle, undoesRival(c):
		case a.Kind == fault.Lag && matches(a.Resource, c.Resource.Resource):
			lag = max(lag, a.For.Duration)
		case a.Kind == fault.Random && w.scheduler.Rand.IntN(randomOdds) == 0:
			lag = max(lag, time.Duration(w.scheduler.Rand.Int64N(int64(maxRandomLag))))
		}
	}
	return lag
}

// serveWithFaults serves a call of the operator's, unless a fault strikes it.
func (w *world) serveWithFaults(c *call) server.Response {
	f := w.strike(c)
	if f.Kind == fault.APIError {
		return w.fail(c, f)
	}
	w.rewind(c)
	answer, _ := w.serve(c)
	switch f.Kind {
	case fault.Crash:
		w.recordFault(f)
		w.restart()
	case fault.BrokenWatch:
		w.breakWatch(f)
	}
	return answer
}

// strike returns the fault that hits c, or the zero Fault. Informers are spared,
// as their retries come at random times, and so is leader election.
func (w *world) strike(c *call) fault.Fault {
	if w.nested > 0 || c.fromInformer() || c.Resource == "leases" {
		return fault.Fault{}
	}
	write := c.entry().IsWrite()
	for _, a := range w.faults.armed {
		if a.Kind == fault.Random && a.Count > 0 && w.scheduler.Rand.IntN(randomOdds) == 0 {
			a.Count--
			return w.randomFault(c, write)
		}
		if a.Kind != fault.APIError && (a.Kind != fault.Crash || !write) || a.Count == 0 || !a.hits(c, write) {
			continue
		}
		if a.fires() {
			return a.Fault
		}
	}
	return fault.Fault{}
}

// fires counts one more match, and reports whether the fault strikes it.
func (a *armed) fires() bool {
	switch {
	case a.Skip > 0:
		a.Skip--
		return false
	case a.until.IsZero():
		a.Count--
		return true
	case !time.Now().Before(a.until):
		return false
	case a.Error == fault.Conflict:
		a.Count--
	}
	return true
}

func (a *armed) hits(c *call, write bool) bool {
	if a.Error == fault.Conflict && !c.conditional() {
		return false
	}
	return (matches(a.Verb, c.Verb) || a.Verb == "write" && write) &&
		(matches(a.Resource, c.Resource) || a.Resource == c.Resource+"/"+c.Subresource) &&
		(a.Name == "" || matches(a.Name, strings.TrimSuffix(c.objectName(), "*")))
}

func (w *world) randomFault(c *call, write bool) fault.Fault {
	choices := []fault.Fault{{Kind: fault.BrokenWatch}, {Kind: fault.APIError, Error: fault.Timeout}, {Kind: fault.APIError, Error: fault.TooManyRequests}}
	if write {
		choices = append(choices,
			fault.Fault{Kind: fault.Crash}, fault.Fault{Kind: fault.Crash},
			fault.Fault{Kind: fault.APIError, Error: fault.Internal},
			fault.Fault{Kind: fault.APIError, Error: fault.Timeout, Applied: true},
			fault.Fault{Kind: fault.APIError, Error: fault.Internal, Applied: true})
	}
	if c.conditional() {
		choices = append(choices, fault.Fault{Kind: fault.APIError, Error: fault.Conflict})
	}
	return choices[w.scheduler.Rand.IntN(len(choices))]
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
	return pattern == "" || matched
}
