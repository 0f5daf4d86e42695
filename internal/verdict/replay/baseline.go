package replay

import (
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/result"
)

// baselineSchedules is how many seeds a finding gets on the baseline: a harmless change to the operator also changes what a seed schedules.
const baselineSchedules = 3

// IsOld reports whether the baseline of j's subject fails f's scenario for the same cause.
// A scenario that the baseline cannot run, as one with a new field, counts as new.
func IsOld(j *judge.Judge, f *result.Finding) bool {
	if j.Baseline == nil {
		return false
	}
	baseline, scenario := judge.New(j.Baseline), f.Scenario
	for range baselineSchedules {
		r, err := baseline.Judge(scenario, judge.Options{Generated: true, Exact: true})
		if err == nil && r.Finding != nil && r.Finding.Cause == f.Cause {
			return true
		}
		scenario.Seed++
	}
	return false
}
