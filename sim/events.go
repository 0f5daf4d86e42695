package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// acknowledgeEvent answers the write of an Event without parking it: recorders
// write while holding a mutex that their timers also take. Told that the Event
// to patch is gone, a recorder sends it again whole.
func acknowledgeEvent(c *call) server.Response {
	if c.Verb != "create" {
		return failure(apierrors.NewNotFound(c.resource().GroupResource(), c.Name))
	}
	return server.Response{Code: http.StatusCreated, Header: http.Header{"Content-Type": c.Header["Content-Type"]}, Body: c.Body}
}

// queueEvent keeps an Event for the scheduler to store, or its patch to authorize.
func (p *process) queueEvent(c *call) server.Response {
	p.mu.Lock()
	p.events = append(p.events, c)
	p.mu.Unlock()
	p.world.scheduler.Wake()
	return acknowledgeEvent(c)
}

func (p *process) offerEvents(agenda *sched.Agenda) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.events) > 0 {
		agenda.Offer(sched.Action{Class: sched.Delivery, Actor: trace.Operator, Key: "its own Events", Do: p.storeEvents})
	}
	return p.ctx.Err() == nil || len(p.events) > 0
}

func (p *process) storeEvents() {
	p.mu.Lock()
	calls := p.events
	p.events = nil
	p.mu.Unlock()

	type pending struct {
		*call
		event   metav1.Object
		subject string
	}
	var all []pending
	var patches []*call
	for _, c := range calls {
		if c.Verb != "create" {
			patches = append(patches, c)
			continue
		}
		decoded, _, _ := scheme.Codecs.UniversalDeserializer().Decode(c.Body, nil, nil) // anything else is dropped
		switch e := decoded.(type) {
		case *corev1.Event:
			all = append(all, pending{c, e, e.InvolvedObject.Name + e.Reason + e.Message})
		case *eventsv1.Event:
			all = append(all, pending{c, e, e.Regarding.Name + e.Reason + e.Note})
		}
	}
	slices.SortFunc(all, func(a, b pending) int { return cmp.Compare(a.subject, b.subject) })
	for _, e := range all {
		// Recorders name Events by the nanosecond, and the virtual clock stands still between two.
		e.event.SetName(fmt.Sprintf("%.200s.%d", cmp.Or(e.event.GetName(), e.event.GetGenerateName()+"0"), len(p.world.store.History)))
		e.Body, _ = json.Marshal(e.event) // it was just decoded
		e.Header.Set("Content-Type", runtime.ContentTypeJSON)
		p.world.serve(e.call)
	}
	slices.SortFunc(patches, func(a, b *call) int { return cmp.Compare(a.Path, b.Path) })
	for _, c := range patches {
		if err := p.world.authorize(c); err != nil {
			p.world.refuse(c, err)
		}
	}
}
