package search

import (
	"encoding/json"
	"errors"

	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

var errUnfit = errors.New("an earlier run has left the process unfit for more")

// probe makes a run that is needed in order to draw a case.
func (s *Search) probe(scenario scenarios.Scenario) (judge.Outcome, error) {
	if s.fatal != nil {
		return judge.Outcome{}, errUnfit
	}
	if s.BeforeProbe != nil {
		s.BeforeProbe(scenario)
	}
	o, err := s.Try(scenario)
	s.fatal = o.Fatal
	return o, err
}

// judgedBefore returns the result of an earlier case, which is run again only if another process had it.
func (s *Search) judgedBefore(c Case) result.Result {
	if r, known := s.results.Get(keyOf(c)); known {
		return r.(result.Result)
	}
	if s.BeforeProbe != nil {
		s.BeforeProbe(c.Scenario)
	}
	r, _ := s.Run(c) // the case itself reports an error
	if r.Finding != nil && r.Finding.Fatal {
		s.fatal = r.Finding
	}
	return r
}

// remember keeps what a survey needs of a result.
func (s *Search) remember(c Case, r result.Result) {
	if s.results != nil {
		s.results.Add(keyOf(c), result.Result{Verdict: r.Verdict, Steps: r.Steps, Writes: r.Writes, Rulings: r.Rulings})
	}
}

func keyOf(c Case) string {
	data, _ := json.Marshal(c.Scenario) // plain data always encodes
	return string(data)
}
