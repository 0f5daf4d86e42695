package sim

import (
	"errors"
	"net/http"

	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

// userTransport serves callers outside the bubble.
type userTransport struct{ run *Run }

func (t userTransport) RoundTrip(r *http.Request) (response *http.Response, err error) {
	var answer *http.Response
	err = t.run.do(func() (err error) {
		answer, err = directTransport{t.run.world, trace.User}.RoundTrip(r)
		return err
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}

// directTransport serves the scheduler's own goroutine, at once.
type directTransport struct {
	world *world
	actor string
}

func (t directTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	c, err := newCall(r, t.actor)
	switch {
	case err != nil:
		return nil, err
	case !c.IsResourceRequest:
		return t.world.discovery.RoundTrip(r)
	case c.Verb == "watch":
		return nil, errors.New("this client cannot watch: call Settle, then read")
	}
	answer, _ := t.world.serve(c)
	return respond(r, answer), nil
}

// parkedTransport serves Kubernetes' controllers when the scheduler picks them.
type parkedTransport struct {
	world *world
	actor string
}

func (t parkedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	c, err := newCall(r, t.actor)
	if err != nil {
		return nil, err
	}
	if c.Resource == "events" {
		// Nothing acts on their Events, and the trace has the failures that they tell of.
		return respond(r, acknowledgeEvent(c)), nil
	}
	var response *http.Response
	err = t.world.gate.Park(r.Context(), c.action(func() {
		answer, _ := t.world.serve(c)
		response = respond(r, answer)
	}), nil)
	if err != nil {
		return nil, err
	}
	return response, nil
}

func (c *call) action(do func()) sched.Action {
	return sched.Action{Actor: c.actor, Key: c.Verb + " " + c.Path, Tie: c.tie, Do: do}
}
