package search

import (
	"fmt"
	"iter"
	"slices"

	"github.com/settle/settle/internal/verdict/result"
)

// The samples as they are wait for a few generated cases, and the sweeps for many: they find fewer kinds of bug.
const beforeSamples, beforeSweeps = 8, 100

// Cases yields so many generated cases, and among them each sample as it is and beside a copy, and the sweeps.
func (s *Search) Cases(seed uint64, generated int) iter.Seq[Case] {
	return func(yield func(Case) bool) {
		each := func(cases []Case) bool { return !slices.ContainsFunc(cases, func(c Case) bool { return !yield(c) }) }
		drawn := 0
		drawUpTo := func(end int) bool {
			for ; drawn < min(end, generated); drawn++ {
				if !yield(s.Case(seed, drawn)) {
					return false
				}
			}
			return true
		}
		// A sample that fails as it stands is the plainest way to say so.
		broken := slices.ContainsFunc(s.baselines, func(b *baseline) bool { return b.Broken })
		_ = (broken || drawUpTo(beforeSamples)) && each(s.plain()) && each(s.pairs()) && drawUpTo(beforeSweeps) && each(s.sweeps()) && drawUpTo(generated)
	}
}

// First runs Cases up to the first finding, which it shrinks. Helpers make that faster, and change no result.
func (s *Search) First(seed uint64, generated int, helpers ...Helper) (*result.Summary, error) {
	summary := result.NewSummary()
	defer func() { summary.Note(s.Notes...) }()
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
