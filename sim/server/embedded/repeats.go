package embedded

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"go.etcd.io/etcd/client/v3/kubernetes"
	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/stamp"
	"github.com/settle/settle/sim/server/internal/stored"
)

// repeats remembers, within a run, the answers to updates that changed nothing.
// Operators send the same apply at every reconcile, and it is the dearest request.
type repeats struct {
	mu      sync.Mutex
	answers map[[sha256.Size]byte]repeat
}

// maxRepeats bounds the answers that a run keeps.
const maxRepeats = 1024

// repeat holds for as long as the object, and all that admission reads, stay as they were.
type repeat struct {
	response server.Response
	key      string
	revision int64
	rules    int64
}

// update is what storage tells of the object that a request wrote or left alone.
type update struct {
	key string
	// timeless is false if the object shows the present second, in which case
	// the same request might change it a second later.
	timeless bool
}

type updateKey struct{}

func noteUpdate(ctx context.Context, r *run, key string, object metav1.Object) {
	if noted, ok := ctx.Value(updateKey{}).(*update); ok {
		*noted = update{stored.Prefix + strings.TrimPrefix(key, "/"), !stamp.ManagedAt(object, r.now())}
	}
}

// recordOrRepeat returns a remembered answer, or else calls answer.
func (s *apiServer) recordOrRepeat(r *http.Request, req server.Request, answer func(*http.Request) server.Response) server.Response {
	if r.Method != http.MethodPatch && r.Method != http.MethodPut || s.hasPolicies() {
		return answer(r)
	}
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%q %q %q %q %q ", req.Method, req.URI, req.Header, req.User, req.Groups)
	digest.Write(req.Body)
	run, id := s.run.Load(), [sha256.Size]byte(digest.Sum(nil))
	if known, ok := run.repeats.get(id); ok && known.rules == s.ledger.ruleWrites.Load() && known.revision == s.revisionOf(known.key) {
		return clone(known.response)
	}

	noted, revision, calls := &update{}, s.store.Revision(), run.webhookCalls.Load()
	response := answer(r.WithContext(context.WithValue(r.Context(), updateKey{}, noted)))
	if response.Code == http.StatusOK && noted.timeless && revision == s.store.Revision() && calls == run.webhookCalls.Load() {
		run.repeats.put(id, repeat{clone(response), noted.key, s.revisionOf(noted.key), s.ledger.ruleWrites.Load()})
	}
	return response
}

// hasPolicies reports whether admission may read any object at all, as a parameter.
func (s *apiServer) hasPolicies() bool {
	return !s.mirrors.of(&registration.ValidatingAdmissionPolicyBinding{}).isEmpty() || !s.mirrors.of(&registration.MutatingAdmissionPolicyBinding{}).isEmpty()
}

func (s *apiServer) revisionOf(key string) int64 {
	// Only a read of the past can fail.
	current, _ := s.store.Get(context.Background(), key, kubernetes.GetOptions{})
	return current.KV.GetModRevision()
}

// mayBeRule reports whether a change can alter the answer to an update of
// another object. It errs on the side of yes.
func mayBeRule(change server.Change) bool {
	switch group := change.Resource.Group; group {
	case "":
		return !slices.Contains([]string{"configmaps", "endpoints", "events", "persistentvolumeclaims", "pods", "secrets", "services"}, change.Resource.Resource)
	case "coordination.k8s.io", "discovery.k8s.io":
		return false
	default:
		return strings.HasSuffix(group, ".k8s.io")
	}
}

func clone(response server.Response) server.Response {
	return server.Response{Code: response.Code, Header: response.Header.Clone(), Body: slices.Clone(response.Body)}
}

func (r *repeats) get(id [sha256.Size]byte) (repeat, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	known, ok := r.answers[id]
	return known, ok
}

func (r *repeats) put(id [sha256.Size]byte, answer repeat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.answers == nil || len(r.answers) >= maxRepeats {
		r.answers = map[[sha256.Size]byte]repeat{}
	}
	r.answers[id] = answer
}
