package judge

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// allowForKubernetes excuses what Kubernetes does to a workload, whatever its operator wants.
func (t *trial) allowForKubernetes(s *state) {
	t.checking = suite.Fresh
	t.allowForAutoscaler(s)
	t.allowForStall(s)
}

// allowForStall recognises a StatefulSet that has the right template and is free to
// roll, but waits for ever for a Pod of an older revision to turn ready.
func (t *trial) allowForStall(s *state) {
	t.checking = suite.Fresh
	for _, pod := range s.Pods {
		if pod.Workload == nil || pod.Ready() {
			continue
		}
		set, ok := pod.Workload.Object.Object.(*appsv1.StatefulSet)
		if !ok || pod.GetLabels()[appsv1.ControllerRevisionHashLabelKey] == set.Status.UpdateRevision ||
			set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType || pod.Workload.Partition() > 0 {
			continue
		}
		if !slices.ContainsFunc(t.mismatches(suite.Rollout, s, s.reference, pod.Workload), func(m view.Mismatch) bool {
			return m.InPod() && t.originOf(s, m) >= stale
		}) {
			s.sound = false
			t.ask(s, suite.StalledSet, "%s waits for an unready Pod of an older revision, as Kubernetes does; deleting that Pod would free it", pod.Workload)
			return
		}
	}
}

var scaleTarget = fieldpath.MustParse("spec.scaleTargetRef")

// allowForAutoscaler finds the workloads whose size the inputs have ceased to state.
func (t *trial) allowForAutoscaler(s *state) {
	s.unscaled = map[string]bool{}
	for _, live := range s.Others {
		wanted, _ := s.reference.Closest(live)
		size := live.At(replicasPath)
		if size == nil || wanted == nil || !fieldpath.Differ(wanted.At(replicasPath), size) {
			continue
		}
		autoscaled := slices.ContainsFunc(s.reference.Others, func(c *view.Child) bool {
			return c.At(scaleTarget.Key("kind")) == live.Kind && c.At(scaleTarget.Key("name")) == live.GetName()
		})
		if autoscaled || s.reference.LeavesOut(wanted, replicasPath) || wasStated(s, size) && onlyRemovalsResized(s, live) {
			s.unscaled[live.Slot] = t.asks(s, suite.KeptReplicas, "%s keeps its replicas when the resource no longer states them", live)
		}
	}
}

// wasStated reports whether earlier inputs had a number in a place that is now empty.
func wasStated(s *state, number any) (was bool) {
	for before := s.before; before != nil; before = before.before {
		for _, now := range s.Inputs {
			if old := before.Input(now); old != nil {
				was = was || slices.ContainsFunc(fieldpath.Diff(old.Object, now.Object), func(d fieldpath.Difference) bool { return d.New == nil && d.Old == number })
			}
		}
	}
	return was
}

// onlyRemovalsResized is false if the last edit set a number, and so asked for another size of workload.
func onlyRemovalsResized(s *state, workload *view.Child) bool {
	was, _ := s.before.reference.Closest(workload)
	wanted, _ := s.reference.Closest(workload)
	return was.At(replicasPath) == wanted.At(replicasPath) ||
		!slices.ContainsFunc(s.Edits(), func(e evidence.Edit) bool { return e.New == wanted.At(replicasPath) })
}

// immutablePaths cannot be updated, so an operator that leaves them does what it can.
var immutablePaths = map[string][]string{
	"StatefulSet": {"spec.volumeClaimTemplates", "spec.podManagementPolicy", "spec.serviceName"},
	// The server fills these in by the Service's type, and keeps them when that changes.
	"Service": {"spec.ports[*].nodePort", "spec.ipFamilies", "spec.ipFamilyPolicy", "spec.internalTrafficPolicy"},
	// Only its size can change, which has a rule of its own.
	"PersistentVolumeClaim": {"spec", "metadata"},
}

// derivedPaths are the fields of a Pod that come from an immutable one of its StatefulSet, and not from the template.
var derivedPaths = map[string]string{"spec.subdomain": "spec.serviceName", "spec.volumes": "spec.volumeClaimTemplates"}

func isImmutable(m view.Mismatch) bool {
	for inPod, inSet := range derivedPaths {
		if source := fieldpath.MustParse(inSet); m.Wanted != nil && fieldpath.MustParse(inPod).Covers(m.Path) && fieldpath.Differ(m.Live.Workload.At(source), m.Wanted.Workload.At(source)) {
			inTemplate := slices.Concat(view.TemplatePath, fieldpath.MustParse(inPod))
			return !fieldpath.Differ(m.Live.Workload.At(inTemplate), m.Wanted.Workload.At(inTemplate))
		}
	}
	return slices.ContainsFunc(immutablePaths[m.Live.Kind], func(path string) bool { return fieldpath.MustParse(path).Covers(m.Path) })
}

// isStickyPolicy recognises a pull policy that was defaulted for an earlier
// image. The server keeps it under apply or a patch, whatever the new tag.
func isStickyPolicy(r *reference, m view.Mismatch) bool {
	return m.LastKey() == "imagePullPolicy" && m.New != "Never" && r.LeavesOut(m.Wanted, m.Path)
}

// isStickyAccount recognises a template's earlier ServiceAccount. The server copies it to
// the deprecated field serviceAccount, and back once serviceAccountName is removed.
func isStickyAccount(r *reference, m view.Mismatch) bool {
	if key := m.LastKey(); key != "serviceAccount" && key != "serviceAccountName" {
		return false
	}
	inTemplate, _ := m.Path.Get(m.Live.Template())
	if m.Live.Kind == "Pod" && fieldpath.Differ(inTemplate, m.New) {
		return false
	}
	return r.LeavesOut(m.Wanted, m.Path[:len(m.Path)-1].Key("serviceAccountName"))
}
