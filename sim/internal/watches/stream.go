// Package watches serves the operator's watches from the ordered log of
// changes, so that the scheduler decides when each event arrives.
package watches

import (
	"context"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

// Stream is the body of one watch response.
type Stream struct {
	hub    *Hub
	filter filter
	format format
	ctx    context.Context
	cancel context.CancelFunc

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

// observe queues what the watcher should see of a change. An object that
// enters or leaves its selectors appears to be added or deleted.
func (s *Stream) observe(c trace.Change, due time.Time) {
	if c.Resource.GroupResource() != s.filter.resource.GroupResource() {
		return
	}
	was, is := c.Old != nil && s.filter.matches(c.Old), c.Type != watch.Deleted && s.filter.matches(c.Object.Object)
	switch {
	case was && is:
		s.push(watch.Modified, c.Object, due)
	case was:
		s.push(watch.Deleted, c.Object, due)
	case is:
		s.push(watch.Added, c.Object, due)
	}
}

func (s *Stream) push(kind watch.EventType, o trace.Object, due time.Time) {
	object := o.Object
	if o.Resource != s.filter.resource {
		object = s.hub.Convert(o, s.filter.resource, s.format.kind)
	}
	s.queue = append(s.queue, event{kind, o.GetNamespace(), o.GetName(), s.format.frame(kind, object), due})
}

func (s *Stream) offer(agenda *sched.Agenda) bool {
	if s.ctx.Err() != nil {
		return false
	}
	if len(s.queue) > 0 && len(s.frames) == 0 && agenda.Await(s.queue[0].due) {
		agenda.Offer(sched.Action{Class: sched.Delivery, Actor: trace.Operator, Key: s.filter.key + s.format.contentType(), Do: s.deliver})
	}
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
