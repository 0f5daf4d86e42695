package judge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/view"
)

// unhealthy says why s is not healthy, or is empty.
func (t *trial) unhealthy(s *state) string {
	if r, ok := pendingRejection(s); ok {
		return r.Message
	}
	if t.Ready != nil {
		for _, custom := range s.Custom {
			if !t.Ready(custom) {
				return fmt.Sprintf("%s %s is not ready", custom.GetKind(), custom.GetName())
			}
		}
		return ""
	}
	for _, pod := range s.Pods {
		if !pod.Ready() {
			return fmt.Sprintf("%s is not ready%s", pod, waitingFor(pod))
		}
	}
	return ""
}

func waitingFor(pod *view.Child) string {
	for _, c := range pod.Pod().Status.ContainerStatuses {
		if c.State.Waiting != nil {
			return ": " + c.State.Waiting.Message
		}
	}
	switch spec := pod.Pod().Spec; {
	case len(spec.SchedulingGates) > 0:
		return ": nothing lifts its scheduling gate"
	case len(spec.ReadinessGates) > 0:
		return ": nothing opens its readiness gate"
	}
	return ""
}

// hold is how far the CRs ask that edits not be carried out. It is never
// inferred from a workload: a partition that is stuck up is a bug.
type hold struct {
	all       bool
	partition int64
}

func (t *trial) holdAt(s *state) (h hold) {
	if s.before == nil && s.Resumed && !s.Interrupted {
		return h // there has been no edit to hold
	}
	for _, custom := range s.Custom {
		h.all = h.all || t.Held != nil && t.Held(custom)
		fieldpath.Walk(custom.Object["spec"], func(path fieldpath.Path, value any) {
			switch key := strings.ToLower(path[len(path)-1].Key); {
			case value == "OnDelete", value == true && slices.Contains([]string{"paused", "pause", "suspend", "suspended"}, key):
				h.all = true
			case key == "partition":
				number, isNumber := value.(int64)
				h.partition, h.all = max(h.partition, number), h.all || !isNumber && value != "0%" && value != nil
			}
		})
	}
	for before := s; before != nil && !h.all; before = before.before {
		h.all = slices.ContainsFunc(edits(before), func(e edit) bool { return t.IsCreateOnly(e.Path) })
	}
	return h
}

func (t *trial) isHeld(s *state) bool { return t.holdAt(s) != hold{} }

// covers reports whether the hold lets pod keep an old spec.
func (h hold) covers(pod *view.Child) bool {
	if h.all || h.partition == 0 {
		return h.all
	}
	if pod.Workload == nil {
		return true
	}
	if pod.Workload.Kind == "Deployment" {
		return false
	}
	// The ordinal means nothing in a StatefulSet that belongs to another Pod.
	owner := metav1.GetControllerOfNoCopy(pod.Workload)
	ordinal, err := strconv.ParseInt(pod.GetLabels()[appsv1.PodIndexLabel], 10, 64)
	return err != nil || ordinal < h.partition || owner != nil && owner.Kind == "Pod"
}

// stalledByKubernetes reports whether pod's StatefulSet has the right template
// and is free to roll, but waits for ever for a Pod of an older revision to turn ready.
func stalledByKubernetes(s *state, pod, wanted *view.Child) bool {
	if pod.Workload == nil || wanted == nil || differ(pod.Template(), wanted.Template()) {
		return false
	}
	set, ok := pod.Workload.Object.Object.(*appsv1.StatefulSet)
	if !ok || set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return false
	}
	if roll := set.Spec.UpdateStrategy.RollingUpdate; roll != nil && roll.Partition != nil && *roll.Partition > 0 {
		return false
	}
	return slices.ContainsFunc(s.Pods, func(other *view.Child) bool {
		return other.Workload == pod.Workload && !other.Ready() && other.GetLabels()[appsv1.ControllerRevisionHashLabelKey] != set.Status.UpdateRevision
	})
}
