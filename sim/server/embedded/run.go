package embedded

import (
	"net/http"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/sim/server/internal/stamp"
)

// run is what the server knows of the run that has it.
type run struct {
	seed         uint64
	uids         *stamp.Source
	draws        atomic.Pointer[stamp.Source]
	unixSeconds  atomic.Int64
	webhooks     http.Handler
	webhookCalls atomic.Int64
	repeats      repeats
	lean         atomic.Bool
}

func newRun(seed uint64, now time.Time, webhooks http.Handler) *run {
	r := &run{seed: seed, uids: stamp.NewSource(seed), webhooks: webhooks}
	r.draws.Store(stamp.NewSource(^seed))
	r.unixSeconds.Store(stamp.Epoch.Unix())
	r.setNow(now)
	return r
}

// begin ends the set-up. What is drawn from here on does not depend on whether
// the set-up was served or replayed.
func (r *run) begin(lean bool) {
	r.draws.Store(stamp.NewSource(r.seed))
	r.lean.Store(lean)
}

func (r *run) draw(label string) uint64 { return r.draws.Load().Number(label) }

func (r *run) now() time.Time { return time.Unix(r.unixSeconds.Load(), 0) }

// setNow leaves the clock alone for a request that gives no time.
func (r *run) setNow(now time.Time) {
	if !now.IsZero() {
		r.unixSeconds.Store(now.Unix())
	}
}

// identity is the label from which an object's UID is derived.
func identity(resource string, object metav1.Object) string {
	return resource + "/" + object.GetNamespace() + "/" + object.GetName()
}
