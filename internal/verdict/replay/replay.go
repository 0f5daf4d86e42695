// Package replay judges scenarios that a person wrote, saved or imported.
package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
)

// Run judges a scenario. A finding is confirmed without short cuts first, and a
// step that the server rejects is an error. If nothing could be judged, it is inconclusive.
func Run(j *judge.Judge, scenario scenarios.Scenario) (result.Result, error) {
	if err := checkFaults(j.Subject, scenario); err != nil {
		return result.Result{}, err
	}
	r, err := j.Judge(scenario, judge.Options{})
	if err == nil && r.Finding != nil && !r.Finding.Fatal {
		first := *r.Finding
		first.Scenario = scenario
		r, err = j.Confirm(&first, judge.Options{})
	}
	r.RequireEvidence()
	for _, refusal := range r.Refusals {
		r.Notes = append(r.Notes, result.Note{Summary: refusal})
	}
	return r, err
}

// AsExpected runs a scenario and says how its result departs from what it
// states: a pass or, if it has Fails, that failure. The text is empty if it does not.
func AsExpected(j *judge.Judge, scenario scenarios.Scenario) (r result.Result, departure string, err error) {
	want := scenario.Fails
	tries := 1
	if want != nil {
		tries = 6 * judge.Tries(&result.Finding{Property: suite.Property(want.Property)})
	}
	for range tries {
		if r, err = Run(j, scenario); err != nil || want == nil || r.Finding != nil && Matches(r.Finding, want) {
			break
		}
		// In lockstep the seed decides the order of a map, so only another one can show more.
		if suite.Property(want.Property) == suite.Deterministic {
			scenario.Seed++
		}
	}
	switch {
	case err != nil:
		return r, "", err
	case r.Verdict == result.Inconclusive:
		return r, "it is inconclusive: " + r.Reason, nil
	case want == nil && r.Finding != nil:
		return r, "it fails", nil
	case want == nil:
		return r, "", nil
	case r.Finding == nil:
		return r, fmt.Sprintf("it passes, but states that %s fails: if the bug is fixed, remove its \"fails\"", want.Property), nil
	case !Matches(r.Finding, want):
		return r, fmt.Sprintf("it fails in another way than it states (%s)", strings.TrimSpace(want.Property+" "+want.Field)), nil
	}
	return r, "", nil
}

// Matches reports whether f is the stated failure.
func Matches(f *result.Finding, want *scenarios.Failure) bool {
	blames := func(field string) bool { return strings.Contains(field, want.Field) }
	return f.Property == suite.Property(want.Property) && (want.Field == "" || slices.ContainsFunc(f.Fields, blames))
}
