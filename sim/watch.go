package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle/settle/sim/internal/watches"
	"github.com/settle/settle/sim/server"
)

// watch opens a watch. The server never sees one, so it is asked about each thing that it would have checked.
func (p *process) watch(r *http.Request, c *call) *http.Response {
	w := p.world
	refuse := func(err *apierrors.StatusError) *http.Response {
		answer, _ := w.refuse(c, err)
		return respond(r, answer)
	}
	if w.guest != nil {
		w.guest.Prepare(c.Resource)
	}
	kind, err := w.discovery.mapper.KindFor(c.resource())
	if err != nil {
		return refuse(apierrors.NewNotFound(c.resource().GroupResource(), ""))
	}
	if err := w.authorize(c); err != nil {
		return refuse(err)
	}
	if err := w.checkFields(c); err != nil {
		return refuse(apierrors.NewBadRequest(err.Error()))
	}
	request := watches.Request{
		Resource: c.resource(), Kind: kind, Namespace: c.Namespace, Query: c.query, Accept: c.Header.Get("Accept"),
		Inherited: w.inherited(c.resource(), kind), Timeout: w.timeoutOf(c),
	}
	request.Behind, request.CatchUp = w.faults.staleness(c.Resource)
	stream, err := w.watches.Open(r.Context(), request)
	if err != nil {
		return refuse(apierrors.NewBadRequest(err.Error()))
	}
	context.AfterFunc(p.ctx, func() { _ = stream.Close() })
	e := c.entry()
	e.Code = http.StatusOK
	w.record(e)
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {stream.ContentType()}}, Body: stream, Request: r}
}

// timeoutOf returns when the server ends a watch, or 0. The long watch of a cache goes on, since it would resume where
// it left off, at a random time. So does any of an operator in real time, whose pause before it reconnects would pass for rest.
func (w *world) timeoutOf(c *call) time.Duration {
	const serversOwn, ofACache = 30 * time.Minute, 5 * time.Minute
	seconds, _ := strconv.ParseInt(c.query.Get("timeoutSeconds"), 10, 32) // none means the server's own
	timeout := cmp.Or(time.Duration(seconds)*time.Second, serversOwn)
	if timeout >= ofACache && c.query.Get("allowWatchBookmarks") == "true" || !w.Operator.Traits().Repeatable {
		return 0
	}
	return timeout
}

// authorize returns the server's refusal of a call that it never sees, if it has one.
func (w *world) authorize(c *call) *apierrors.StatusError {
	if c.User == "" {
		return nil
	}
	review := authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: c.User, Groups: c.Groups,
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: c.Verb, Group: c.APIGroup, Resource: c.Resource, Namespace: c.Namespace, Name: c.Name},
	}}
	body, err := json.Marshal(review)
	answer := w.send(server.Request{
		Method: http.MethodPost, URI: "/apis/authorization.k8s.io/v1/subjectaccessreviews",
		Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Body: body,
	})
	// A server without an authorizer allows everything.
	if errors.Join(err, json.Unmarshal(answer.Body, &review)) != nil || answer.Code != http.StatusCreated || review.Status.Allowed {
		return nil
	}
	return apierrors.NewForbidden(c.resource().GroupResource(), c.Name,
		fmt.Errorf("User %q cannot %s resource %q in API group %q", c.User, c.Verb, c.Resource, c.APIGroup)) //nolint:staticcheck // the server's wording
}

// checkFields returns the server's objection to the field selector, if it has one.
func (w *world) checkFields(c *call) error {
	selector := c.query.Get("fieldSelector")
	if selector == "" {
		return nil
	}
	query := url.Values{"fieldSelector": {selector}, "limit": {"1"}}
	if answer := w.read(collectionPath(c.resource(), c.Namespace)+"?"+query.Encode(), runtime.ContentTypeJSON); answer.Code == http.StatusBadRequest {
		return errors.New(statusOf(answer).Message)
	}
	return nil
}

// read asks the server for the simulator's own sake: it takes no time and leaves no trace.
func (w *world) read(uri, accept string) server.Response {
	return w.send(server.Request{Method: http.MethodGet, URI: uri, Header: http.Header{"Accept": {accept}}})
}
