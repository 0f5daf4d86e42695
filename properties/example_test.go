package properties_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/settle/settle/internal/catalogue"
	"github.com/settle/settle/properties"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/server/embedded"
)

// This check adds a step of its own to each generated scenario.
func ExampleTester() {
	asTest(func(t *recorder) { // func TestOperator(t *testing.T)
		tester := properties.NewTester(t, jenkinsSuite())
		rapid.Check(t, func(t *rapid.T) {
			scenario := tester.Scenarios().Draw(t, "scenario")
			scenario.Steps = append(scenario.Steps, scenarios.Step{Restart: true})
			tester.Judge(t, scenario)
		})
	})
	// Output: pass
}

func jenkinsSuite() properties.Suite {
	operator, err := catalogue.Named("jenkins")
	if err != nil {
		panic(err)
	}
	suite, err := operator.Suite(embedded.New)
	if err != nil {
		panic(err)
	}
	return suite
}

// asTest prints a test's failures, or else the verdict in its report.
func asTest(test func(*recorder)) {
	r := record(test)
	if r.Failed() {
		fmt.Println(r.failures)
		return
	}
	report := strings.TrimSpace(r.logs[len(r.logs)-1])
	verdict, _, _ := strings.Cut(report[strings.LastIndex(report, "\n")+1:], ":")
	fmt.Println(verdict)
}
