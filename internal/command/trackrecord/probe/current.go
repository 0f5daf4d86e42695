package main

import (
	"iter"
	"runtime"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/verdict/result"
)

func cases(engine *search.Search, seed uint64) iter.Seq[search.Case] {
	return engine.Cases(seed, defaultCases)
}

// shareCores leaves one thread, as each process of Check and of a campaign has.
func shareCores() { runtime.GOMAXPROCS(1) }

func judgedEdits(r result.Result) int { return r.Counts.EditsJudged }
