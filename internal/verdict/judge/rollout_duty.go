package judge

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/trace"
)

// rule rules on each Pod that was there before an edit, and is not scaled away.
func (t *trial) rule(s *state) {
	if s.before == nil || len(s.Deleted) > 0 {
		return
	}
	duties := map[*view.Child]result.Duty{}
	for _, pod := range s.before.Pods {
		if len(s.reference.InSlot(pod.Slot)) > 0 && pod.GetDeletionTimestamp() == nil {
			duties[pod] = t.duty(s, pod)
		}
	}
	freeGroups(duties)
	ruling := result.Ruling{Step: s.Step, Fields: s.EditedPaths()}
	for _, pod := range s.before.Pods {
		if d, ruled := duties[pod]; ruled {
			ruling.Pods = append(ruling.Pods, result.PodRuling{Name: pod.GetName(), Duty: d, Rolled: s.Replaced(pod)})
		}
	}
	s.duties, t.out.Rulings = duties, append(t.out.Rulings, ruling)
}

// freeGroups lets a Pod roll with the others of its group: a Pod that owns a
// workload and that workload's Pods, as a leader and its workers, go together.
func freeGroups(duties map[*view.Child]result.Duty) {
	leader := func(pod *view.Child) types.UID {
		for _, c := range []*view.Child{pod.Workload, pod} {
			if c != nil {
				if owner := metav1.GetControllerOfNoCopy(c); owner != nil && owner.Kind == "Pod" {
					return owner.UID
				}
			}
		}
		return pod.GetUID()
	}
	rolling := map[types.UID]bool{}
	for pod, d := range duties {
		rolling[leader(pod)] = rolling[leader(pod)] || d != result.MustStay
	}
	for pod, d := range duties {
		if d == result.MustStay && rolling[leader(pod)] {
			duties[pod] = result.MayRoll
		}
	}
}

func (t *trial) duty(s *state, pod *view.Child) result.Duty {
	was, _ := s.before.reference.Closest(pod)
	wanted, fromLive := s.reference.Closest(pod)
	if was == nil {
		return result.MayRoll
	}
	// Looking for noise takes another run, which a value that the user just gave does not need.
	matter := func(in *view.Child, differences []fieldpath.Difference) []fieldpath.Difference {
		return slices.DeleteFunc(differences, func(d fieldpath.Difference) bool {
			return d.Old != nil && d.New != nil && !isEdited(s, d.New) && t.variesAfter(s, in, d.Path)
		})
	}
	if differences := matter(wanted, fieldpath.Diff(was.Content, wanted.Content)); len(differences) > 0 {
		matters := func(d fieldpath.Difference) bool {
			return !t.excused(suite.Rollout, pod, d.Path) && !isImmutable(view.Mismatch{Difference: d, Live: was, Wanted: wanted})
		}
		if brakeHolds(s, pod) || !slices.ContainsFunc(differences, matters) || !s.Replaced(pod) && t.servesMany(s, pod) {
			return result.MayRoll
		}
		return result.MustRoll
	}
	// The Pod or its template may be catching up with an earlier edit, or with a sticky default.
	if len(matter(wanted, fromLive)) > 0 {
		return result.MayRoll
	}
	for _, other := range []*view.Child{was, pod, asFirstSeen(s.before, pod)} {
		differences := fieldpath.Diff(other.Template(), wanted.Template())
		for i := range differences {
			differences[i].Path = slices.Concat(view.TemplatePath, differences[i].Path)
		}
		if len(differences) > 0 && (wanted.Workload == nil || len(matter(wanted.Workload, differences)) > 0) {
			return result.MayRoll
		}
	}
	if slices.ContainsFunc(remadeFor(s, pod), func(d fieldpath.Difference) bool { return !isClaimSize(d) }) {
		return result.MayRoll
	}
	if usersConfigChanged(s) || len(changedConfig(s.before.Snapshot, s.Snapshot, pod)) > 0 && !isScaling(s) {
		return result.MayRoll
	}
	if pod.Workload == nil && s.Replaced(pod) && t.changesWithoutProfiles(s, pod) {
		return result.MayRoll
	}
	return result.MustStay
}

// changesWithoutProfiles reports whether the edit changes pod on a plain cluster. An operator that
// runs bare Pods cannot tell that admission will overwrite the new value, and nor can a Deployment.
func (t *trial) changesWithoutProfiles(s *state, pod *view.Child) bool {
	before, after := s.before.reference.creation, s.reference.creation
	if len(after.Profiles) == 0 {
		return false
	}
	before.Profiles, after.Profiles = nil, nil
	plain := t.create(after)
	was, _ := t.create(before).Closest(pod)
	if was == nil {
		return false
	}
	wanted, differences := plain.Closest(was)
	return slices.ContainsFunc(differences, func(d fieldpath.Difference) bool {
		return !evidence.IsShuffle(d) && !t.varies(plain, wanted, d.Path)
	})
}

// asFirstSeen returns pod at its first checkpoint, where its workload has the template that it was made from.
func asFirstSeen(s *state, pod *view.Child) *view.Child {
	for ; s != nil; s = s.before {
		i := slices.IndexFunc(s.Pods, func(c *view.Child) bool { return c.GetUID() == pod.GetUID() })
		if i < 0 {
			break
		}
		pod = s.Pods[i]
	}
	return pod
}

// remadeFor returns what the edit changed in pod's workload, if that was deleted and created again, which takes its Pods with it.
func remadeFor(s *state, pod *view.Child) []fieldpath.Difference {
	if pod.Workload == nil || s.Has(pod.Workload) {
		return nil
	}
	was, _ := s.before.reference.Closest(pod.Workload)
	wanted, _ := s.reference.Closest(pod.Workload)
	if was == nil || wanted == nil {
		return nil
	}
	return slices.DeleteFunc(fieldpath.Diff(was.Content, wanted.Content), func(d fieldpath.Difference) bool {
		return d.Path[0].Key != "spec" || replicasPath.Covers(d.Path)
	})
}

func isClaimSize(d fieldpath.Difference) bool {
	return fieldpath.MustParse("spec.volumeClaimTemplates[*].spec.resources").Covers(d.Path)
}

func isEdited(s *state, value any) bool {
	return slices.ContainsFunc(s.Edits(), func(e evidence.Edit) bool { return !fieldpath.Differ(e.New, value) })
}

// usersConfigChanged reports whether the user wrote a ConfigMap or Secret, which an application may read through the API.
func usersConfigChanged(s *state) bool {
	return slices.ContainsFunc(s.Span, func(e *trace.Entry) bool {
		return e.Actor == trace.User && slices.ContainsFunc(e.Changes, changesConfig)
	})
}

func changesConfig(c trace.Change) bool {
	isConfig := c.Resource.Resource == "configmaps" || c.Resource.Resource == "secrets"
	return isConfig && (c.Type != watch.Modified || fieldpath.Differ(evidence.Data(c.Old), evidence.Data(c.Object.Object)))
}

// isScaling reports whether the edit changed one number, and with it how many Pods there should be.
func isScaling(s *state) bool {
	all := s.Edits()
	if len(all) != 1 || len(s.before.reference.Pods) == len(s.reference.Pods) {
		return false
	}
	_, wasNumber := all[0].Old.(int64)
	_, isNumber := all[0].New.(int64)
	return wasNumber || isNumber
}
