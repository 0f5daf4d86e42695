package campaign

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/settle/settle/internal/base/coverage"
	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/cases/shrink"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/replay"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

// notTried starts an account of envtest that a later run may improve on.
const notTried = "not tried: "

// engine carries out a worker's tasks.
type engine struct {
	// Search has only a Judge until prepare has run, so that a given case needs no guards.
	*search.Search
	prepared  bool
	onEnvtest func() (*subject.Subject, error)
	stock     *judge.Judge
	// secrets are concealed in the findings that the coordinator has, and so ranks.
	secrets *output.Secrets
}

func newEngine(s *subject.Subject, onEnvtest func() (*subject.Subject, error)) *engine {
	return &engine{Search: &search.Search{Judge: judge.New(s)}, onEnvtest: onEnvtest}
}

func (e *engine) handle(t task, began func(scenarios.Scenario)) (r reply) {
	var err error
	switch {
	case t.Plan:
		r.Plan, err = e.plan()
	case t.Case != nil:
		r, err = e.run(t.Case, began)
	case t.Help != nil:
		r.Held = e.help(t.Help)
	case t.Shrink != nil:
		r, err = e.shrink(t.Shrink)
	case t.Envtest != nil:
		r.Envtest, r.Fatal = e.tryOnEnvtest(t.Envtest.whole())
	default:
		r.Played, err = play.Answer(e.Subject, t.Play)
	}
	if err != nil {
		r.Error = err.Error()
	}
	return r
}

func (e *engine) prepare() error {
	if e.prepared {
		return nil
	}
	s, err := search.New(e.Subject)
	if err == nil {
		e.Search, e.prepared = s, true
	}
	return err
}

func (e *engine) plan() (*plan, error) {
	if err := e.prepare(); errors.Is(err, search.ErrUnhealthy) || errors.Is(err, search.ErrLeak) {
		return &plan{Obstacle: err.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	opening, err := e.Opening()
	p := &plan{Leaves: e.Leaves(), Notes: e.Notes, Blocks: coverage.Gathered().Blocks}
	for _, c := range opening {
		p.Given = append(p.Given, given{Scenario: c.Scenario})
	}
	return p, err
}

func (e *engine) run(t *caseTask, began func(scenarios.Scenario)) (reply, error) {
	var c search.Case
	if t.Given != nil {
		c.Scenario = *t.Given
	} else if err := e.prepare(); err != nil {
		return reply{}, err
	} else if e.BeforeProbe = began; t.Guided {
		c = e.Follow(t.Seed, t.Generated, t.Visit)
	} else {
		c = e.Case(t.Seed, t.Generated)
	}
	for _, name := range t.Profiles {
		if !slices.Contains(c.Profiles, name) {
			c.Profiles = append(c.Profiles, name)
		}
	}
	began(c.Scenario)
	runs := e.Runs
	r, err := e.judgeCase(c, t)
	if err != nil {
		r.Record = inconclusive("a case could not be run: " + err.Error())
	}
	r.Record.Blocks = coverage.News()
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	r.Runs, r.Record.Worker, r.Record.Heap, r.Record.Goroutines = e.Runs-runs, os.Getpid(), heap[0].Value.Uint64(), runtime.NumGoroutine()
	return r, nil
}

// judgeCase replays a failure, and returns its finding, only if that would be kept.
func (e *engine) judgeCase(c search.Case, t *caseTask) (r reply, _ error) {
	judged, err := e.Run(c)
	if err != nil {
		return r, err
	}
	r.Record = recordOf(judged)
	r.Record.Leads = e.Leads(judged)
	for _, shape := range judged.Shapes {
		r.Record.Sequences = append(r.Record.Sequences, digest(shape))
	}
	f := judged.Finding
	if f == nil {
		return r, nil
	}
	r.Record.Cause, r.Fatal = f.Cause, f.Fatal
	if bar, known := t.Bars[f.Cause]; known && !rankOf(output.Safe(e.secrets, f.Scenario), t.Number).less(bar) {
		return r, nil
	}
	if !f.Fatal {
		again, err := e.Confirm(f, judge.Options{Generated: true})
		if err != nil {
			return r, err
		}
		if f = again.Finding; f == nil {
			leads := r.Record.Leads
			r.Record = recordOf(again)
			r.Record.Leads = leads
			return r, nil
		}
	}
	r.Finding, r.Record.Cause, r.Fatal = newFinding(f, t.Number), f.Cause, f.Fatal
	r.Finding.Old = !f.Fatal && replay.IsOld(e.Judge, f)
	return r, nil
}

// shrink returns no finding if the smaller case does not fail again.
func (e *engine) shrink(t *shrinkTask) (r reply, _ error) {
	runs, start := e.Runs, time.Now()
	whole := t.Finding.whole()
	small, minimal, err := shrink.Until(e.Judge, whole, func() bool {
		return e.Runs-runs >= t.Runs || t.Time > 0 && time.Since(start) > t.Time
	})
	if err != nil {
		return r, err
	}
	if small == whole {
		t.Finding.Minimal = minimal
		return reply{Finding: t.Finding, Runs: e.Runs - runs}, nil
	}
	again, err := e.Confirm(small, judge.Options{Generated: true})
	if r.Runs = e.Runs - runs; again.Finding != nil {
		r.Finding, r.Fatal = newFinding(again.Finding, t.Finding.Origin.Number), again.Finding.Fatal
		r.Finding.Minimal, r.Finding.Old = minimal, !r.Fatal && replay.IsOld(e.Judge, again.Finding)
	}
	return r, err
}

func (e *engine) tryOnEnvtest(f *result.Finding) (account string, fatal bool) {
	switch {
	case e.Server.Name() == "envtest":
		return "confirmed", false
	case e.onEnvtest == nil:
		return notTried + "replay it with envtest as the suite's Server", false
	case e.stock == nil:
		s, err := e.onEnvtest()
		if err != nil {
			return notTried + err.Error(), false
		}
		e.stock = judge.New(s)
	}
	r, err := e.stock.Confirm(f, judge.Options{Generated: true})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return notTried + "its binaries are missing: run `make envtest`, or set KUBEBUILDER_ASSETS", false
	case err != nil:
		return notTried + err.Error(), false
	case r.Verdict == result.Inconclusive:
		return "inconclusive: " + r.Reason, false
	case r.Finding == nil:
		return "not reproduced", false
	case r.Finding.Property != f.Property:
		return "fails in another way: " + r.Finding.Summary, r.Finding.Fatal
	}
	return "confirmed", r.Finding.Fatal
}
