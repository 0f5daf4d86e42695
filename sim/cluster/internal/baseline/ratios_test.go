package baseline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/server/embedded"
)

// plain is a correct reference operator without the faults and upgrades that the baseline lacks.
func plain(name string) *subject.Subject {
	operator := must(catalogue.Named(name))
	s := must(operator.Suite(embedded.New))
	s.NoFaults, s.Previous = true, nil
	return must(operator.Load(s))
}

func simulate(s *subject.Subject, scenario scenarios.Scenario) (*play.Recording, time.Duration) {
	began := time.Now()
	return must(play.Play(s, scenario, play.Options{})), time.Since(began)
}

// generated simulates n cases, each for the first time in this process.
func generated(s *subject.Subject, n int) (runs []*play.Recording, took []time.Duration) {
	engine := must(search.New(s))
	for number := 0; len(runs) < n; number++ {
		scenario := engine.Case(0, number).Scenario
		scenario.Profiles = nil
		// What a step in the middle of a rollout leads to depends on the speed of the cluster.
		if !slices.ContainsFunc(scenario.Steps, func(step scenarios.Step) bool { return step.Wait != nil }) {
			run, d := simulate(s, scenario)
			runs, took = append(runs, run), append(took, d)
		}
	}
	return runs, took
}

func TestRealTimeReachesTheSimulatedStates(t *testing.T) {
	s := plain("rbg")
	runs, _ := generated(s, 3)
	c := start(t, s, nil, resourcesIn(runs), true)
	for i, run := range runs {
		if _, err := c.replay(run, time.Minute); err != nil {
			t.Errorf("case %d: %v", i, err)
		}
	}
	run := runs[0]
	run.Checkpoints[0].State.Objects = nil
	if _, err := c.replay(run, 0); err == nil {
		t.Error("a state with a resource in it passed for an empty one")
	}
}

// BenchmarkGenerated plays b.N generated cases both ways. One that needs a long timer in real time is left out of both.
func BenchmarkGenerated(b *testing.B) {
	for _, operator := range catalogue.Operators() {
		b.Run(operator.Name, func(b *testing.B) {
			n := 0
			for b.Loop() {
				n++
			}
			if n > 1000 {
				b.Fatal("give the number of cases, as in -benchtime 15x")
			}
			s := plain(operator.Name)
			runs, took := generated(s, n)
			c := start(b, s, nil, resourcesIn(runs), true)
			var simulated time.Duration
			var stock cost
			for i, run := range runs {
				spent, err := c.replay(run, 5*time.Second)
				if err != nil {
					b.Logf("left out: case %d, %v", i, err)
					n--
					continue
				}
				simulated += took[i]
				stock.add(spent)
			}
			if n == 0 {
				b.Fatal("no case reached its simulated states in real time")
			}
			b.ReportMetric(float64(simulated)/float64(n), "ns/op")
			b.ReportMetric(float64(n), "cases")
			b.ReportMetric(float64(stock.working)/float64(simulated), "x-no-waiting")
			b.ReportMetric(float64(stock.settling)/float64(simulated), "x-quiet-period")
		})
	}
}

// BenchmarkReports plays the reports' scenarios on the correct operators, with real probe delays, back-offs and outages.
func BenchmarkReports(b *testing.B) {
	type report struct {
		name    string
		subject *subject.Subject
		run     *play.Recording
		took    time.Duration
	}
	var reports []report
	for _, file := range slices.Backward(must(filepath.Glob("../../../../testdata/reports/*.yaml"))) {
		if name := strings.TrimSuffix(filepath.Base(file), ".yaml"); !strings.HasSuffix(name, "-workaround") {
			scenario := must(scenarios.Parse(file, must(os.ReadFile(file))))
			s := plain(scenario.Operator)
			simulate(s, scenarios.Scenario{}) // starts the server and installs the CRD
			run, took := simulate(s, scenario)
			reports = append(reports, report{name, s, run, took})
		}
	}
	for _, r := range reports {
		b.Run(r.name, func(b *testing.B) {
			c := start(b, r.subject, r.run.Scenario.Profiles, resourcesIn([]*play.Recording{r.run}), false)
			var stock cost
			for b.Loop() {
				spent, err := c.replay(r.run, time.Hour)
				succeed(b, err)
				stock.add(spent)
			}
			b.ReportMetric(float64(r.took), "ns/op")
			b.ReportMetric(float64(stock.whole)/float64(b.N)/float64(r.took), "x-real-delays")
		})
	}
}
