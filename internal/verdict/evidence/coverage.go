package evidence

import (
	"fmt"
	"slices"

	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/sim/trace"
)

// Writes counts the operator's writes after each step that changed an input.
func Writes(run *play.Recording) map[int]int {
	counts := map[int]int{}
	for _, c := range run.Checkpoints {
		for _, e := range c.Span {
			if c.Writes > 0 && e.Actor == trace.Operator && e.IsWrite() && e.Resource != "events" && e.Resource != "leases" {
				counts[c.Step]++
			}
		}
	}
	return counts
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
