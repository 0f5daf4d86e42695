package judge

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/trace"
)

// Outcome is how one plain run of a scenario ended.
type Outcome struct {
	// Obstacle says why the end is not healthy, or is empty.
	Obstacle string
	// Broken is true if the obstacle is the failure of a property, which is Property.
	Broken   bool
	Property suite.Property
	// Fatal is that failure, if it has left the process unfit for more runs.
	Fatal *result.Finding
	// Children are what the operator made, and Kinds their kinds, sorted.
	Children []*unstructured.Unstructured
	Kinds    []string
	// Unsized is true if there is a Deployment or a StatefulSet, and the size of each is left to an autoscaler.
	Unsized bool
	// Watched and Requested are the resources that the operator caches, and those that it calls the server about.
	Watched, Requested []string
	// Calls describe, in order, those to the application: alike if they have one site and say the same.
	Calls []string
}

// Try runs a scenario once, with no reference, resync or restart.
func (j *Judge) Try(scenario scenarios.Scenario) (Outcome, error) {
	runs, done := j.gather(scenario, Options{})
	defer done()
	end, err := runs.Source.(*evidence.Simulator).Learn(scenario, play.Options{})
	if err != nil {
		return Outcome{}, err
	}
	run := end.Run
	if len(run.Rejected) > 0 {
		return Outcome{Obstacle: "the server rejects it: " + run.Rejected[0].Err.Error()}, nil
	}
	// The samples are what is on trial, so none of them is a baseline.
	t := newTrial(runs, Options{})
	t.Subject = new(*t.Subject)
	t.Starts, t.calm = nil, statesOf(evidence.Snapshots(run, t.Effective))
	last := t.calm[len(t.calm)-1]
	var o Outcome
	if t.check(anyState, last); t.out.Finding != nil {
		o.Obstacle, o.Broken, o.Property = t.out.Finding.Summary, true, t.out.Finding.Property
		if t.out.Finding.Fatal {
			o.Fatal = t.out.Finding
		}
	} else if o.Obstacle = cmp.Or(t.out.Reason, t.unfinished(last.Snapshot)); o.Obstacle != "" || last.IsEmpty() {
		o.Obstacle = cmp.Or(t.out.Reason, t.reported(last.Snapshot), o.Obstacle)
		// The operator may tell only of the effect.
		if r := last.PendingRejection(); r != nil && !strings.Contains(o.Obstacle, r.Message) {
			o.Obstacle += "; the server said: " + r.Message
		}
	}
	for _, c := range slices.Concat(last.All(), last.Jobs) {
		o.Children, o.Kinds = append(o.Children, &unstructured.Unstructured{Object: evidence.Whole(c.Object.Object)}), append(o.Kinds, c.Kind)
	}
	o.Unsized = leavesSizes(last.Snapshot)
	for _, e := range run.Trace {
		switch {
		case e.Kind == trace.Call:
			o.Calls = append(o.Calls, e.Site()+cmp.Or(string(e.Body), e.Message))
		case e.Actor != trace.Operator || e.Kind != trace.Request || e.Resource == "events" || e.Resource == "leases":
		case e.Verb == "watch":
			o.Watched = append(o.Watched, e.Resource)
		default:
			o.Requested = append(o.Requested, e.Resource)
		}
	}
	slices.Sort(o.Kinds)
	o.Watched, o.Requested = slices.Compact(slices.Sorted(slices.Values(o.Watched))), slices.Compact(slices.Sorted(slices.Values(o.Requested)))
	return o, runs.Err
}
