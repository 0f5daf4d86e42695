package evidence

import (
	"net/http"
	"slices"
	"strings"

	"github.com/settle/settle/sim/trace"
)

// leastFailures is how often a write must have failed alike for that to be no race.
const leastFailures = 3

// LastingErrors are errors of the operator's own making with which an object's last reconcile ended.
func (s *Snapshot) LastingErrors() (signals []Signal) {
	for _, e := range s.failedAtLast() {
		if s.failedWriteIn(e) == nil {
			signals = append(signals, Signal{Channel: ReconcileError, Text: e.Message})
		}
	}
	return signals
}

// FailingWrite returns a write on which one reconcile after another has failed, up to the last, or nil. Any answer counts, even a conflict.
func (s *Snapshot) FailingWrite() *Rejection {
	for _, e := range s.failedAtLast() {
		write, failures := s.failedWriteIn(e), 0
		if write == nil || write.Injected {
			continue
		}
		for _, other := range s.Span {
			if other.Actor == write.Actor && other.Code == write.Code && other.Resource == write.Resource && other.Name == write.Name {
				failures++
			}
		}
		if failures >= leastFailures {
			return &Rejection{write}
		}
	}
	return nil
}

// failedAtLast returns the last reconcile of each object, if that ended in an error.
func (s *Snapshot) failedAtLast() (reconciles []*trace.Entry) {
	seen := map[[3]string]bool{}
	for _, e := range slices.Backward(s.Span) {
		key := [3]string{e.Verb, e.Namespace, e.Name}
		if !IsReconcile(e) || seen[key] && !e.Lasting {
			continue
		}
		if seen[key] = true; e.Message != "" {
			reconciles = append(reconciles, e)
		}
	}
	return reconciles
}

func (s *Snapshot) failedWriteIn(reconcile *trace.Entry) *trace.Entry {
	i := slices.IndexFunc(s.Span, func(r *trace.Entry) bool {
		return r.Within == reconcile && r.IsWrite() && !r.DryRun && r.Message != "" && !isIgnorableError(r)
	})
	if i < 0 {
		return nil
	}
	return s.Span[i]
}

// isIgnorableError recognises deleting what is gone and creating what is there,
// which many operators do on every pass, unless that is the error of the pass.
func isIgnorableError(r *trace.Entry) bool {
	expected := r.Verb == "delete" && r.Code == http.StatusNotFound || r.Verb == "create" && r.Code == http.StatusConflict
	return expected && !strings.Contains(r.Within.Message, r.Message)
}
