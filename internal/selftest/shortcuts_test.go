package selftest

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/server/embedded"
)

var shortCutCases = flag.Int("short-cut-cases", 3, "generated cases for each operator to judge with short cuts on and off")

// answer is what no short cut may change.
type answer struct {
	Verdict, Property string
	// End is the children after the last step, if the run came to rest.
	End []string
}

func answerTo(j *judge.Judge, scenario scenarios.Scenario, exact bool) answer {
	r := must(j.Judge(scenario, judge.Options{Generated: true, Exact: exact}))
	if r.Finding != nil {
		return answer{Verdict: string(r.Verdict), Property: string(r.Finding.Property)}
	}
	return answer{Verdict: string(r.Verdict), End: endState(j.Subject, scenario, exact)}
}

func endState(s *subject.Subject, scenario scenarios.Scenario, exact bool) (children []string) {
	last := must(play.Play(s, scenario, play.Options{Exact: exact})).Last()
	for _, c := range view.New(last.State, last.Inputs, nil).All() {
		if data, _ := c.Content["data"].(map[string]any); c.Kind == "Secret" {
			c.Content["data"] = slices.Sorted(maps.Keys(data)) // passwords are random
		}
		children = append(children, fmt.Sprintf("%s ready=%v %s", c.Slot, c.Kind == "Pod" && c.Ready(), must(json.Marshal(c.Content))))
	}
	slices.Sort(children)
	return children
}

func sameEitherWay(t *testing.T, j *judge.Judge, scenario scenarios.Scenario) answer {
	t.Helper()
	short := answerTo(j, scenario, false)
	if diff := cmp.Diff(answerTo(j, scenario, true), short); diff != "" {
		t.Errorf("(-without short cuts +with):\n%s\n%s", diff, must(scenario.Marshal()))
	}
	return short
}

func TestShortCutsChangeNoAnswer(t *testing.T) {
	for _, operator := range catalogue.Operators() {
		t.Run(operator.Name, func(t *testing.T) {
			engine, children := must(search.New(reference(t, operator.Name, embedded.New))), 0
			for n := range *shortCutCases {
				children += len(sameEitherWay(t, engine.Judge, engine.Case(1, n).Scenario).End)
			}
			if children == 0 {
				t.Error("no case ended with a child to compare")
			}
		})
	}
	for _, r := range reported {
		t.Run(r.file, func(t *testing.T) {
			scenario := readScenario(t, "reports", r.file)
			if got := sameEitherWay(t, judge.New(reference(t, scenario.Operator, embedded.New, r.defect)), scenario); got.Property != scenario.Fails.Property {
				t.Errorf("got %+v, want a finding of %s", got, scenario.Fails.Property)
			}
		})
	}
}
