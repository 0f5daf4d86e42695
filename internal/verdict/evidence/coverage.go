package evidence

import (
	"fmt"
	"slices"

	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/sim/trace"
)

// Writes lists the operator's writes after each step that changed an input.
func Writes(run *play.Recording) map[int][]result.Write {
	writes := map[int][]result.Write{}
	for _, c := range run.Checkpoints {
		for _, e := range c.Span {
			if c.Writes > 0 && e.Actor == trace.Operator && e.IsWrite() && e.Resource != "events" && e.Resource != "leases" {
				writes[c.Step] = append(writes[c.Step], result.Write{Verb: e.Verb, Resource: e.Resource})
			}
		}
	}
	return writes
}

// Blocks lists the operator's statements that first ran after each step. Those of the epilogue count for the last.
func Blocks(run *play.Recording) map[int][]int {
	blocks := map[int][]int{}
	for _, c := range run.Checkpoints {
		if len(c.Blocks) > 0 {
			blocks[c.Step] = append(blocks[c.Step], c.Blocks...)
		}
	}
	return blocks
}

// Shapes returns the distinct sequences of requests that the operator's reconciles made.
func Shapes(run *play.Recording) []string {
	of := map[*trace.Entry]string{}
	for _, e := range run.Trace {
		if e.Within != nil && e.Kind == trace.Request {
			of[e.Within] += fmt.Sprintf("%s %s %d;", e.Verb, e.Resource, e.Code)
		}
	}
	var all []string
	for _, shape := range of {
		all = append(all, shape)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
