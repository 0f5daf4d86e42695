package judge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/trace"
)

// A signal is a complaint only if the operator does not give it when all is well. Where
// that comparison cannot tell good news from bad, it must also sound like a complaint.
var (
	objection = regexp.MustCompile(`(?i)invalid|refus|reject|declin|unsupported|not ?(supported|allowed|permitted|found|possible)|forbid|denied|` +
		`cannot|can't|unable|immutable|error|fail|missing|degraded|stalled|block|ignor|conflict`)
	// routineReason is for work that is under way, or a part that is down or switched off.
	routineReason = regexp.MustCompile(`(?i)^(reconciling|progressing|\w*inprogress|updating|upgrading|rolling\w*|scaling(up|down)?|restarting|` +
		`\w*(notready|unavailable|disabled)|not(enabled|configured|required))$`)
)

// complaints returns what the operator says at s, and does not say of a baseline that works.
func (t *trial) complaints(s *evidence.Snapshot, alsoRoutine ...*evidence.Snapshot) []evidence.Signal {
	signals := s.Signals()
	if len(signals) == 0 {
		return nil
	}
	own := t.ownBaselines()
	routine := slices.Concat(saidBy(alsoRoutine...), t.routineIn(own))
	if complaints := unusual(s, signals, routine); len(complaints) == 0 && len(alsoRoutine)+len(own) > 0 {
		return nil // the samples take runs, and could only make more of it routine
	}
	return unusual(s, signals, slices.Concat(routine, saidBy(t.sampleBaselines()...)))
}

func saidBy(snapshots ...*evidence.Snapshot) (signals []evidence.Signal) {
	for _, s := range snapshots {
		signals = append(signals, s.Signals()...)
	}
	return signals
}

// routineIn returns what the trial's own baselines say. A Warning Event that only some of them have
// may be about a spec that was refused in part, so it is left to the samples, if there are any.
func (t *trial) routineIn(baselines []*evidence.Snapshot) []evidence.Signal {
	routine := saidBy(baselines...)
	for _, b := range baselines {
		if len(t.Starts) > 0 && !b.IsEmpty() {
			own := b.Signals()
			routine = slices.DeleteFunc(routine, func(said evidence.Signal) bool { return said.Channel == evidence.Warning && !repeats(said, own) })
		}
	}
	return routine
}

// repeats reports whether said is among the others. A condition is news if it has another reason, and that sounds bad.
func repeats(said evidence.Signal, others []evidence.Signal) bool {
	key := said.Key()
	return slices.ContainsFunc(others, func(other evidence.Signal) bool {
		return other.Name == said.Name && other.Key() == key && (other.Reason == said.Reason || !soundsBad(said))
	})
}

// ownBaselines are the creations in this trial that have been found to work.
func (t *trial) ownBaselines() (baselines []*evidence.Snapshot) {
	for _, s := range t.calm {
		// A first state without Pods may be a refusal, unless no sample shows more. So may one of which a part proved invalid.
		if s.Pristine && s.before == nil && t.works(s.Snapshot) && !s.FailedDryRun() && (len(s.Pods) > 0 || len(t.Starts) == 0 && !t.sawPods()) {
			baselines = append(baselines, s.Snapshot)
		} else if s.sound && s.excuse == "" {
			baselines = append(baselines, s.reference.Snapshot)
		}
	}
	return baselines
}

func (t *trial) sawPods() bool {
	return slices.ContainsFunc(t.calm[0].Run.Trace, func(e *trace.Entry) bool { return e.Verb == "create" && e.Resource == "pods" })
}

func (t *trial) sampleBaselines() (baselines []*evidence.Snapshot) {
	for _, sample := range t.Starts {
		if created := t.runs.Try(sample.Objects); t.works(created) {
			baselines = append(baselines, created)
		}
	}
	return baselines
}

func (t *trial) works(creation *evidence.Snapshot) bool {
	return !creation.IsEmpty() && t.unhealthy(creation) == ""
}

// unusual returns the signals that sound like complaints, and are not routine.
func unusual(s *evidence.Snapshot, signals, routine []evidence.Signal) []evidence.Signal {
	// A condition that has turned False tells of a decision only if nothing else is amiss.
	amiss := s.PendingRejection() != nil || hasUnreadyPod(s)
	return slices.DeleteFunc(slices.Clone(signals), func(said evidence.Signal) bool {
		wasTrue := func(r evidence.Signal) bool { return r.Name == said.Name && r.Status == string(metav1.ConditionTrue) }
		turnedFalse := said.Channel == evidence.Condition && slices.ContainsFunc(routine, wasTrue) && !amiss && !routineReason.MatchString(said.Reason)
		return repeats(said, routine) || said.IsFailedCall() || !turnedFalse && !soundsBad(said)
	})
}

func hasUnreadyPod(s *evidence.Snapshot) bool {
	return slices.ContainsFunc(s.Pods, func(pod *view.Child) bool { return !pod.Ready() })
}

func soundsBad(said evidence.Signal) bool {
	switch said.Channel {
	case evidence.StatusText:
		return objection.MatchString(said.Name + " " + said.Text)
	case evidence.Condition:
		if said.Status == string(metav1.ConditionTrue) {
			return objection.MatchString(said.Name + " " + said.Reason)
		}
		return !objection.MatchString(said.Name) && objection.MatchString(said.Reason+" "+said.Text)
	}
	return true
}

