package watches

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/internal/store"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// Hub holds a run's open watches. Only the scheduler's goroutine may use it.
type Hub struct {
	Scheduler *sched.Scheduler
	Store     *store.Store
	// Convert returns o in another version than the stored one.
	Convert func(o trace.Object, to schema.GroupVersionResource, kind schema.GroupVersionKind) client.Object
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
	// Behind starts the watch this many changes in the past. It catches up at CatchUp.
	Behind  int
	CatchUp time.Time
}

// Open starts a watch that lasts as long as ctx.
func (h *Hub) Open(ctx context.Context, r Request) (*Stream, error) {
	filter, err := newFilter(r)
	if err != nil {
		return nil, err
	}
	s := &Stream{hub: h, filter: filter, format: newFormat(r), frames: make(chan []byte, 1)}
	s.ctx, s.cancel = context.WithCancel(ctx)

	history := slices.DeleteFunc(slices.Clone(h.Store.History), func(c trace.Change) bool {
		return c.Resource.GroupResource() != r.Resource.GroupResource()
	})
	from, _ := strconv.ParseInt(r.Query.Get("resourceVersion"), 10, 64) // none means "now"
	initial := r.Query.Get("sendInitialEvents") == "true"
	seen := max(0, len(history)-r.Behind)
	if from > 0 && !initial {
		for seen = 0; seen < len(history) && revision(history[seen]) <= from; {
			seen++
		}
	} else {
		past := store.New()
		for _, c := range history[:seen] {
			past.Apply(server.Change{Type: c.Type, Resource: c.Resource, Object: c.Object.Object}, "")
		}
		for _, o := range past.All() {
			s.observe(trace.Change{Type: watch.Added, Object: o}, time.Time{})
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
	h.Scheduler.Add(s.offer)
	return s, nil
}

func revision(c trace.Change) int64 {
	n, _ := strconv.ParseInt(c.GetResourceVersion(), 10, 64) // every server here numbers them
	return n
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
	expired := apierrors.NewResourceExpired("the watch was broken").ErrStatus
	expired.Kind, expired.APIVersion = "Status", "v1"
	h.streams = slices.DeleteFunc(h.open(), func(s *Stream) bool {
		if resource != "" && s.filter.resource.Resource != resource {
			return false
		}
		s.queue = []event{{kind: watch.Error, frame: s.format.encode(watch.Error, &expired)}}
		return true
	})
}

func (h *Hub) open() []*Stream {
	h.streams = slices.DeleteFunc(h.streams, func(s *Stream) bool { return s.ctx.Err() != nil })
	return slices.Clone(h.streams)
}
