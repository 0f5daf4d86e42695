package judge

import (
	"encoding/base64"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/podrefs"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/trace"
)

// checkKeepsData fails if a fault made the operator delete a claim or regenerate a Secret of a resource that lives.
// No cache is old enough to excuse that: what cannot be undone must be confirmed first.
func (t *trial) checkKeepsData(s *state) {
	if !s.sound || s.Interrupted || s.Tampered || s.twin.Step != s.Step || len(s.Deleted) > 0 || s.before != nil && !s.before.sound {
		return
	}
	for e, c := range s.OperatorsChanges() {
		if evidence.BeginsDeletion(c) && c.Resource.Resource == "persistentvolumeclaims" && len(s.Custom) > 0 &&
			len(s.OperatorsDeletions(c.Object)) > len(s.twin.OperatorsDeletions(c.Object)) && !t.excused(suite.KeepsData, view.NewChild(c.Object), nil) {
			t.fail(s, explain.Destroyed(s.Snapshot, c.Object, e))
			return
		}
	}
	for _, secret := range s.Others {
		// One that belongs to the operator itself, such as its webhook's certificate, may be made anew at each start.
		if secret.Kind != "Secret" || len(secret.GetOwnerReferences()) == 0 && !isConsumed(s, secret) {
			continue
		}
		wanted, _ := s.reference.Closest(secret)
		calm := regenerations(s.twin, secret)
		for _, r := range regenerations(s, secret) {
			same := func(other regeneration) bool { return other.path.Covers(r.path) }
			if wanted != nil && !slices.ContainsFunc(calm, same) && !t.excused(suite.KeepsData, secret, r.path) && t.varies(s.reference, wanted, r.path) {
				t.fail(s, explain.Regenerated(s.Snapshot, secret, r.path, r.write))
				return
			}
		}
	}
}

func isConsumed(s *state, secret *view.Child) bool {
	return slices.ContainsFunc(s.Pods, func(pod *view.Child) bool {
		return pod.GetNamespace() == secret.GetNamespace() &&
			slices.ContainsFunc(podrefs.Of(&pod.Pod().Spec), func(r podrefs.Ref) bool { return r.Resource == "secrets" && r.Name == secret.GetName() })
	})
}

// isTime recognises a value of a Secret that differs between creations without being random.
func isTime(value any) bool {
	encoded, _ := value.(string)
	text, _ := base64.StdEncoding.DecodeString(encoded) // what is not encoded is no time
	_, err := time.Parse(time.RFC3339, string(text))
	return err == nil
}

type regeneration struct {
	path  fieldpath.Path
	write *trace.Entry
}

// regenerations returns the writes in s's span that replaced a value of a Secret after it may have been used.
func regenerations(s *state, secret *view.Child) (found []regeneration) {
	var data map[string]any
	if s.before != nil {
		data = evidence.Data(s.before.Find("secrets", secret.GetNamespace(), secret.GetName()))
	}
	used := data != nil
	for _, e := range s.Span {
		for _, c := range e.Changes {
			used = used || c.Resource.Resource == "pods"
			if e.Actor != trace.Operator || c.Type == watch.Deleted || !play.Same(c.Object, secret.Object) {
				continue
			}
			now := evidence.Data(c.Object.Object)
			for _, d := range fieldpath.Diff(data, now) {
				if used && d.Old != nil && d.New != nil && !isTime(d.New) {
					found = append(found, regeneration{d.Path, e})
				}
			}
			data = now
		}
	}
	return found
}
