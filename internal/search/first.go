package search

import (
	"fmt"

	"github.com/settle/settle/internal/result"
)

// First runs the opening and then so many generated cases, and stops at the
// first finding, which it shrinks.
func (s *Search) First(seed uint64, cases int) (*result.Summary, error) {
	summary := result.NewSummary()
	summary.Note(s.Notes...)
	opening, err := s.Opening()
	if err != nil {
		return nil, err
	}
	for n := 0; n < len(opening)+cases && len(summary.Findings) == 0; n++ {
		var c Case
		if n < len(opening) {
			c = opening[n]
		} else {
			c = s.Case(seed, n-len(opening))
		}
		r, err := s.Run(c)
		if err == nil {
			r, err = s.Finish(r)
		}
		if err != nil {
			return nil, fmt.Errorf("case %d of seed %d: %w", n, seed, err)
		}
		summary.Add(r)
	}
	return summary, nil
}
