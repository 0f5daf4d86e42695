package watches

import (
	"time"

	"k8s.io/apimachinery/pkg/watch"
)

// Replay sends every object again, unchanged, to the watches that it concerns.
// An informer takes that for a resync.
func (h *Hub) Replay() {
	for _, s := range h.open() {
		for _, o := range h.Store.List(s.filter.stored) {
			if shown := s.show(o.Resource, o.Object); shown != nil {
				s.push(watch.Modified, shown, time.Time{})
			}
		}
	}
}
