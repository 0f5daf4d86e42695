package report

import (
	"encoding/json"
	"encoding/xml"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/settle/settle/internal/verdict/result"
)

// markup tries to leave every kind of quoting that a report uses.
const markup = "\"'><img src=x><script>document.title='run'</script></pre>]]>&amp; `a` ```` [link](x) @name $(echo run) {{.}}"

func markedUp() *Outcome {
	lines := []string{markup, "\n# heading\n```\n\x1b[31m\x00"}
	entry := func(id string) *Entry {
		return &Entry{
			Finding: &result.Finding{
				Property: "converges", Summary: markup + lines[1], Fields: lines, Profiles: lines, Reproduce: Command("echo", markup),
				Story: lines, Detail: lines, Logs: lines, Site: markup, Remedy: markup,
				Rulings: []result.Ruling{{Fields: lines, Pods: []result.PodRuling{
					{Name: markup, Duty: result.MustRoll}, {Name: "web-1", Duty: result.MustRoll, Rolled: true}, {Name: "db-0", Duty: result.MustStay, Rolled: true},
				}}},
				Blame: []result.Blame{{Object: markup, Path: markup, Values: [2]result.Value{{Value: markup, Writer: markup}}, Diff: lines}},
			},
			ID: id, Operator: markup, Cases: 2, Envtest: markup, YAML: markup,
			Timeline: []result.Moment{
				{Actor: "user", Text: "user request create widgets default/w 201"},
				{At: time.Second, Actor: "operator", Pod: markup, Text: "operator request create pods " + markup + " 201", InCycle: true},
				{At: time.Minute, Actor: "operator", Pod: "web-0", Text: "operator request delete pods default/web-0 200", Diff: []string{"spec.x: 1 → " + markup}, InCycle: true},
			},
		}
	}
	o := NewOutcome(&result.Summary{Verdict: result.Fail, Cases: 3, Notes: []result.Note{{Summary: markup}}, Reasons: lines})
	o.Title, o.Findings, o.Known = markup, []*Entry{entry("converges-00000001")}, []*Entry{entry("converges-00000002")}
	o.Coverage = []Coverage{{Operator: markup, Fields: 2, Edited: 1, Leaves: []string{markup, "spec.size"}, Reached: map[string]bool{markup: true}}}
	return o
}

func rendered(t *testing.T, render func() ([]byte, error)) []byte {
	t.Helper()
	data, err := render()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestJUnitKeepsMarkupAsText(t *testing.T) {
	var read junitSuites
	if err := xml.Unmarshal(rendered(t, markedUp().JUnit), &read); err != nil {
		t.Fatal(err)
	}
	if s := read.Suite; s.Name != markup || s.Tests != 3 || len(s.Cases) != 3 || s.Cases[2].Skipped == nil || !strings.Contains(s.Cases[1].Failure.Text, "log: "+markup) {
		t.Errorf("it reads back as %+v", s)
	}
}

// By CommonMark, code ends only at a run of as many backticks as began it, or in a block at a longer one.
func TestMarkdownKeepsMarkupInCode(t *testing.T) {
	var outside, inside strings.Builder
	block := ""
	for line := range strings.Lines(string(rendered(t, markedUp().Markdown))) {
		switch trimmed := strings.TrimSpace(line); {
		case block != "" && strings.HasPrefix(trimmed, block) && strings.Trim(trimmed, "`") == "":
			block = ""
		case block != "":
			inside.WriteString(line)
		case strings.HasPrefix(line, "```"):
			block = backticks.FindString(line)
		default:
			span, runs := "", backticks.FindAllString(line, -1)
			for i, between := range backticks.Split(line, -1) {
				if span == "" {
					outside.WriteString(between)
				}
				if i < len(runs) && span == "" {
					span = runs[i]
				} else if i < len(runs) && span == runs[i] {
					span = ""
				}
			}
			if span != "" {
				t.Errorf("code does not end in its line: %s", line)
			}
		}
	}
	if strings.ContainsAny(outside.String(), "<[@&$") || strings.Contains(outside.String(), "heading") || block != "" {
		t.Errorf("outside code:\n%s", outside.String())
	}
	if !strings.Contains(inside.String(), "log: "+markup) {
		t.Errorf("the text is lost:\n%s", inside.String())
	}
}

func TestTextHasNoControlCharacters(t *testing.T) {
	if text := markedUp().Text(); strings.ContainsAny(text, "\x1b\x00") || strings.Contains(text, "\n# heading") {
		t.Errorf("%q", text)
	}
}

func TestAShellReadsTheReproduceLineAsText(t *testing.T) {
	output, err := exec.Command("sh", "-c", Command("printf", "%s", markup)).Output()
	if string(output) != markup {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestJSONHasTheSummarysKeys(t *testing.T) {
	var read result.Summary
	if err := json.Unmarshal(rendered(t, markedUp().JSON), &read); err != nil {
		t.Fatal(err)
	}
	if read.Verdict != result.Fail || read.Cases != 3 || len(read.Findings) != 1 || read.Findings[0].Remedy != markup {
		t.Errorf("it reads back as %+v", read)
	}
}

func TestAnEditedFieldIsUnjudgedUnlessAJudgedEditTouchesIt(t *testing.T) {
	c := Coverage{
		Leaves:  []string{"spec.image", "spec.images[*]", "spec.size", "spec.tls.key"},
		Reached: map[string]bool{"spec.image": true, "spec.images[*]": true, "spec.tls.key": true},
	}
	if c.SetJudged(slices.Values([]string{"spec.images", "spec.tls"})); !slices.Equal(c.Unjudged, []string{"spec.image"}) {
		t.Errorf("got %v", c.Unjudged)
	}
}
