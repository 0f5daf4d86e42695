package campaign

import (
	"time"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

// task is one request to a worker. Exactly one field is set.
type task struct {
	Plan    bool        `json:",omitempty"`
	Case    *caseTask   `json:",omitempty"`
	Shrink  *shrinkTask `json:",omitempty"`
	Envtest *finding    `json:",omitempty"`
	Help    *helpTask   `json:",omitempty"`
	// Play is for play.Answer.
	Play []byte `json:",omitempty"`
}

type caseTask struct {
	Number int
	// Given is the case. If it is nil, the worker draws the one that Seed and Generated name.
	Given     *scenarios.Scenario
	Seed      uint64
	Generated int
	// Guided cases are numbered apart, and follow Visit if there is one.
	Guided   bool
	Visit    *search.Visit
	Profiles []string
	// Bars hold, for each known cause, the rank that a case must beat to be worth replaying.
	Bars map[string]rank
}

type shrinkTask struct {
	Finding *finding
	// Runs and, unless it is zero, Time bound the work.
	Runs int
	Time time.Duration
}

// message is what a worker writes. One with no Reply is a sign of life.
type message struct {
	// Began is the case that is about to run, in case the worker does not survive it.
	Began *scenarios.Scenario `json:",omitempty"`
	// Progress is a line for the user.
	Progress string `json:",omitempty"`
	Reply    *reply `json:",omitempty"`
}

type reply struct {
	Error   string   `json:",omitempty"`
	Plan    *plan    `json:",omitempty"`
	Record  record   `json:",omitzero"`
	Finding *finding `json:",omitempty"`
	Envtest string   `json:",omitempty"`
	Played  []byte   `json:",omitempty"`
	// Held answers Help, unless the case failed.
	Held *result.Result `json:",omitempty"`
	// Runs is how many simulations the task took.
	Runs int `json:",omitempty"`
	// Fatal asks for a new worker.
	Fatal bool `json:",omitempty"`
	// began is the last message's Began.
	began *scenarios.Scenario
}

// record is one line of the journal: what became of a case.
type record struct {
	Number int `json:"number"`
	// Seconds is how long the campaign had run.
	Seconds   float64        `json:"seconds"`
	Verdict   result.Verdict `json:"verdict"`
	TraceHash string         `json:"traceHash,omitempty" output:"verbatim"`
	Cause     string         `json:"cause,omitempty"`
	Reason    string         `json:"reason,omitempty"`
	Notes     []result.Note  `json:"notes,omitempty"`
	Counts    result.Counts  `json:"counts"`
	result.Grounds
	// Fields are those that it edited, and Sequences the digests of the operator's
	// sequences of requests. The journal lists only those that no earlier line has.
	Fields    []string `json:"newFields,omitempty" output:"verbatim"`
	Sequences []string `json:"newSequences,omitempty" output:"verbatim"`
	// Blocks are those of the plan's that its worker ran for the first time.
	Blocks []int `json:"newBlocks,omitempty"`
	// Leads are what later cases may go on from.
	Leads []search.Lead `json:"leads,omitempty"`
	// Worker is the process's ID. Heap is its live bytes at the last collection.
	Worker     int    `json:"worker,omitempty"`
	Heap       uint64 `json:"heap,omitempty"`
	Goroutines int    `json:"goroutines,omitempty"`
}

func recordOf(r result.Result) record {
	return record{Verdict: r.Verdict, TraceHash: r.TraceHash, Reason: r.Reason, Notes: r.Notes, Counts: r.Counts, Grounds: r.Grounds}
}

func (r record) result() result.Result {
	return result.Result{Verdict: r.Verdict, TraceHash: r.TraceHash, Reason: r.Reason, Notes: r.Notes, Counts: r.Counts, Grounds: r.Grounds}
}

func inconclusive(reason string) record {
	return record{Verdict: result.Inconclusive, Reason: reason, Counts: result.Counts{Inconclusive: 1}}
}
