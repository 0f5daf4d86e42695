package judge

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/play"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/trace"
)

// Outcome is how one plain run of a scenario ended.
type Outcome struct {
	// Obstacle says why the end is not healthy, or is empty.
	Obstacle string
	// Broken is true if the obstacle is a property's failure.
	Broken bool
	// Children are what the operator made, and Kinds their kinds, sorted.
	Children []*unstructured.Unstructured
	Kinds    []string
	// Watched and Requested are the resources that the operator caches, and those that it calls the server about.
	Watched, Requested []string
}

// Try runs a scenario once, with no reference, resync or restart.
func (j *Judge) Try(scenario scenarios.Scenario) (Outcome, error) {
	t := &trial{Judge: j, scenario: scenario}
	run := t.play(scenario, play.Options{})
	if t.err != nil {
		return Outcome{}, t.err
	}
	if len(run.Rejected) > 0 {
		return Outcome{Obstacle: "the server rejects it: " + run.Rejected[0].Err.Error()}, nil
	}
	t.states = t.statesOf(run)
	last := t.states[len(t.states)-1]
	var o Outcome
	if t.checkOwn(last); t.Finding != nil {
		o.Obstacle, o.Broken = t.Finding.Summary, true
	} else if o.Obstacle = cmp.Or(t.Reason, t.unhealthy(last)); o.Obstacle != "" || len(last.Pods) == 0 || len(lastingErrors(last)) > 0 {
		o.Obstacle = cmp.Or(t.Reason, t.reported(last), o.Obstacle)
	}
	for _, c := range last.All() {
		o.Children, o.Kinds = append(o.Children, &unstructured.Unstructured{Object: whole(c.Object.Object)}), append(o.Kinds, c.Kind)
	}
	for _, e := range run.Trace {
		switch {
		case e.Actor != trace.Operator || e.Kind != trace.Request || e.Resource == "events" || e.Resource == "leases":
		case e.Verb == "watch":
			o.Watched = append(o.Watched, e.Resource)
		default:
			o.Requested = append(o.Requested, e.Resource)
		}
	}
	slices.Sort(o.Kinds)
	o.Watched, o.Requested = slices.Compact(slices.Sorted(slices.Values(o.Watched))), slices.Compact(slices.Sorted(slices.Values(o.Requested)))
	return o, t.err
}
