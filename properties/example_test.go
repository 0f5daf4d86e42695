package properties_test

import (
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/properties"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/trace"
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

// This operator does not restore a Service that someone deletes. The excuse says that this is meant.
func ExampleSuite_excuse() {
	asTest(func(t *recorder) {
		s := jenkinsSuite("unwatched-service")
		s.Excuse = map[properties.Property][]string{properties.Heals: {"Service"}}

		tester := properties.NewTester(t, s)
		tester.Judge(t, scenarios.Scenario{Steps: []scenarios.Step{
			{Apply: plainJenkins()},
			{Fault: &fault.Fault{Kind: fault.Remove, Resource: "services"}},
		}})
	})
	// Output: pass
}

// An invariant is checked after every change, in every case.
func ExampleSuite_invariants() {
	asTest(func(t *recorder) {
		s := jenkinsSuite()
		s.Cases, s.NoFaults = 4, true
		s.Invariants = []properties.Invariant{{Name: "one-master", Check: func(state sim.State) error {
			masters := map[types.UID]bool{}
			for _, pod := range sim.All[*corev1.Pod](state) {
				if owner := metav1.GetControllerOf(pod); owner != nil {
					if masters[owner.UID] {
						return fmt.Errorf("%s has two masters", owner.Name)
					}
					masters[owner.UID] = true
				}
			}
			return nil
		}}}
		properties.Check(t, s)
	})
	// Output: pass
}

// A test that is written by hand injects a fault, and looks at what follows.
func Example_inject() {
	s := jenkinsSuite()
	run, err := sim.Start(sim.Config{Server: s.Server, Operator: s.Operator, Cluster: cluster.New()}) // or sim.Test(t, ...)
	if err != nil {
		panic(err)
	}
	defer run.Close()

	twoErrors := fault.Fault{Kind: fault.APIError, Verb: "create", Resource: "pods", Count: 2}
	if err := errors.Join(run.Inject(twoErrors), run.Apply(plainJenkins()), run.Settle()); err != nil {
		panic(err)
	}
	for _, e := range run.Trace() {
		if e.Verb == "create" && e.Resource == "pods" && e.Kind == trace.Request && !e.DryRun {
			fmt.Println(e.Code)
		}
	}
	// Output:
	// 500
	// 500
	// 201
}

func plainJenkins() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "jenkins.io/v1alpha2", "kind": "Jenkins", "metadata": map[string]any{"name": "ci"}, "spec": map[string]any{},
	}}
}

func jenkinsSuite(defects ...string) properties.Suite {
	operator, err := catalogue.Named("jenkins")
	if err != nil {
		panic(err)
	}
	suite, err := operator.Suite(embedded.New, defects...)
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
