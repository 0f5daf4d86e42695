package main

import (
	"iter"
	"log"

	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/search"
)

func cases(engine *search.Search, seed uint64) iter.Seq[search.Case] {
	return func(yield func(search.Case) bool) {
		for c, err := range engine.Cases(seed, defaultCases) {
			if err != nil {
				log.Fatal(err)
			}
			if !yield(c) {
				return
			}
		}
	}
}

// shareCores does nothing: the release's Check ran in one process, with all the threads.
func shareCores() {}

// judgedEdits counts held edits too, so it errs in the release's favour.
func judgedEdits(r result.Result) int { return len(r.Rulings) }
