package shrink

import (
	"fmt"
	"iter"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/trace"
)

// maxRepeats is how many earlier requests for the same object a named fault may have to pass over.
const maxRepeats = 3

// namedTargets has each fault name what it struck. One that counts its way there strikes something else once the operator changes.
func (s *shrinker) namedTargets(scenario scenarios.Scenario) iter.Seq2[string, scenarios.Scenario] {
	return func(yield func(string, scenarios.Scenario) bool) {
		for i, step := range scenario.Steps {
			if step.Fault == nil || step.Fault.Name != "" {
				continue
			}
			for n, named := range naming(*step.Fault, s.best.Trace) {
				candidate := scenario.DeepCopy()
				if candidate.Steps[i].Fault = &named; named != *step.Fault && !yield(fmt.Sprint(i, " ", n), candidate) {
					return
				}
			}
		}
	}
}

// naming returns versions of f that name what a fault of its kind struck in run.
func naming(f fault.Fault, run trace.Trace) (versions []fault.Fault) {
	var lastWrite *trace.Entry
	for _, e := range run {
		var target *trace.Entry
		switch isOwn := e.Kind == trace.Fault && e.Verb == string(f.Kind); {
		case e.Actor == trace.Operator && e.IsWrite() && !e.Injected:
			lastWrite = e
		case f.Kind == fault.APIError && e.Injected && f.For.Duration == 0 && f.Count <= 1:
			target = e
		case isOwn && f.Kind == fault.Crash:
			target = lastWrite
		case isOwn && e.Name != "":
			target = e
		}
		if target == nil {
			continue
		}
		named, skips := f, 1
		if named.Resource, named.Name = target.Resource, stableName(run, target.Name); target.Kind == trace.Request {
			named.Verb, skips = target.Verb, maxRepeats+1
		}
		for named.Skip = range skips {
			versions = append(versions, named)
		}
	}
	return versions
}

// stableName returns "" for a name that the server made up.
func stableName(run trace.Trace, name string) string {
	for _, e := range run {
		if slices.ContainsFunc(e.Changes, func(c trace.Change) bool {
			return c.GetName() == name && c.GetGenerateName() != "" && c.GetLabels()[appsv1.StatefulSetPodNameLabel] == ""
		}) {
			return ""
		}
	}
	return name
}
