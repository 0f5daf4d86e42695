// Package result is what judging a scenario finds, as plain data.
package result

import (
	"slices"
	"time"

	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/trace"
)

// Verdict is the outcome of a case or of many.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
)

// Result is the judgement of one scenario.
type Result struct {
	Verdict Verdict
	// Finding is set if the verdict is Fail. It is the first: later ones would echo it.
	Finding *Finding
	// Reason is set if the verdict is Inconclusive.
	Reason string
	Notes  []Note
	// Refusals say which specs the operator declined.
	Refusals  []string
	TraceHash string
	Counts    Counts
	// Rulings are what the rollout oracle said of each edit.
	Rulings []Ruling
	// Writes is how many writes the operator made after each step, in the run without faults.
	Writes map[int]int
	// Shapes are the distinct sequences of requests that its reconciles made.
	Shapes []string
	// Trace is the scenario's own run, whatever the verdict.
	Trace trace.Trace
}

// Note is an advisory.
type Note struct {
	// Property is empty for a remark that belongs to none.
	Property suite.Property `json:"property,omitempty"`
	Summary  string         `json:"summary"`
	// Step is the index of the step that it is about.
	Step int `json:"-"`
}

// Ruling counts the Pods by what one edit required of them.
type Ruling struct {
	Step                        int
	MustRoll, MustStay, MayRoll int
}

// Counts say how much was really checked.
type Counts struct {
	// Judged, Refused and Inconclusive divide the cases. A case is refused if the
	// operator declined a spec in it, and its other steps are still judged.
	Judged       int `json:"judged"`
	Refused      int `json:"refused"`
	Inconclusive int `json:"inconclusive"`
	// Rejected counts generated steps that the server would not accept.
	Rejected int `json:"rejectedSteps"`
	MustRoll int `json:"podsMustRoll"`
	MustStay int `json:"podsMustStay"`
	MayRoll  int `json:"podsMayRoll"`
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Judged += other.Judged
	c.Refused += other.Refused
	c.Inconclusive += other.Inconclusive
	c.Rejected += other.Rejected
	c.MustRoll += other.MustRoll
	c.MustStay += other.MustStay
	c.MayRoll += other.MayRoll
}

// Cases is how many cases c counts.
func (c Counts) Cases() int { return c.Judged + c.Refused + c.Inconclusive }

// Finding is a broken property with its evidence.
type Finding struct {
	Property suite.Property `json:"property"`
	Summary  string         `json:"summary"`
	// Fields are the paths to blame, the likeliest first.
	Fields   []string `json:"fields"`
	Profiles []string `json:"profiles"`
	// Reproduce is a shell command. Whoever saves the scenario sets it.
	Reproduce string `json:"reproduce"`
	// Story tells the steps and what followed, with a repeating cycle folded.
	Story []string `json:"story,omitempty"`
	Blame []Blame  `json:"blame,omitempty"`
	// Detail is further evidence: how far an edit got, a diff, a stack.
	Detail []string `json:"detail,omitempty"`
	// Logs and Site are the operator's own, for the offending write.
	Logs   []string `json:"logs,omitempty"`
	Site   string   `json:"site,omitempty"`
	Remedy string   `json:"remedy,omitempty"`
	// Cause is equal for findings that are one bug: the property, the field and its writer.
	Cause string `json:"cause"`
	// Mechanism, if set, stands in Cause for the field: a roll that stalls does so whichever field was edited.
	Mechanism string `json:"-"`
	// Guessed marks a field that is only the likeliest of several. Shrinking tells them apart, so it may drop this one.
	Guessed bool `json:"-"`
	// Fatal marks a finding after which the process cannot be trusted to run more cases.
	Fatal bool `json:"-"`
	// Scenario fails in this way.
	Scenario scenarios.Scenario `json:"-"`
	// Trace is the failing run, and CycleStart the entry at which it begins to repeat, if it does.
	Trace      trace.Trace  `json:"-"`
	CycleStart *trace.Entry `json:"-"`
}

// Blame is a field with two values.
type Blame struct {
	Object string   `json:"object"`
	Path   string   `json:"path"`
	Values [2]Value `json:"values"`
	// Diff compares values that are too long to show.
	Diff []string `json:"diff,omitempty"`
}

// Value is a field's value, as JSON or "unset", and who set it.
type Value struct {
	Value  string `json:"value"`
	Writer string `json:"writer"`
}

// Moment is one entry of a timeline.
type Moment struct {
	At    time.Duration `json:"at"`
	Actor string        `json:"actor"`
	// Pod is set if the moment is about one.
	Pod  string `json:"pod,omitempty"`
	Text string `json:"text"`
	// Diff lists what it changed.
	Diff []string `json:"diff,omitempty"`
	// InCycle marks the turns of a repeating cycle.
	InCycle bool `json:"inCycle,omitempty"`
}

// Summary is the outcome of many cases, and what --json prints.
type Summary struct {
	Verdict   Verdict    `json:"verdict"`
	Cases     int        `json:"cases"`
	TraceHash string     `json:"traceHash"`
	Findings  []*Finding `json:"findings"`
	Notes     []Note     `json:"notes"`
	Counts    Counts     `json:"counts"`
	// Reasons say why cases were inconclusive.
	Reasons []string `json:"reasons,omitempty"`
}

// maxRemarks bounds the notes and the reasons that a summary keeps.
const maxRemarks = 20

// NewSummary returns the summary of no cases.
func NewSummary() *Summary { return &Summary{Verdict: Pass, Findings: []*Finding{}, Notes: []Note{}} }

// Note adds advisories that s lacks.
func (s *Summary) Note(notes ...Note) {
	for _, n := range notes {
		if n.Step = 0; len(s.Notes) < maxRemarks && !slices.Contains(s.Notes, n) {
			s.Notes = append(s.Notes, n)
		}
	}
}

// Add counts one more case. Its finding is kept unless one with its cause is there.
// The verdict is Fail if any case failed, and else Inconclusive if most were.
func (s *Summary) Add(r Result) {
	s.Cases++
	s.Counts.Add(r.Counts)
	s.TraceHash = combine(s.TraceHash, r.TraceHash)
	s.Note(r.Notes...)
	if r.Reason != "" && len(s.Reasons) < maxRemarks && !slices.Contains(s.Reasons, r.Reason) {
		s.Reasons = append(s.Reasons, r.Reason)
	}
	if r.Finding != nil && !slices.ContainsFunc(s.Findings, func(f *Finding) bool { return f.Cause == r.Finding.Cause }) {
		s.Findings = append(s.Findings, r.Finding)
	}
	switch {
	case len(s.Findings) > 0:
		s.Verdict = Fail
	case 2*s.Counts.Inconclusive > s.Cases:
		s.Verdict = Inconclusive
	default:
		s.Verdict = Pass
	}
}
