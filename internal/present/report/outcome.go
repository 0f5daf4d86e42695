package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/coverage"
	"github.com/settle/settle/internal/verdict/result"
)

// Outcome is a summary with what a campaign knows besides. As JSON it has the summary's keys and more.
type Outcome struct {
	*result.Summary
	Title string `json:"-"`
	// Findings stand in for the summary's. Known are those that do not fail the campaign.
	Findings []*Entry   `json:"findings"`
	Known    []*Entry   `json:"known"`
	Coverage []Coverage `json:"coverage"`
	// Folder is where the reports are, if they were written.
	Folder string `json:"folder,omitempty" output:"verbatim"`
}

// Entry is a finding with its standing.
type Entry struct {
	*result.Finding
	ID       string `json:"id" output:"verbatim"`
	Operator string `json:"operator"`
	// Cases is how many failed for this cause.
	Cases    int  `json:"cases"`
	Replayed bool `json:"replayed"`
	// Minimal is true if nothing more can be taken from its scenario.
	Minimal bool `json:"minimal"`
	// Envtest says what became of it on the stock API server.
	Envtest string `json:"envtest"`
	// Source is the line to blame, if it is known.
	Source *Source `json:"source,omitempty"`
	// File holds its scenario, and YAML is that file's text.
	File     string          `json:"file,omitempty" output:"verbatim"`
	YAML     string          `json:"-" output:"verbatim"`
	Timeline []result.Moment `json:"-"`
}

// Coverage is how much of one operator the cases reached.
type Coverage struct {
	Operator string `json:"operator"`
	Fields   int    `json:"fields"`
	Edited   int    `json:"fieldsEdited"`
	// Sequences counts the distinct sequences of requests that its reconciles made.
	Sequences int `json:"requestSequences"`
	// Leaves name the fields, and Reached holds the edited ones.
	Leaves  []string        `json:"-" output:"verbatim"`
	Reached map[string]bool `json:"-" output:"verbatim"`
	// Unjudged are the edited fields of which every edit was refused, excused or in a case that ended before it.
	Unjudged []string `json:"editedButNeverJudged,omitempty" output:"verbatim"`
	// The rest is set if the operator's statements were counted.
	Statements    int              `json:"statements,omitempty"`
	StatementsRun int              `json:"statementsRun,omitempty"`
	Unreached     []string         `json:"unreachedFunctions,omitempty" output:"verbatim"`
	Profile       coverage.Profile `json:"-" output:"verbatim"`
}

// SetProfile adds the coverage of statements.
func (c *Coverage) SetProfile(p coverage.Profile) {
	c.Profile, c.Unreached = p, p.Unreached()
	c.StatementsRun, c.Statements = p.Statements()
}

// SetJudged finds the edited fields that lie neither in nor around one with a judged edit.
func (c *Coverage) SetJudged(judged iter.Seq[string]) {
	c.Unjudged = slices.DeleteFunc(slices.Clone(c.Leaves), func(leaf string) bool { return !c.Reached[leaf] })
	for field := range judged {
		c.Unjudged = slices.DeleteFunc(c.Unjudged, func(leaf string) bool { return result.Holds(field, leaf) || result.Holds(leaf, field) })
	}
}

// NewOutcome returns an outcome with no entries yet.
func NewOutcome(s *result.Summary) *Outcome {
	return &Outcome{Summary: s, Findings: []*Entry{}, Known: []*Entry{}, Coverage: []Coverage{}}
}

// Standing says how far a finding has been checked. It is empty outside a campaign.
func (e *Entry) Standing() string {
	if e.Cases == 0 {
		return ""
	}
	shrunk := "shrunk"
	if !e.Minimal {
		shrunk = "not fully shrunk"
	}
	return fmt.Sprintf("seen in %s; replayed; %s; on envtest: %s", count(e.Cases, "case"), shrunk, e.Envtest)
}

// Headline is a finding in one line. It names the field, since different bugs may show alike.
func Headline(f *result.Finding) string {
	line := clip(Plain(f.Summary))
	if len(f.Fields) > 0 && !strings.Contains(f.Summary, f.Fields[0]) {
		line += " (" + clip(Plain(f.Fields[0])) + ")"
	}
	return line
}

func (c Coverage) String() string {
	text := fmt.Sprintf("%s: edited %d of %d fields, and saw %s of requests", c.Operator, c.Edited, c.Fields, count(c.Sequences, "sequence"))
	if c.Statements > 0 {
		text += fmt.Sprintf("; ran %.1f%% of its statements, and never reached %s", 100*float64(c.StatementsRun)/float64(c.Statements), count(len(c.Unreached), "function"))
	}
	return text
}

func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}

func (e *Entry) text() string {
	return Finding(e.Finding) + "\nStanding\n  " + Plain(e.ID+": "+e.Standing()) + "\n"
}

// Text renders the outcome for a terminal.
func (o *Outcome) Text() string {
	var b strings.Builder
	for _, e := range o.Findings {
		b.WriteString(e.text() + "\n")
	}
	for _, e := range o.Known {
		fmt.Fprintf(&b, "known %s: %s\n", Plain(e.ID), Headline(e.Finding))
	}
	b.WriteString(Remarks(o.Summary))
	for _, c := range o.Coverage {
		b.WriteString(Plain(c.String()) + "\n")
	}
	if o.Folder != "" {
		b.WriteString("report: " + Plain(filepath.Join(o.Folder, "report.html")) + "\n")
	}
	return b.String() + Totals(o.Summary) + "\n"
}

// JSON renders what --json prints.
func (o *Outcome) JSON() ([]byte, error) { return JSON(o) }

// JSON renders any value for scripts and people.
func JSON(value any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return escapeControls(b.Bytes()), err
}
