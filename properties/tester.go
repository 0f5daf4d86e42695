package properties

import (
	"reflect"
	"sync"

	"pgregory.net/rapid"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

// Tester is the two halves of [Check], for a rapid.Check or rapid.MakeFuzz of your own.
type Tester struct {
	mu      sync.Mutex
	engine  *search.Search
	summary *result.Summary
	// drawn is the last case that was generated, with what is known of its edits.
	drawn search.Case
	// failed is the last case that failed, and so the smallest that rapid has found.
	failed *result.Result
}

// NewTester replays the test's saved scenarios and tries the samples, as Check does.
//
// When t ends, the last scenario that failed is shrunk further, saved and reported.
// If none failed, t still fails if the scenarios together showed too little.
func NewTester(t TB, s Suite) *Tester {
	t.Helper()
	role := roleOf(t)
	loaded := loadAs(t, s, role)
	replaySaved(t, judge.New(loaded), true)
	engine, err := search.New(loaded)
	if err == nil {
		err = engine.Complete()
	}
	if err != nil {
		fail(t, err)
	}
	tester := &Tester{engine: engine, summary: result.NewSummary()}
	tester.summary.Note(engine.Notes...)
	t.Cleanup(func() { tester.conclude(t, role) })
	return tester
}

// Scenarios generates edits of a sample, with profiles, faults, upgrades and deletions
// around them. A scenario shares nothing with the next, so it may be changed.
func (tester *Tester) Scenarios() *rapid.Generator[scenarios.Scenario] {
	return rapid.Map(tester.engine.Generator(-1), func(c search.Case) scenarios.Scenario {
		tester.mu.Lock()
		defer tester.mu.Unlock()
		tester.drawn = c
		return c.DeepCopy()
	})
}

// Judge runs a scenario, and fails t if a property does not hold in it.
func (tester *Tester) Judge(t interface {
	Helper()
	Fatalf(format string, args ...any)
}, scenario scenarios.Scenario) {
	t.Helper()
	f, err := tester.judge(scenario)
	if err != nil {
		t.Fatalf("settle: %s", output.Safe(nil, err.Error()))
	} else if f != nil {
		// rapid shrinks only a failure whose message is the same each time.
		t.Fatalf("settle: the property %s does not hold; the report follows at the end of the test", f.Property)
	}
}

func (tester *Tester) judge(scenario scenarios.Scenario) (*result.Finding, error) {
	tester.mu.Lock()
	defer tester.mu.Unlock()
	if tester.failed != nil && tester.failed.Finding.Fatal {
		return tester.failed.Finding, nil // the process can run no more
	}
	c := search.Case{Scenario: scenario.DeepCopy()}
	if reflect.DeepEqual(c.Steps, tester.drawn.Steps) {
		c.Edits = tester.drawn.Edits
	}
	r, err := tester.engine.Run(c)
	if err == nil && r.Finding != nil && !r.Finding.Fatal {
		r, err = tester.engine.Confirm(r.Finding, judge.Options{Generated: true})
	}
	switch {
	case err != nil:
		return nil, err
	case r.Finding != nil:
		tester.failed = &r
	case tester.failed == nil: // later cases are rapid's attempts at shrinking
		tester.summary.Add(r)
	}
	return r.Finding, nil
}

func (tester *Tester) conclude(t TB, role string) {
	t.Helper()
	tester.mu.Lock()
	defer tester.mu.Unlock()
	if tester.failed != nil {
		r, err := tester.engine.Finish(*tester.failed)
		if err != nil || r.Finding == nil {
			r = *tester.failed // it has failed twice as it is
		}
		tester.summary.Add(r)
	}
	// Under go test -fuzz, other processes judge the scenarios.
	if tester.summary.Cases > 0 {
		conclude(t, tester.engine.Subject, role, tester.summary, goTest(t.Name()))
	}
}
