package search

import (
	"fmt"
	"iter"
	"slices"

	"github.com/settle/settle/internal/verdict/result"
)

// beforeSweeps is how many generated cases come before the sweeps, which find fewer kinds of bug.
const beforeSweeps = 100

// Cases yields each sample as it is and beside a copy, and then so many generated cases with the sweeps among them.
func (s *Search) Cases(seed uint64, generated int) iter.Seq2[Case, error] {
	return func(yield func(Case, error) bool) {
		each := func(cases []Case) bool {
			return !slices.ContainsFunc(cases, func(c Case) bool { return !yield(c, nil) })
		}
		draw := func(from, to int) bool {
			for n := from; n < to; n++ {
				if !yield(s.Case(seed, n), nil) {
					return false
				}
			}
			return true
		}
		if !each(s.plain()) || !each(s.pairs()) || !draw(0, min(generated, beforeSweeps)) {
			return
		}
		if sweeps, err := s.sweeps(); err != nil {
			yield(Case{}, err)
		} else if each(sweeps) {
			draw(beforeSweeps, generated)
		}
	}
}

// First runs Cases up to the first finding, which it shrinks. Helpers make that faster, and change no result.
func (s *Search) First(seed uint64, generated int, helpers ...Helper) (*result.Summary, error) {
	summary := result.NewSummary()
	summary.Note(s.Notes...)
	for r, err := range s.judged(s.Cases(seed, generated), helpers) {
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
