// Package explain turns what the judge has found into a finding that a person
// can act on: blame, story, timeline, cause and remedy. It changes no verdict.
//
// A finding that it returns without a Property is of the property being checked.
package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/secrets"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/trace"
)

const (
	maxValueLength = 70
	maxLogLines    = 4
	maxDiffLines   = 10
)

// show renders a value on one short line. A list of named things is its names.
func show(value any) string {
	if value == nil {
		return "unset"
	}
	if list, ok := value.([]any); ok {
		var names []any
		for _, element := range list {
			if fields, _ := element.(map[string]any); fields["name"] != nil {
				names = append(names, fields["name"])
			}
		}
		if len(names) == len(list) && len(list) > 0 {
			value = names
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	// A secret that has been cut or escaped is harder to recognise.
	_ = encoder.Encode(output.Safe(nil, value)) // it is a JSON value
	if runes := []rune(strings.TrimSpace(text.String())); len(runes) > maxValueLength {
		return string(runes[:maxValueLength]) + "…"
	}
	return strings.TrimSpace(text.String())
}

func blame(object string, d fieldpath.Difference, oldWriter, newWriter string) result.Blame {
	b := result.Blame{Object: object, Path: d.Path.String()}
	b.Values = [2]result.Value{{Value: show(d.Old), Writer: oldWriter}, {Value: show(d.New), Writer: newWriter}}
	if strings.HasSuffix(b.Values[0].Value, "…") && strings.HasSuffix(b.Values[1].Value, "…") {
		// go-cmp varies its spaces on purpose, which would make reports differ between builds.
		lines := strings.Split(strings.ReplaceAll(gocmp.Diff(output.Safe(nil, d.Old), output.Safe(nil, d.New)), "\u00a0", " "), "\n")
		lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "+") })
		b.Diff = lines[:min(len(lines), maxDiffLines)]
	}
	return b
}

func blameMismatch(m view.Mismatch, liveWriter string) []result.Blame {
	return []result.Blame{blame(m.Live.String(), m.Difference, "the operator, when it starts afresh", liveWriter)}
}

func actorName(actor string) string {
	return cmp.Or(map[string]string{trace.Intruder: "another writer"}[actor], "the "+actor)
}

// cite gives the call site of e, if there is one, and the log of the reconcile that it was part of.
func cite(s *evidence.Snapshot, f *result.Finding, e *trace.Entry) *result.Finding {
	if e == nil {
		return f
	}
	if f.Site = e.Site(); e.Within != nil {
		f.Logs = logsOf(s, e.Within)
	}
	return f
}

// citeLastReconcile gives the last thing that the operator said.
func citeLastReconcile(s *evidence.Snapshot, f *result.Finding) *result.Finding {
	for _, e := range slices.Backward(s.Span) {
		if evidence.IsReconcile(e) && len(f.Logs) == 0 {
			f.Logs = logsOf(s, e)
		}
	}
	return f
}

// logsOf returns what a reconcile logged, recorded as Events and returned.
func logsOf(s *evidence.Snapshot, reconcile *trace.Entry) []string {
	logs := slices.Clone(reconcile.Logs)
	for _, e := range s.Run.Trace[slices.Index(s.Run.Trace, reconcile)+1:] {
		if evidence.IsReconcile(e) {
			break
		}
		if event, ok := evidence.EventIn(e); ok {
			logs = append(logs, fmt.Sprintf("%s Event %s: %s", event.Type, event.Reason, event.Message))
		}
	}
	if reconcile.Message != "" {
		logs = append(logs, "Reconcile returned: "+reconcile.Message)
	}
	return logs[max(0, len(logs)-maxLogLines):]
}

// Complete adds to a finding what every one has.
func Complete(s *evidence.Snapshot, f *result.Finding) *result.Finding {
	f.Scenario = s.Run.Scenario
	f.Scenario.Steps = slices.DeleteFunc(slices.Clone(f.Scenario.Steps), isBlank)
	if len(f.Scenario.Profiles) == 0 {
		f.Scenario.Profiles = nil
	}
	f.Profiles = append([]string{}, f.Scenario.Profiles...)
	fields := []string{}
	for _, field := range f.Fields {
		if !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	f.Fields = fields
	f.Story, f.Trace = story(s, f), s.Run.Trace
	if loop, ok := s.Cycle(); ok {
		f.CycleStart = loop.Start
	}
	f.Cause = secrets.Erase(cause(f))
	return f
}

// isBlank recognises the place that a fault has left.
func isBlank(step scenarios.Step) bool { return step == scenarios.Step{} }

// Required describes what a question asks about, where the settings forbid it.
func Required(s *evidence.Snapshot, q suite.Question, seen string) *result.Finding {
	return citeLastReconcile(s, &result.Finding{
		Summary: seen, Fields: s.EditedPaths(), Mechanism: string(q),
		Remedy: fmt.Sprintf("The settings make a rule of the question: %s If so, accept %s.", q.Text(), q),
	})
}

// Unmet describes an expect step that does not hold.
func Unmet(unmet play.Unmet) *result.Finding {
	f := &result.Finding{Summary: unmet.Message}
	if unmet.Path != "" {
		f.Fields = []string{unmet.Path}
	}
	return f
}