// reported says what the operator complains of at s, or is empty.
func (t *trial) reported(s *evidence.Snapshot) string {
	if why := t.refusedBySettings(s); why != "" {
		return why
	}
	if complaints := t.complaints(s); len(complaints) > 0 {
		return complaints[0].String()
	}
	return ""
}

func (t *trial) refusedBySettings(s *evidence.Snapshot) string {
	for _, custom := range s.Custom {
		if t.Refused != nil && t.Refused(custom) {
			return fmt.Sprintf("%s %s is refused", custom.GetKind(), custom.GetName())
		}
	}
	return ""
}

func (t *trial) refuse(s *state, why string) {
	t.excuse(s, result.Refused)
	t.out.Refusals = append(t.out.Refusals, "the operator declined a spec: "+why)
}

// refusedAfresh says how the operator declines to create s's inputs, or is empty. A
// status that was resumed from a dump is no refusal, since that is no decision about the spec.
func (t *trial) refusedAfresh(s *state) string {
	fresh := s.reference.Snapshot
	if why := t.refusedBySettings(fresh); why != "" {
		return why
	}
	if why := t.refusedBySettings(s.Snapshot); why != "" && !s.Resumed {
		return why
	}
	complaints := t.complaints(fresh)
	if len(complaints) == 0 || t.unfinished(fresh) == "" && carriesOut(s) {
		return ""
	}
	return complaints[0].String()
}

// carriesOut reports whether a creation has the one value that was edited, and all that
// it had without. Whatever the operator then says, such as that a field is deprecated, it has not refused it.
func carriesOut(s *state) (has bool) {
	edits := s.Edits()
	if len(edits) != 1 || edits[0].New == nil || !s.before.sound {
		return false
	}
	for _, was := range s.before.reference.Others {
		now, differences := s.reference.Closest(was)
		if now == nil {
			return false
		}
		has = has || slices.ContainsFunc(differences, func(d fieldpath.Difference) bool { return mentions(d.Old, edits[0].New) })
	}
	return has || slices.ContainsFunc(s.before.reference.Pods, func(was *view.Child) bool {
		_, differences := s.reference.Closest(was)
		return slices.ContainsFunc(differences, func(d fieldpath.Difference) bool { return mentions(d.Old, edits[0].New) })
	})
}

func mentions(in, value any) bool {
	if text, isText := value.(string); isText && len(text) > 2 {
		return strings.Contains(fmt.Sprint(in), text)
	}
	return !fieldpath.Differ(in, value)
}

// declinesEdit excuses s if the operator says that it will not make an edit to a
// spec that it does accept at creation, and has left the children in working order.
func (t *trial) declinesEdit(s *state) bool {
	if s.Resumed || s.Pristine {
		return false
	}
	edits, why := s.Edits(), ""
	if s.before != nil && stillAsked(s, s.before.declined) {
		edits, why = s.before.declined, "an earlier edit is still declined"
	} else if complaints := t.complaints(s.Snapshot, s.reference.Snapshot); len(complaints) == 0 || !leftAsItWas(s, complaints) {
		return false
	} else {
		why = complaints[0].String()
	}
	if r := s.PendingRejection(); r != nil && r.IsInvalid() && !editsImmutable(s, r) || r == nil && brokeSomething(s) {
		return false
	}
	what := "an edit"
	if len(edits) > 0 {
		what = "an edit to " + explain.Field(edits[0].Path)
	}
	if s.declined = edits; (s.before == nil || !stillAsked(s, s.before.declined)) && !t.asks(s, suite.DeclinedEdit, "%s is declined: %s", what, why) {
		return false
	}
	t.refuse(s, why)
	return true
}

func stillAsked(s *state, edits []evidence.Edit) bool {
	return len(edits) > 0 && !slices.ContainsFunc(edits, func(e evidence.Edit) bool {
		now := s.Input(e.Object)
		if now == nil {
			return true
		}
		value, _ := e.Path.Get(now.Object)
		return fieldpath.Differ(value, e.New)
	})
}

// leftAsItWas is false if the operator acted on the only edit, and its complaint has passed.
func leftAsItWas(s *state, complaints []evidence.Signal) bool {
	lasts := slices.ContainsFunc(complaints, func(said evidence.Signal) bool { return said.Channel != evidence.Warning })
	return lasts || len(s.Edits()) != 1 || !s.before.sound || !hadEffect(s) || s.PendingRejection() != nil
}

// brokeSomething reports whether the operator stopped half-way: a Pod is not ready,
// a child that it still wants is gone, or a template has changed and its Pods have not followed.
func brokeSomething(s *state) bool {
	if s.before == nil || !s.before.sound || hasUnreadyPod(s.Snapshot) {
		return hasUnreadyPod(s.Snapshot) && (s.before == nil || s.before.declined == nil)
	}
	if slices.ContainsFunc(s.before.All(), func(c *view.Child) bool { return len(s.InSlot(c.Slot)) == 0 && len(s.reference.InSlot(c.Slot)) > 0 }) {
		return true
	}
	return slices.ContainsFunc(s.Pods, func(pod *view.Child) bool {
		was, _ := s.before.Closest(pod)
		return was != nil && s.before.Has(pod) && fieldpath.Differ(was.Template(), pod.Template()) && !brakeHolds(s, pod)
	})
}
