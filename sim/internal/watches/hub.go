package watches

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/internal/store"
	"github.com/settle/settle/sim/trace"
)

// Hub holds a run's open watches. Only the scheduler's goroutine may use it.
type Hub struct {
	Scheduler *sched.Scheduler
	Store     *store.Store
	// Convert returns o in another version than the stored one.
	Convert func(o client.Object, to schema.GroupVersionResource, kind schema.GroupVersionKind) client.Object
	// Lag says how long the event about a change takes.
	Lag       func(trace.Change) time.Duration
	Delivered func(*trace.Entry)

	streams []*Stream
}

// Request is a call to watch.
type Request struct {
	Resource  schema.GroupVersionResource
	Kind      schema.GroupVersionKind
	Namespace string
	Query     url.Values
	Accept    string
	// Inherited are the objects that are older than the run.
	Inherited []trace.Object
	// Behind starts the watch this many changes in the past. It catches up at CatchUp.
	Behind  int
	CatchUp time.Time
	// Timeout, if set, ends the watch without an error.
	Timeout time.Duration
}

// Open starts a watch that lasts as long as ctx.
func (h *Hub) Open(ctx context.Context, r Request) (*Stream, error) {
	filter, err := newFilter(r)
	if err != nil {
		return nil, err
	}
	s := &Stream{hub: h, filter: filter, format: newFormat(r), frames: make(chan []byte, 1)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	if r.Timeout > 0 {
		s.end = time.Now().Add(r.Timeout)
	}
	h.Scheduler.Add(s.offer)

	history := h.history(filter.stored)
	from, _ := strconv.ParseInt(r.Query.Get("resourceVersion"), 10, 64) // none means "now"
	initial := r.Query.Get("sendInitialEvents") == "true"
	seen := max(0, len(history)-r.Behind)
	switch {
	case from == 0 || initial:
		s.introduce(r.Inherited, history[:seen])
	case from < revision(h.Store.History[0])-1:
		s.expire("too old resource version")
		return s, nil
	default:
		for seen = 0; seen < len(history) && revision(history[seen]) <= from; {
			seen++
		}
	}
	if initial {
		latest := revision(h.Store.History[len(h.Store.History)-1])
		if seen < len(history) {
			latest = revision(history[seen]) - 1
		}
		s.queue = append(s.queue, event{kind: watch.Bookmark, frame: s.format.endOfInitialEvents(latest)})
	}
	for _, c := range history[seen:] {
		s.observe(c, r.CatchUp)
	}
	h.streams = append(h.streams, s)
	return s, nil
}

// Observe queues a change on the watches that it concerns.
func (h *Hub) Observe(c trace.Change) {
	due := time.Now().Add(h.Lag(c))
	for _, s := range h.open() {
		s.observe(c, due)
	}
}

// Break ends the watches on resource ("" for all) as expired, and drops what
// they had yet to deliver.
func (h *Hub) Break(resource string) {
	h.streams = slices.DeleteFunc(h.open(), func(s *Stream) bool {
		if resource != "" && s.filter.resource.Resource != resource {
			return false
		}
		s.expire("the watch was broken")
		return true
	})
}

func (h *Hub) open() []*Stream {
	h.streams = slices.DeleteFunc(h.streams, func(s *Stream) bool { return s.ctx.Err() != nil })
	return slices.Clone(h.streams)
}
