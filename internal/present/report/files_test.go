package report

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/settle/settle/internal/verdict/result"
)

func TestReportsAreRecognisedAndHoldNoControlCharacter(t *testing.T) {
	const controls = "\u202e\u009b\u2066\x1b\x7f\u2028"
	text := "a" + controls + "b"
	outcome := NewOutcome(result.NewSummary())
	outcome.Verdict, outcome.Reasons = result.Inconclusive, []string{text}
	outcome.Findings = []*Entry{{
		Finding: &result.Finding{Summary: text, Story: []string{text}, Reproduce: text}, YAML: text, Operator: text,
		Timeline: []result.Moment{{Actor: text, Text: text, Diff: []string{text}}},
	}}
	for name, render := range Files {
		data, err := render(outcome)
		if err != nil || strings.ContainsAny(string(data), controls) || !IsReport(data[:min(len(data), 4<<10)]) {
			t.Errorf("%s, %v:\n%.2000q", name, err, data)
		}
	}
	var back Outcome
	data, _ := outcome.JSON()
	if err := json.Unmarshal(data, &back); err != nil || back.Findings[0].Summary != text {
		t.Errorf("the JSON reads back as %q, %v", back.Findings[0].Summary, err)
	}
	for _, other := range []string{"# settle\n", "# settle: notes\n", `{"verdict": "pass"}`, "<!doctype html><title>settle</title>", "<?xml ?><testsuites/>"} {
		if IsReport([]byte(other)) {
			t.Errorf("%q is taken for a report", other)
		}
	}
}
