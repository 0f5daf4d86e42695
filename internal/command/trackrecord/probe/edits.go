package main

import (
	"iter"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/verdict/result"
)

func cases(engine *search.Search, seed uint64) iter.Seq[search.Case] {
	return engine.Cases(seed, defaultCases)
}

func judgedEdits(r result.Result) int { return r.Counts.EditsJudged }
