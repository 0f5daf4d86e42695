package judge

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/sim/trace"
)

var (
	objection    = regexp.MustCompile(`(?i)invalid|refus|reject|unsupported|not ?(supported|allowed|permitted|found)|forbid|denied|cannot|can't|unable|immutable|error|fail|missing`)
	negativeType = regexp.MustCompile(`(?i)invalid|refus|reject|unsupported|error|fail|degraded|stalled|blocked`)
	stateKey     = regexp.MustCompile(`(?i)^(phase|state|status|reason|message)$`)
	errorKey     = regexp.MustCompile(`(?i)(error|errors|errormessage|failuremessage|failurereason)$`)
)

// signal is the operator saying that something is wrong.
type signal struct{ kind, text string }

// refusal says how the operator declined the spec at s, or is empty. A refusal is
// a decision about the spec, so a resumed status is none unless a new CR gets it too.
func (t *trial) refusal(s *state) string {
	if why := t.reported(s.reference.state); why != "" || s.Resumed {
		return why
	}
	return t.reported(s)
}

// reported says what the operator complains of at s, or is empty.
func (t *trial) reported(s *state) string {
	for _, custom := range s.Custom {
		if t.Refused != nil && t.Refused(custom) {
			return fmt.Sprintf("%s %s is refused", custom.GetKind(), custom.GetName())
		}
	}
	// What it also says of a first state that runs well is routine, such as a deprecation.
	var routine []signal
	first := s
	if len(t.states) > 0 {
		first = t.states[0]
	}
	if len(first.Pods) > 0 && t.unhealthy(first) == "" {
		routine = warnings(first)
	}
	for _, said := range slices.Concat(statusSignals(s), warnings(s), lastingErrors(s)) {
		if !slices.Contains(routine, said) {
			return said.kind + ": " + said.text
		}
	}
	return ""
}

func statusSignals(s *state) (signals []signal) {
	for _, custom := range s.Custom {
		fieldpath.Walk(custom.Object["status"], func(path fieldpath.Path, value any) {
			text := func(v any) string { said, _ := v.(string); return said }
			if condition, ok := value.(map[string]any); ok && len(path) >= 2 && path[len(path)-2].Key == "conditions" {
				kind, status, why := text(condition["type"]), condition["status"], text(condition["reason"])+" "+text(condition["message"])
				if negative := negativeType.MatchString(kind); negative && status != "False" || !negative && status == "False" && objection.MatchString(why) {
					signals = append(signals, signal{"condition " + kind, strings.TrimSpace(why)})
				}
			} else if key := path[0].Key; len(path) == 1 && text(value) != "" && (errorKey.MatchString(key) || stateKey.MatchString(key) && objection.MatchString(text(value))) {
				signals = append(signals, signal{"status." + key, text(value)})
			}
		})
	}
	return signals
}

// warnings are the span's Warning Events, but for those about a conflict that a retry mends.
func warnings(s *state) (signals []signal) {
	for _, e := range s.Span {
		if kind, said, _ := eventIn(e); kind == corev1.EventTypeWarning && !strings.Contains(said.text, "the object has been modified") {
			signals = append(signals, signal{"Warning " + said.kind, said.text})
		}
	}
	return signals
}

// eventIn returns the type, reason and message of the Event that the operator stored with e.
func eventIn(e *trace.Entry) (kind string, said signal, ok bool) {
	if e.Actor == trace.Operator && len(e.Changes) > 0 {
		switch event := e.Changes[0].Object.Object.(type) {
		case *corev1.Event:
			return event.Type, signal{event.Reason, event.Message}, true
		case *eventsv1.Event:
			return event.Type, signal{event.Reason, event.Note}, true
		}
	}
	return "", signal{}, false
}

// lastingErrors are errors of the operator's own making with which an object's last reconcile ended.
func lastingErrors(s *state) (signals []signal) {
	seen := map[[3]string]bool{}
	for _, e := range slices.Backward(s.Span) {
		key := [3]string{e.Verb, e.Namespace, e.Name}
		if e.Kind != trace.Reconcile || e.Actor != trace.Operator || seen[key] {
			continue
		}
		seen[key] = true
		if e.Message != "" && !slices.ContainsFunc(s.Span, func(r *trace.Entry) bool {
			return r.Within == e && r.IsWrite() && !r.DryRun && r.Message != "" && !isShruggedOff(r)
		}) {
			signals = append(signals, signal{"reconcile error", e.Message})
		}
	}
	return signals
}

// isShruggedOff recognises deleting what is gone and creating what is there,
// which many operators do on every pass, unless that is the error of the pass.
func isShruggedOff(r *trace.Entry) bool {
	return (r.Verb == "delete" && r.Code == http.StatusNotFound || r.Verb == "create" && r.Code == http.StatusConflict) && !strings.Contains(r.Within.Message, r.Message)
}
