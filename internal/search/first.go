package search

import (
	"fmt"
	"iter"

	"github.com/settle/settle/internal/result"
)

// Cases yields each sample as it is, then so many generated cases, and last the
// sweep of crashes.
func (s *Search) Cases(seed uint64, generated int) iter.Seq2[Case, error] {
	return func(yield func(Case, error) bool) {
		for _, c := range s.plain() {
			if !yield(c, nil) {
				return
			}
		}
		for n := range generated {
			if !yield(s.Case(seed, n), nil) {
				return
			}
		}
		crashes, err := s.crashes()
		if err != nil {
			yield(Case{}, err)
		}
		for _, c := range crashes {
			if !yield(c, nil) {
				return
			}
		}
	}
}

// First runs Cases up to the first finding, which it shrinks.
func (s *Search) First(seed uint64, generated int) (*result.Summary, error) {
	summary := result.NewSummary()
	summary.Note(s.Notes...)
	for c, err := range s.Cases(seed, generated) {
		var r result.Result
		if err == nil {
			r, err = s.Run(c)
		}
		if err == nil {
			r, err = s.Finish(r)
		}
		if err != nil {
			return nil, fmt.Errorf("case %d of seed %d: %w", summary.Cases+1, seed, err)
		}
		if summary.Add(r); r.Finding != nil {
			break
		}
	}
	return summary, nil
}
