package result

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Summary is the outcome of many cases, and what --json prints.
type Summary struct {
	Verdict   Verdict        `json:"verdict"`
	Cases     int            `json:"cases"`
	TraceHash string         `json:"traceHash" output:"verbatim"`
	Findings  []*Finding     `json:"findings"`
	Questions []Question     `json:"questions"`
	Notes     []Note         `json:"notes"`
	Counts    Counts         `json:"counts"`
	Excused   map[Excuse]int `json:"excused"`
	// FieldsJudged counts the fields with a judged edit. Ignored are those of which no edit changed a child.
	FieldsJudged int      `json:"fieldsJudged"`
	Ignored      []string `json:"ignoredFields"`
	// Known are findings that the operator's baseline shares. They do not fail the run.
	Known []*Finding `json:"known,omitempty"`
	// Reasons say why cases were inconclusive.
	Reasons []string `json:"reasons,omitempty"`
	// Shortfall says why the cases together are too little for a pass, and what to change.
	Shortfall string `json:"shortfall,omitempty"`

	// Effects are those of all the cases.
	Effects map[string]bool `json:"-"`
	// EmptyReplay is true once a case has been added that had to be judged, and was not.
	EmptyReplay bool `json:"-"`
}

const (
	// maxRemarks bounds the notes and the reasons that a summary keeps.
	maxRemarks = 20
	// enoughToReach is how many edits it takes before it is suspect that none changed a child.
	enoughToReach = 10
)

// NewSummary returns the summary of no cases.
func NewSummary() *Summary {
	return &Summary{
		Verdict: Pass, Findings: []*Finding{}, Questions: []Question{}, Notes: []Note{}, Excused: map[Excuse]int{}, Ignored: []string{},
		Effects: map[string]bool{},
	}
}

// Note adds advisories that s lacks.
func (s *Summary) Note(notes ...Note) {
	for _, n := range notes {
		if n.Step = 0; len(s.Notes) < maxRemarks && !slices.Contains(s.Notes, n) {
			s.Notes = append(s.Notes, n)
		}
	}
}

// Add counts one more case. Its finding is kept unless one with its cause is there.
// The verdict is Fail if any case failed, and else Inconclusive if there is a shortfall.
func (s *Summary) Add(r Result) {
	s.Cases++
	s.Counts.Add(r.Counts)
	s.TraceHash = combine(s.TraceHash, r.TraceHash)
	s.Note(r.Notes...)
	s.Questions = Ask(s.Questions, r.Questions...)
	for excuse, n := range r.Excused {
		s.Excused[excuse] += n
	}
	s.addEffects(r.Effects)
	s.EmptyReplay = s.EmptyReplay || r.Verdict == Inconclusive && r.Counts.Inconclusive == 0
	if r.Reason != "" && (len(s.Reasons) < maxRemarks || r.Counts.Unconfirmed > 0) && !slices.Contains(s.Reasons, r.Reason) {
		s.Reasons = append(s.Reasons, r.Reason)
	}
	if r.Finding != nil && !slices.ContainsFunc(s.Findings, func(f *Finding) bool { return f.Cause == r.Finding.Cause }) {
		s.Findings = append(s.Findings, r.Finding)
	}
	switch s.Shortfall = s.shortfall(); {
	case len(s.Findings) > 0:
		s.Verdict, s.Shortfall = Fail, ""
	case s.Shortfall != "":
		s.Verdict = Inconclusive
	default:
		s.Verdict = Pass
	}
}

func (s *Summary) shortfall() string {
	c := s.Counts
	noEffect := c.EditsJudged >= enoughToReach && c.EditsReached == 0
	switch {
	case c.Unconfirmed > 0:
		return "a case failed once and not again: look for what the operator leaves to chance, or to real time"
	case s.EmptyReplay:
		return "a scenario could not be judged"
	case 2*c.Judged < s.Cases && c.Inconclusive >= c.Refused+c.Excused:
		return fmt.Sprintf("only %d of %d cases were judged: see the reasons of the inconclusive ones", c.Judged, s.Cases)
	case 2*c.Judged < s.Cases:
		return fmt.Sprintf("only %d of %d cases were judged, mostly because %s", c.Judged, s.Cases, chiefExcuse(s.Excused))
	case 4*c.EditsJudged < c.Edits, noEffect && 2*c.EditsJudged < c.Edits:
		return fmt.Sprintf("only %d of %d edits were judged, mostly because %s", c.EditsJudged, c.Edits, chiefExcuse(s.Excused))
	case noEffect:
		return fmt.Sprintf("none of %d edits changed a child: check that the operator reads the spec, and exclude the fields that it does not use", c.EditsJudged)
	}
	return ""
}

// addEffects keeps Ignored up to date. One edit that has an effect clears a field, and all that holds it.
func (s *Summary) addEffects(effects map[string]bool) {
	if len(effects) == 0 {
		return
	}
	for field, reached := range effects {
		s.Effects[field] = s.Effects[field] || reached
	}
	fields := slices.Sorted(maps.Keys(s.Effects))
	s.FieldsJudged, s.Ignored = len(fields), []string{}
	for _, field := range fields {
		cleared := slices.ContainsFunc(fields, func(other string) bool { return s.Effects[other] && Holds(field, other) })
		if !cleared && !slices.ContainsFunc(s.Ignored, func(outer string) bool { return Holds(outer, field) }) {
			s.Ignored = append(s.Ignored, field)
		}
	}
}

// Holds reports whether the field inner is outer, or lies in it.
func Holds(outer, inner string) bool {
	rest, found := strings.CutPrefix(inner, outer)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
