// Package watches serves the operator's watches from the ordered log of
// changes, so that the scheduler decides when each event arrives.
package watches

import (
	"cmp"
	"context"
	"io"
	"slices"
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

// Stream is the body of one watch response.
type Stream struct {
	hub    *Hub
	filter filter
	format format
	ctx    context.Context
	cancel context.CancelFunc
	// end is zero for a watch without a timeout.
	end time.Time

	queue  []event
	frames chan []byte
	unread []byte
}

type event struct {
	kind            watch.EventType
	namespace, name string
	frame           []byte
	due             time.Time
}

// ContentType is the response's.
func (s *Stream) ContentType() string { return s.format.contentType() }

func (s *Stream) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		select {
		case s.unread = <-s.frames:
		case <-s.ctx.Done():
			return 0, io.EOF
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// Close ends the watch.
func (s *Stream) Close() error {
	s.cancel()
	return nil
}

// introduce sends the objects that exist after some changes. Those that no change has
// touched can be read at once: they would fill the trace of every run alike.
func (s *Stream) introduce(inherited []trace.Object, changes []trace.Change) {
	past, touched := store.New(), map[store.Key]bool{}
	for _, c := range changes {
		past.Apply(server.Change{Type: c.Type, Resource: c.Resource, Object: c.Object.Object}, "")
		touched[store.KeyOf(c.Object)] = true
	}
	for _, o := range inherited {
		if touched[store.KeyOf(o)] {
			continue
		}
		if shown := s.show(o.Resource, o.Object); shown != nil {
			s.unread = append(s.unread, s.format.frame(watch.Added, shown)...)
		}
	}
	objects := past.All()
	slices.SortFunc(objects, func(a, b trace.Object) int {
		return cmp.Compare(a.GetNamespace()+"/"+a.GetName(), b.GetNamespace()+"/"+b.GetName())
	})
	for _, o := range objects {
		s.observe(trace.Change{Type: watch.Added, Object: o}, time.Time{})
	}
}

// observe queues what the watcher should see of a change. An object that enters its
// selectors appears to be added. One that leaves them appears to be deleted as it last matched.
func (s *Stream) observe(c trace.Change, due time.Time) {
	if c.Resource.GroupResource() != s.filter.stored {
		return
	}
	var is client.Object
	if c.Type != watch.Deleted {
		is = s.show(c.Resource, c.Object.Object)
	}
	was := is
	if c.Old == nil || is == nil || !s.filter.labels.Empty() || !s.filter.fields.Empty() {
		was = s.show(c.Resource, c.Old)
	}
	switch {
	case was != nil && is != nil:
		s.push(watch.Modified, is, due)
	case was != nil:
		last := was.DeepCopyObject().(client.Object)
		last.SetResourceVersion(c.GetResourceVersion())
		s.push(watch.Deleted, last, due)
	case is != nil:
		s.push(watch.Added, is, due)
	}
}

// show returns o, which is stored under a resource, in the watcher's version. It is nil if the watch is not about o.
func (s *Stream) show(stored schema.GroupVersionResource, o client.Object) client.Object {
	if o == nil || s.filter.namespace != "" && o.GetNamespace() != s.filter.namespace {
		return nil
	}
	if stored != s.filter.resource {
		o = s.hub.Convert(o, s.filter.resource, s.format.kind)
	}
	if !s.filter.matches(o) {
		return nil
	}
	return o
}

func (s *Stream) push(kind watch.EventType, o client.Object, due time.Time) {
	s.queue = append(s.queue, event{kind, o.GetNamespace(), o.GetName(), s.format.frame(kind, o), due})
}

// expire drops what has yet to be delivered, and tells the watcher to list again.
func (s *Stream) expire(why string) {
	status := apierrors.NewResourceExpired(why).ErrStatus
	status.Kind, status.APIVersion = "Status", "v1"
	s.queue = []event{{kind: watch.Error, frame: s.format.encode(watch.Error, &status)}}
}

func (s *Stream) offer(agenda *sched.Agenda) bool {
	if s.ctx.Err() != nil {
		return false
	}
	next := s.deliver
	switch {
	case len(s.frames) > 0:
		return true
	case len(s.queue) > 0 && agenda.Await(s.queue[0].due):
	case !s.end.IsZero() && agenda.Due(s.end):
		next = s.cancel
	default:
		return true
	}
	agenda.Offer(sched.Action{Class: sched.Delivery, Actor: trace.Operator, Key: s.filter.key + s.format.contentType(), Do: next})
	return true
}

func (s *Stream) deliver() {
	e := s.queue[0]
	s.queue = s.queue[1:]
	s.hub.Delivered(&trace.Entry{
		Kind: trace.Event, Actor: trace.Operator, Verb: string(e.kind),
		Resource: s.filter.resource.Resource, Namespace: e.namespace, Name: e.name,
	})
	s.frames <- e.frame
}
