package explain

import (
	"fmt"
	"strings"

	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/sim/trace"
)

// maxMoments bounds a timeline. A long one keeps its start and its end.
const maxMoments = 400

// Timeline returns a run's writes and faults and the operator's reconciles, for
// drawing. cycleStart, if set, is where a repeating cycle begins.
func Timeline(all trace.Trace, cycleStart *trace.Entry) (moments []result.Moment) {
	var kept trace.Trace
	for _, e := range all {
		if e.Kind != trace.Event && (e.Kind != trace.Request || e.IsWrite() || e.Injected) && (e.Kind != trace.Reconcile || e.Actor == trace.Operator) {
			kept = append(kept, e)
		}
	}
	if len(kept) > maxMoments {
		kept = append(kept[:maxMoments/2], kept[len(kept)-maxMoments/2:]...)
	}
	for _, e := range kept {
		_, text, _ := strings.Cut(e.String(), " ")
		m := result.Moment{At: e.At, Actor: e.Actor, Text: text, Diff: e.Logs, InCycle: cycleStart != nil && e.At >= cycleStart.At}
		if e.Kind == trace.Fault {
			m.Actor = "faults"
		}
		if !e.DryRun && (e.Resource == "pods" || strings.HasPrefix(e.Resource, "pods/")) {
			m.Pod = e.Name
		}
		for _, c := range e.Changes {
			for _, d := range evidence.Changed(c) {
				if c.Resource.Resource == "secrets" {
					d.Old, d.New = hidden(d.Old), hidden(d.New)
				}
				m.Diff = append(m.Diff, fmt.Sprintf("%s: %s → %s", d.Path, show(d.Old), show(d.New)))
			}
		}
		if e.Message != "" {
			m.Diff = append(m.Diff[:len(m.Diff):len(m.Diff)], e.Message)
		}
		moments = append(moments, m)
	}
	return moments
}

func hidden(value any) any {
	if value == nil {
		return nil
	}
	return "(hidden)"
}
