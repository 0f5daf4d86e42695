package search

import (
	"slices"
	"time"

	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
)

// sweptCalls bounds the calls of a creation whose answers are lost in turn.
const sweptCalls = 12

// applicationSweep creates each sample during an outage of its application, and with the answer to each distinct call lost in turn.
func (s *Search) applicationSweep() (cases []Case) {
	for _, b := range s.baselines {
		var faults []*fault.Fault
		for i, call := range b.Calls {
			if slices.Index(b.Calls, call) == i && len(faults) < sweptCalls {
				faults = append(faults, &fault.Fault{Kind: fault.ApplicationError, Skip: i, Applied: true})
			}
		}
		if len(b.Calls) > 0 {
			faults = append(faults, &fault.Fault{Kind: fault.ApplicationError, For: duration(10 * time.Minute)})
		}
		for _, f := range faults {
			c := Case{Scenario: s.Creation(b.Objects)}
			c.Steps = slices.Insert(c.Steps, 0, scenarios.Step{Fault: f})
			cases = append(cases, c)
		}
	}
	return cases
}

// faultKinds leaves out the application's, for an operator that was not seen to call one.
func (d *draft) faultKinds() []fault.Kind {
	if len(d.Calls) > 0 {
		return append(fault.Kinds(), fault.ApplicationError, fault.ApplicationError)
	}
	return slices.DeleteFunc(fault.Kinds(), func(kind fault.Kind) bool { return kind == fault.ApplicationError })
}
