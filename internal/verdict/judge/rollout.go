package judge

import (
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/podrefs"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// checkStalePods fails if a Pod has a value that only earlier inputs asked for, or lacks one that these do.
func (t *trial) checkStalePods(s *state) {
	property := suite.Rollout
	if s.before != nil && t.unhealthy(s.before.reference.Snapshot) != "" && len(s.before.Pods) > 0 {
		property = suite.Fresh // a bad edit was corrected
	}
	for _, pod := range s.Pods {
		for _, m := range t.mismatches(property, s, s.reference, pod) {
			if t.isBehind(s, pod) {
				break
			}
			if o, isFault := t.isFault(s, m); isFault {
				if t.blames(s, property, !isAbovePartition(s, pod)) {
					t.fail(s, t.describe(s, property, m, o))
				}
				return
			}
		}
	}
}

// isBehind excuses a Pod that differs from a new one, if a hold in its workload lets it.
func (t *trial) isBehind(s *state, pod *view.Child) bool {
	holds := brakeHolds(s, pod)
	if holds {
		s.behind = true
		t.use(s, result.Held)
	}
	return holds
}

func (t *trial) describe(s *state, property suite.Property, m view.Mismatch, o origin) *result.Finding {
	if o == stale {
		return explain.MissedEdit(t.runs, s.Snapshot, s.reference.Snapshot, property, m)
	}
	return explain.WrongValue(s.Snapshot, property, m)
}

// checkStaleDigests fails if the configuration that a Pod consumes has changed, and so
// has the digest that a new Pod gets, but the Pod still has the old one.
func (t *trial) checkStaleDigests(s *state) {
	for _, pod := range s.Pods {
		wanted, _ := s.reference.Closest(pod)
		if wanted == nil || s.before == nil || !s.before.Has(pod) {
			continue
		}
		changed := changedConfig(s.before.Snapshot, s.Snapshot, pod)
		if len(changed) == 0 {
			continue
		}
		if d, found := t.staleDigest(s, pod, wanted); found {
			if !t.isBehind(s, pod) && !t.excused(suite.Rollout, pod, d.Path) && t.blames(s, suite.Rollout, true) {
				t.fail(s, explain.StaleDigest(s.Snapshot, view.Mismatch{Difference: d, Live: pod, Wanted: wanted}, changed[0]))
			}
		} else if i := slices.IndexFunc(changed, func(r podrefs.Ref) bool { return podrefs.ReadOnce(&pod.Pod().Spec, r) }); i >= 0 && !brakeHolds(s, pod) {
			t.ask(s, suite.NoRestart, "%s keeps running with the old values of %s/%s", pod, changed[i].Resource, changed[i].Name)
		}
	}
}

func (t *trial) staleDigest(s *state, pod, wanted *view.Child) (fieldpath.Difference, bool) {
	was, _ := s.before.reference.Closest(pod)
	for _, d := range fieldpath.Diff(wanted.Digests, pod.Digests) {
		key := d.Path[0].Key
		if was == nil || was.Digests[key] != d.New {
			continue
		}
		if twin, _ := t.again(s.reference, 1).Closest(wanted); twin != nil && twin.Digests[key] == d.Old {
			return fieldpath.Difference{Path: fieldpath.MustParse(key), Old: d.Old, New: d.New}, true
		}
	}
	return fieldpath.Difference{}, false
}

// changedConfig returns the ConfigMaps and Secrets that pod consumes and whose data differ between two snapshots.
func changedConfig(before, after *evidence.Snapshot, pod *view.Child) []podrefs.Ref {
	return slices.DeleteFunc(podrefs.Of(&pod.Pod().Spec), func(r podrefs.Ref) bool {
		data := func(s *evidence.Snapshot) any { return evidence.Data(s.Find(r.Resource, pod.GetNamespace(), r.Name)) }
		return r.Resource == "persistentvolumeclaims" || !fieldpath.Differ(data(before), data(after))
	})
}
