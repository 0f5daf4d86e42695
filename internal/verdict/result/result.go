// Package result is what judging a scenario finds, as plain data.
package result

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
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
	Grounds
	// Refusals say which specs the operator declined.
	Refusals  []string
	TraceHash string
	Counts    Counts
	// Rulings are what the rollout oracle said of each edit.
	Rulings []Ruling
	// Steps are those of the run without faults. What it left out is blank.
	Steps []scenarios.Step
	// Writes are the operator's after each step, and Blocks those of its statements that first ran then.
	Writes map[int][]Write
	Blocks map[int][]int
	// Shapes are the distinct sequences of requests that its reconciles made.
	Shapes []string
	// Trace is the scenario's own run, whatever the verdict.
	Trace trace.Trace
}

// Write is a kind of request.
type Write struct{ Verb, Resource string }

// Note is an advisory.
type Note struct {
	// Property is empty for a remark that belongs to none.
	Property suite.Property `json:"property,omitempty"`
	Summary  string         `json:"summary"`
	// Step is the index of the step that it is about.
	Step int `json:"-"`
}

// Finding is a broken property with its evidence.
type Finding struct {
	Property suite.Property `json:"property"`
	Summary  string         `json:"summary"`
	// Fields are the paths to blame, the likeliest first.
	Fields   []string `json:"fields"`
	Profiles []string `json:"profiles"`
	// Reproduce is a shell command. Whoever saves the scenario sets it.
	Reproduce string `json:"reproduce" output:"verbatim"`
	// Story tells the steps and what followed, with a repeating cycle folded.
	Story []string `json:"story,omitempty"`
	Blame []Blame  `json:"blame,omitempty"`
	// Rulings say what each edit up to the failure required of the Pods.
	Rulings []Ruling `json:"rulings,omitempty"`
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
	// Slow marks one that takes a long wait in real time to show, and so is not shrunk.
	Slow bool `json:"-"`
	// Scenario fails in this way.
	Scenario scenarios.Scenario `json:"-"`
	// Trace is the failing run, and CycleStart the entry at which it begins to repeat, if it does.
	Trace      trace.Trace  `json:"-"`
	CycleStart *trace.Entry `json:"-"`
}

// ID names a finding of the named suite in files, reports and lists, alike on every seed.
func (f *Finding) ID(suiteName string) string {
	data, _ := json.Marshal([]string{suiteName, f.Cause}) // strings always encode
	return fmt.Sprintf("%s-%.4x", unsafeInID.ReplaceAllString(fmt.Sprintf("%.100s", f.Property), "_"), sha256.Sum256(data))
}

var unsafeInID = regexp.MustCompile(`[^\w-]+`)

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
