package evidence

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/sim/trace"
)

// Channel is where the operator says something.
type Channel int

// The channels.
const (
	Condition Channel = iota
	StatusText
	Warning
	ReconcileError
)

// Signal is one thing that the operator says at rest.
type Signal struct {
	Channel Channel
	// Name is a condition's type, a status field's key or an Event's reason.
	Name string
	// Status and Reason are a condition's.
	Status, Reason string
	Text           string
}

func (s Signal) String() string {
	switch s.Channel {
	case Condition:
		return strings.TrimSpace(fmt.Sprintf("condition %s=%s: %s %s", s.Name, s.Status, s.Reason, s.Text))
	case StatusText:
		return fmt.Sprintf("status.%s: %s", s.Name, s.Text)
	case Warning:
		return fmt.Sprintf("Warning %s: %s", s.Name, s.Text)
	}
	return "reconcile error: " + s.Text
}

var (
	digits = regexp.MustCompile(`\d+`)
	// Only the text of an error reaches a status, an Event or a log.
	networkError = regexp.MustCompile(`dial (tcp|udp)|connection refused|no such host|network is unreachable|no route to host|i/o timeout`)
)

// Key is equal for signals that say the same.
func (s Signal) Key() string {
	if s.Channel == Condition {
		return fmt.Sprint(s.Channel, " ", s.Name, " ", s.Status)
	}
	return fmt.Sprint(s.Channel, " ", s.Name, " ", digits.ReplaceAllString(s.Text, ""))
}

// IsFailedCall reports whether s tells of a connection that could not be made.
func (s Signal) IsFailedCall() bool { return networkError.MatchString(s.Text) }

// Signals returns the conditions and texts in the resources' statuses, the span's Warning Events, and lasting errors.
func (s *Snapshot) Signals() []Signal {
	return slices.Concat(s.statuses(), s.warnings(), s.LastingErrors())
}

func (s *Snapshot) statuses() (signals []Signal) {
	text := func(v any) string { said, _ := v.(string); return said }
	for _, custom := range s.Custom {
		fieldpath.Walk(custom.Object["status"], func(path fieldpath.Path, value any) {
			if c, ok := value.(map[string]any); ok && len(path) >= 2 && path[len(path)-2].Key == "conditions" {
				signals = append(signals, Signal{Condition, text(c["type"]), text(c["status"]), text(c["reason"]), text(c["message"])})
			} else if text(value) != "" && (len(path) == 1 || len(path) == 2 && path[1].InList) {
				signals = append(signals, Signal{Channel: StatusText, Name: path[0].Key, Text: text(value)})
			}
		})
	}
	return signals
}

// warnings leaves out those about a conflict, which a retry mends. One about a write that is still rejected
// stands until the next edit, since a recorder drops what it has said too often.
func (s *Snapshot) warnings() (signals []Signal) {
	if s.Writes == 0 && s.Before != nil && s.PendingRejection() != nil {
		signals = s.Before.warnings()
	}
	for _, e := range s.Span {
		if event, ok := EventIn(e); ok && event.Type == corev1.EventTypeWarning && !strings.Contains(event.Message, "the object has been modified") {
			signals = append(signals, Signal{Channel: Warning, Name: event.Reason, Text: event.Message})
		}
	}
	return signals
}

// Event is what both of Kubernetes' kinds of Event have.
type Event struct{ Type, Reason, Message string }

// EventIn returns the Event that the operator stored with e.
func EventIn(e *trace.Entry) (Event, bool) {
	if e.Actor == trace.Operator && len(e.Changes) > 0 {
		switch event := e.Changes[0].Object.Object.(type) {
		case *corev1.Event:
			return Event{event.Type, event.Reason, event.Message}, true
		case *eventsv1.Event:
			return Event{event.Type, event.Reason, event.Note}, true
		}
	}
	return Event{}, false
}
