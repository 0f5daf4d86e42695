package envtest

import (
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/stamp"
)

// clock shows creation and deletion in virtual time. The stored times stay real.
// Requests need no translation, since the server ignores both in what it is sent.
type clock struct {
	mu    sync.Mutex
	now   time.Time
	lives map[types.UID]life
}

type life struct {
	created time.Time
	// deletions has each grace period in turn, since an answer may show an earlier state.
	deletions []stamp.Deletion
}

func (c *clock) restart(now time.Time) {
	c.mu.Lock()
	c.lives, c.now = map[types.UID]life{}, stamp.Epoch
	c.mu.Unlock()
	c.set(now)
}

// set leaves the clock alone for a request that gives no time.
func (c *clock) set(now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !now.IsZero() {
		c.now = now.Truncate(time.Second)
	}
}

// observe learns from a write, and translates its object.
func (c *clock) observe(change server.Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l := c.translateLocked(change.Object, change.Type == watch.Added); c.lives != nil {
		c.lives[change.Object.GetUID()] = l
	}
}

// translate is for an object in an answer. One that is unknown is as old as the
// server, unless this request made it up.
func (c *clock) translate(object metav1.Object, madeUp bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if created := object.GetCreationTimestamp(); !created.IsZero() {
		c.translateLocked(object, madeUp)
	}
}

func (c *clock) translateLocked(object metav1.Object, isNew bool) life {
	l, known := c.lives[object.GetUID()]
	if isNew {
		l.created = c.now
	} else if !known {
		l.created = stamp.Epoch
	}
	object.SetCreationTimestamp(metav1.NewTime(l.created))
	stored := stamp.DeletionOf(object)
	if stored.Due.IsZero() {
		return l
	}
	var last stamp.Deletion
	for _, last = range l.deletions {
		if last.Grace == stored.Grace {
			last.Apply(object)
			return l
		}
	}
	// The grace period stays the server's, which refuses an update with another.
	next := stamp.Deletion{Due: last.Next(stored.Grace, c.now).Due, Grace: stored.Grace}
	next.Apply(object)
	l.deletions = append(l.deletions, next)
	return l
}
