package watches

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/sim/trace"
)

// Stored returns the resource under which the server keeps the objects of another.
func Stored(resource schema.GroupResource) schema.GroupResource {
	if resource == eventsv1.Resource("events") {
		return corev1.Resource("events")
	}
	return resource
}

// Before returns the revision that misses the last few changes to a resource, if it has had any.
func (h *Hub) Before(resource schema.GroupResource, behind int) (_ int64, missed bool) {
	history := h.history(resource)
	if len(history) == 0 {
		return 0, false
	}
	return revision(history[max(0, len(history)-behind)]) - 1, true
}

func (h *Hub) history(resource schema.GroupResource) []trace.Change {
	return slices.DeleteFunc(slices.Clone(h.Store.History), func(c trace.Change) bool { return c.Resource.GroupResource() != resource })
}

func revision(c trace.Change) int64 {
	n, _ := strconv.ParseInt(c.GetResourceVersion(), 10, 64) // every server here numbers them
	return n
}
