package judge

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
)

// These only nominate a value. It holds edits if it is seen to: it reaches a workload, or the same steps pass without it.
var (
	holdKey    = regexp.MustCompile(`(?i)pause|suspend|partition|freeze|frozen|hold$|maintenance|unmanaged|manual|(skip|disable|stop)\W?reconcil`)
	releaseKey = regexp.MustCompile(`(?i)auto\W?(matic)?(update|upgrade|roll|restart|sync)|^managed$`)
	holdValue  = regexp.MustCompile(`^(OnDelete|Manual|Unmanaged|Paused)$`)
	percentage = regexp.MustCompile(`^[1-9]\d*%$`)
)

// release returns the value that lifts a possible hold. Nil removes the field.
func release(key string, value any) (lifted any, mayHold bool) {
	switch v := value.(type) {
	case bool:
		return !v, v && holdKey.MatchString(key) || !v && releaseKey.MatchString(key)
	case int64:
		return int64(0), v > 0 && strings.EqualFold(key, "partition")
	case float64:
		return release(key, int64(v))
	case string:
		if percentage.MatchString(v) {
			return "0%", strings.EqualFold(key, "partition")
		}
		return nil, holdValue.MatchString(v) || v == "true" && holdKey.MatchString(key)
	}
	return nil, false
}

// holdsIn returns the possible holds in an object or a patch, each with the value that lifts it as New.
func holdsIn(object map[string]any) (holds []fieldpath.Difference) {
	fieldpath.Walk(object, func(path fieldpath.Path, value any) {
		key := path[len(path)-1].Key
		if len(path) == 1 {
			key = key[strings.LastIndex(key, ".")+1:] // a patch sets values by path
		}
		if lifted, mayHold := release(key, value); mayHold && path[0].Key != "status" {
			holds = append(holds, fieldpath.Difference{Path: path, Old: value, New: lifted})
		}
	})
	return holds
}

func holdsAt(s *state) (holds []fieldpath.Difference) {
	for _, in := range slices.Concat(s.Inputs, s.Deleted) {
		holds = append(holds, holdsIn(in.Object)...)
	}
	return holds
}

// hasEditToHold is false for a state that was only resumed from a dump.
func hasEditToHold(s *state) bool { return s.before != nil || !s.Resumed || s.Interrupted }

func (t *trial) mayHold(s *state) bool { return hasEditToHold(s) && len(holdsAt(s)) > 0 }

// isHoldKey recognises a hold in a child. A hold cannot excuse its own failure to arrive.
func isHoldKey(path fieldpath.Path) bool {
	return len(path) > 0 && slices.Contains([]string{"paused", "suspend", "partition"}, path[len(path)-1].Key)
}

func (t *trial) isHeldBySettings(s *state) bool {
	if !hasEditToHold(s) {
		return false
	}
	for before := s; before != nil; before = before.before {
		if slices.ContainsFunc(before.Edits(), func(e evidence.Edit) bool { return t.IsCreateOnly(e.Path) }) {
			return true
		}
	}
	return t.Held != nil && slices.ContainsFunc(s.Custom, t.Held)
}

// brakeHolds reports whether a value of the user's reaches pod's workload, and there lets pod keep
// an old spec. It asks the creation, never the live workload: a partition that is stuck up is a bug.
func brakeHolds(s *state, pod *view.Child) bool {
	workload := wantedWorkload(s, pod)
	if workload == nil {
		return false
	}
	ordinal, err := strconv.ParseInt(pod.GetLabels()[appsv1.PodIndexLabel], 10, 64)
	return slices.ContainsFunc(holdsAt(s), func(hold fieldpath.Difference) bool {
		switch hold.Old {
		case "OnDelete":
			return workload.At(fieldpath.MustParse("spec.updateStrategy.type")) == hold.Old
		case true:
			return workload.At(fieldpath.MustParse("spec.paused")) == true
		}
		return isHoldKey(hold.Path) && err == nil && ordinal < workload.Partition()
	})
}

func wantedWorkload(s *state, pod *view.Child) *view.Child {
	if pod.Workload == nil {
		return nil
	}
	workload, _ := s.reference.Closest(pod.Workload)
	return workload
}

// isAbovePartition reports whether the user's partition reaches pod's workload and leaves pod out, so that it is no excuse for it.
func isAbovePartition(s *state, pod *view.Child) bool {
	workload, holds := wantedWorkload(s, pod), holdsAt(s)
	return workload != nil && len(holds) == 1 && holds[0].Old == workload.Partition() && !brakeHolds(s, pod)
}

// isHeldByValue reports whether the inputs have a value without which the same steps pass.
func (t *trial) isHeldByValue(s *state, property suite.Property) bool {
	if !t.mayHold(s) || t.options.released {
		return false
	}
	if t.released == nil {
		without := t.runs.With(withoutHolds(t.runs.Scenario))
		options := t.options
		options.Generated, options.released = true, true
		r, err := Decide(without, options)
		t.released, t.runs.Err = &r, err
	}
	switch r := t.released; {
	case r.Finding != nil && r.Finding.Property != property:
		t.out.Finding = r.Finding // it stands, whether or not the value is a hold
	case r.Finding != nil:
	case r.Counts.Judged == 0 || r.Counts.Rejected > t.out.Counts.Rejected:
		t.out.Reason = fmt.Sprintf("%s may hold the edit, and the same steps cannot be judged without it: set Held if it does", holdsAt(s)[0].Path)
	default:
		return true
	}
	return false
}

func withoutHolds(scenario scenarios.Scenario) scenarios.Scenario {
	scenario = scenario.DeepCopy()
	scenario.Steps = slices.DeleteFunc(scenario.Steps, func(step scenarios.Step) bool { return step.Expect != nil })
	for _, step := range scenario.Steps {
		var objects []map[string]any
		if step.Apply != nil {
			objects = append(objects, step.Apply.Object)
		} else if step.Patch != nil {
			objects = append(objects, step.Patch.Merge, step.Patch.Set)
		}
		for _, object := range objects {
			for _, hold := range slices.Backward(holdsIn(object)) {
				_ = hold.Path.Set(object, hold.New) // the path was just found
			}
		}
	}
	return scenario
}
