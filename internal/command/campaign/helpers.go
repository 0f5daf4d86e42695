package campaign

import (
	"context"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

// helpTask is a case of a search that is no campaign.
type helpTask struct {
	Scenario scenarios.Scenario
	Options  judge.Options
}

// Helpers returns n workers for a search in this process, and what ends them. Each starts when it is first asked.
func Helpers(s *subject.Subject, c Command, n int) (helpers []search.Helper, stop func()) {
	c.cores = 1
	workers := make([]*worker, n)
	for i := range workers {
		w := newWorker(c, s)
		workers[i], helpers = w, append(helpers, func(ctx context.Context, c search.Case) (result.Result, bool) {
			r, err := w.ask(ctx, task{Help: &helpTask{c.Scenario, c.Options()}})
			if err != nil || r.Held == nil {
				return result.Result{}, false
			}
			return *r.Held, true
		})
	}
	return helpers, func() {
		for _, w := range workers {
			w.stop()
		}
	}
}

// help returns nil if the case has to run where its failure can be reported.
func (e *engine) help(t *helpTask) *result.Result {
	r, err := e.Judge.Judge(t.Scenario, t.Options)
	if err != nil || r.Finding != nil || e.TestFailed != nil && e.TestFailed() {
		return nil
	}
	r.Trace, r.Steps = nil, nil // the steps would arrive with their secrets hidden
	return &r
}
