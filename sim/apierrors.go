package sim

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

const (
	// maxConflicts bounds a fault that lasts for a time. Each conflict's event brings the next
	// try at once, and no real writer wins every race.
	maxConflicts = 10
	// rivalAnnotation is what the other writer behind a conflict sets, and takes off again.
	rivalAnnotation = "team.example/lock"
)

// fail answers c with the error of an APIError fault.
func (w *world) fail(c *call, f fault.Fault) server.Response {
	cause := errors.New("injected fault")
	err := apierrors.NewInternalError(cause)
	switch f.Error {
	case fault.Conflict:
		return w.compete(c)
	case fault.TooManyRequests:
		return w.throttle(c)
	case fault.Timeout:
		err = apierrors.NewTimeoutError(cause.Error(), 0)
	}
	if !f.Applied {
		answer, e := w.refuse(c, err)
		e.Injected = true
		return answer
	}
	_, e := w.serve(c)
	e.Code, e.Message, e.Status, e.Injected = int(err.ErrStatus.Code), err.ErrStatus.Message, &err.ErrStatus, true
	w.seedJitter()
	return failure(err)
}

// compete lets another writer get in just before c, so that the server finds the conflict and an event follows.
func (w *world) compete(c *call) server.Response {
	object := c.Path
	if c.Subresource != "" {
		object = strings.TrimSuffix(object, "/"+c.Subresource)
	}
	for _, value := range []string{`"held"`, "null"} {
		w.intrude(http.MethodPatch, object, string(types.MergePatchType), fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%s}}}`, rivalAnnotation, value))
	}
	answer, e := w.serve(c)
	e.Injected = answer.Code == http.StatusConflict
	return answer
}

// undoesRival reports whether c is the second of compete's writes.
func undoesRival(c trace.Change) bool {
	return c.Old != nil && c.Old.GetAnnotations()[rivalAnnotation] != ""
}

// throttle refuses c before the server has seen it, as flow control does. client-go tries again by itself, ten times.
func (w *world) throttle(c *call) server.Response {
	seconds := 1
	if !w.Operator.Traits().Repeatable {
		seconds = 0 // a wait in real time would pass for rest
	}
	answer, e := w.refuse(c, apierrors.NewTooManyRequests("Too many requests, please try again later.", seconds))
	e.Injected = true
	answer.Header.Set("Retry-After", strconv.Itoa(seconds))
	w.gate.Expect(trace.Operator, time.Now().Add(time.Duration(seconds)*time.Second+latency))
	return answer
}

// conditional reports whether c is a write that holds only for one resourceVersion. No other can conflict.
func (c *call) conditional() bool {
	switch c.Verb {
	case "update":
		return c.metadata().GetResourceVersion() != ""
	case "patch":
		return c.metadata().GetResourceVersion() != "" || bytes.Contains(c.Body, []byte(`"/metadata/resourceVersion"`))
	case "delete":
		options, ok := c.decode(&metav1.DeleteOptions{}).(*metav1.DeleteOptions)
		return ok && options.Preconditions != nil && options.Preconditions.ResourceVersion != nil
	}
	return false
}
