package judge

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/view"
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
		if len(names) == len(list) {
			value = names
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it is a JSON value
	if runes := []rune(strings.TrimSpace(text.String())); len(runes) > maxValueLength {
		return string(runes[:maxValueLength]) + "…"
	}
	return strings.TrimSpace(text.String())
}

func blame(object string, d fieldpath.Difference, oldWriter, newWriter string) result.Blame {
	b := result.Blame{Object: object, Path: d.Path.String(), Values: [2]result.Value{{Value: show(d.Old), Writer: oldWriter}, {Value: show(d.New), Writer: newWriter}}}
	if strings.HasSuffix(b.Values[0].Value, "…") && strings.HasSuffix(b.Values[1].Value, "…") {
		// go-cmp varies its spaces on purpose, which would make reports differ between builds.
		lines := strings.Split(strings.ReplaceAll(cmp.Diff(d.Old, d.New), "\u00a0", " "), "\n")
		lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "+") })
		b.Diff = lines[:min(len(lines), maxDiffLines)]
	}
	return b
}

func (m mismatch) blame(liveWriter string) result.Blame {
	if !strings.Contains(liveWriter, " ") {
		liveWriter = actorName(liveWriter)
	}
	return blame(m.live.String(), m.Difference, "the operator, when it starts afresh", liveWriter)
}

func kindAndName(o trace.Object) string {
	return o.GetObjectKind().GroupVersionKind().Kind + " " + o.GetName()
}

// lastWriter returns the actor that last changed path in c, or in the template that c was made from.
func lastWriter(s *state, c *view.Child, path fieldpath.Path) string {
	for ; s != nil; s = s.before {
		for _, e := range slices.Backward(s.Span) {
			for _, change := range e.Changes {
				if change.GetUID() == c.GetUID() && touches(change, path) ||
					c.Workload != nil && change.GetUID() == c.Workload.GetUID() && touches(change, slices.Concat(templatePath, path)) {
					return e.Actor
				}
			}
		}
	}
	return trace.Operator
}

// cite gives the call site of e, and the log of the reconcile that it was part of.
func (t *trial) cite(s *state, f *result.Finding, e *trace.Entry) {
	if f.Site = e.Site(); e.Within != nil {
		f.Logs = logsOf(s, e.Within)
	}
}

// citeLastReconcile gives the last thing that the operator said.
func (t *trial) citeLastReconcile(f *result.Finding, s *state) {
	for _, e := range slices.Backward(s.Span) {
		if isReconcile(e) && len(f.Logs) == 0 {
			f.Logs = logsOf(s, e)
		}
	}
}

func isReconcile(e *trace.Entry) bool { return e.Kind == trace.Reconcile && e.Actor == trace.Operator }

// logsOf returns what a reconcile logged, recorded as Events and returned.
func logsOf(s *state, reconcile *trace.Entry) []string {
	logs := slices.Clone(reconcile.Logs)
	for _, e := range s.run.Trace[slices.Index(s.run.Trace, reconcile)+1:] {
		if isReconcile(e) {
			break
		}
		if kind, said, ok := eventIn(e); ok {
			logs = append(logs, fmt.Sprintf("%s Event %s: %s", kind, said.kind, said.text))
		}
	}
	if reconcile.Message != "" {
		logs = append(logs, "Reconcile returned: "+reconcile.Message)
	}
	return logs[max(0, len(logs)-maxLogLines):]
}

// complete adds to a finding what every one has.
func (t *trial) complete(s *state, f *result.Finding) {
	f.Scenario = s.run.Scenario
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
	f.Fields, f.Story, f.Trace = fields, story(s), s.run.Trace
	if loop, ok := loopOf(s); ok {
		f.CycleStart = loop.start
	}
	f.Cause = cause(f)
}

// isBlank recognises the place that a fault has left.
func isBlank(step scenarios.Step) bool { return step == scenarios.Step{} }
