package selftest

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/replay"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/server/envtest"
	"github.com/settle/settle/sim/server/fake"
)

const testdata = "../../testdata"

var (
	rewrite    = flag.Bool("rewrite", false, "write the golden reports anew")
	allOnStock = flag.Bool("all-on-envtest", false, "replay every defect's case on envtest, and not only the reported ones")
	// reported are the defects behind the bug reports, by their scenario in testdata/reports.
	reported = []struct{ file, defect string }{
		{"jenkins-pull-policy", "pull-policy"}, {"jenkins-priority-class", "priority-class"}, {"jenkins-home-mount", "home-mount"},
		{"rbg-probe", "probe-defaults"}, {"rbg-security-context", "dropped-event"}, {"gitops-failed-sync", "failed-sync-latch"},
	}
)

func reference(t testing.TB, name string, newServer catalogue.NewServer, defects ...string) *subject.Subject {
	t.Helper()
	operator, err := catalogue.Named(name)
	succeed(t, err)
	s, err := operator.Suite(newServer, defects...)
	succeed(t, err)
	t.Cleanup(func() { succeed(t, s.Server.Close()) })
	loaded, err := operator.Load(s)
	succeed(t, err)
	return loaded
}

func readScenario(t testing.TB, parts ...string) scenarios.Scenario {
	t.Helper()
	file := filepath.Join(append([]string{testdata}, parts...)...) + ".yaml"
	data, err := os.ReadFile(file)
	succeed(t, err)
	scenario, err := scenarios.Parse(file, data)
	succeed(t, err)
	return scenario
}

// asStated fails the test unless a scenario passes, or fails as it states.
func asStated(t *testing.T, s *subject.Subject, scenario scenarios.Scenario) result.Result {
	t.Helper()
	r, departure, err := replay.AsExpected(judge.New(s), scenario)
	succeed(t, err)
	if departure != "" {
		summary := result.NewSummary()
		summary.Add(r)
		t.Fatalf("%s\n%s", departure, report.Text(summary))
	}
	return r
}

func passing(scenario scenarios.Scenario) scenarios.Scenario {
	scenario.Fails = nil
	return scenario
}

// onlyWithDefect checks that a scenario fails as it states with the defect, and passes without.
func onlyWithDefect(t *testing.T, newServer catalogue.NewServer, scenario scenarios.Scenario, defect string) {
	t.Helper()
	failsOnlyOn(t, reference(t, scenario.Operator, newServer, defect), reference(t, scenario.Operator, newServer), scenario)
}

func failsOnlyOn(t *testing.T, faulty, correct *subject.Subject, scenario scenarios.Scenario) {
	t.Helper()
	correct.Server = faulty.Server
	asStated(t, faulty, scenario)
	// The correct operator may well refuse a spec that has been shrunk.
	if r := must(replay.Run(judge.New(correct), passing(scenario))); r.Finding != nil || r.Counts.Inconclusive > 0 {
		t.Errorf("without the defect: %s %s %+v", r.Verdict, r.Reason, r.Finding)
	}
}

func TestReportsFailUpstreamAndPassWithout(t *testing.T) {
	lineNumbers := regexp.MustCompile(`\.go:\d+`)
	for _, r := range reported {
		t.Run(r.file, func(t *testing.T) {
			scenario := readScenario(t, "reports", r.file)
			onlyWithDefect(t, embedded.New, scenario, r.defect)
			finding := asStated(t, reference(t, scenario.Operator, embedded.New, "upstream"), scenario).Finding
			finding.Reproduce = report.Command("settle", "replay", "--defect", "upstream", "testdata/reports/"+r.file+".yaml")
			got, golden := lineNumbers.ReplaceAllString(report.Finding(finding), ".go"), filepath.Join(testdata, "golden", r.file+".txt")
			if *rewrite {
				succeed(t, os.WriteFile(golden, []byte(got), 0o644))
			}
			if diff := cmp.Diff(string(must(os.ReadFile(golden))), got); diff != "" {
				t.Errorf("the report differs (-want +got); if that is meant, run with -rewrite:\n%s", diff)
			}
			if lines := strings.Count(got, "\n"); lines > 40 {
				t.Errorf("the report has %d lines, more than a screen", lines)
			}
		})
	}
}

func TestWorkaroundsPassUpstream(t *testing.T) {
	files := must(filepath.Glob(filepath.Join(testdata, "reports", "*-workaround.yaml")))
	if len(files) != 5 {
		t.Fatalf("found %d workarounds, want 5", len(files))
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		t.Run(name, func(t *testing.T) {
			scenario := readScenario(t, "reports", name)
			asStated(t, reference(t, scenario.Operator, embedded.New, "upstream"), scenario)
		})
	}
}

// The defect leaves the first edit's roll waiting until the second edit wakes the operator.
func TestARollThatAnEarlierEditOwedIsNotNeedless(t *testing.T) {
	r := asStated(t, reference(t, "rbg", embedded.New, "dropped-event"), readScenario(t, "alarms", "rbg", "late-roll"))
	if r.Counts.MayRoll != 2 {
		t.Errorf("got %+v, want the Pod free to roll at both edits", r.Counts)
	}
}

// Now and then the Pod is deleted before it has a node. That may first happen late in the loop, and is no progress.
func TestALoopIsALoopUnderEverySchedule(t *testing.T) {
	faulty, scenario := reference(t, "jenkins", embedded.New, "pull-policy"), readScenario(t, "reports", "jenkins-pull-policy")
	for scenario.Seed = range 12 {
		asStated(t, faulty, scenario)
	}
}

func eachDefect(t *testing.T, test func(t *testing.T, scenario scenarios.Scenario, defect string)) {
	for _, operator := range catalogue.Operators() {
		for _, defect := range operator.Defects {
			t.Run(operator.Name+"/"+defect.Name, func(t *testing.T) { test(t, readScenario(t, "defects", operator.Name, defect.Name), defect.Name) })
		}
	}
}

func TestEachDefectFailsItsShrunkCase(t *testing.T) {
	eachDefect(t, func(t *testing.T, scenario scenarios.Scenario, defect string) {
		onlyWithDefect(t, embedded.New, scenario, defect)
	})
}

func needEnvtest(t testing.TB) {
	t.Helper()
	if _, err := os.Stat("../../bin/envtest/etcd"); err != nil && os.Getenv("KUBEBUILDER_ASSETS") == "" && os.Getenv("SETTLE_REQUIRE_ENVTEST") == "" {
		t.Skip("needs the envtest binaries: run make envtest")
	}
}

func TestEnvtestGivesTheSameVerdicts(t *testing.T) {
	needEnvtest(t)
	for _, r := range reported {
		t.Run(r.file, func(t *testing.T) { onlyWithDefect(t, envtest.New, readScenario(t, "reports", r.file), r.defect) })
	}
	if *allOnStock {
		eachDefect(t, func(t *testing.T, scenario scenarios.Scenario, defect string) {
			onlyWithDefect(t, envtest.New, scenario, defect)
		})
	}
}

func TestWhichReportsTheFakeMisses(t *testing.T) {
	var missed []string
	for _, r := range reported {
		scenario := readScenario(t, "reports", r.file)
		outcome, err := replay.Run(judge.New(reference(t, scenario.Operator, fake.New, r.defect)), scenario)
		succeed(t, err)
		if outcome.Finding == nil || !replay.Matches(outcome.Finding, scenario.Fails) {
			missed = append(missed, r.file)
		}
	}
	if diff := cmp.Diff([]string{"jenkins-pull-policy", "jenkins-priority-class", "jenkins-home-mount", "rbg-probe"}, missed); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSearchFindsTheReportedDefectsUnaided(t *testing.T) {
	for _, r := range reported[:5] {
		t.Run(r.file, func(t *testing.T) {
			want := readScenario(t, "reports", r.file)
			engine, err := search.New(reference(t, want.Operator, embedded.New, r.defect))
			succeed(t, err)
			summary, err := engine.First(0, 300)
			succeed(t, err)
			if len(summary.Findings) == 0 || string(summary.Findings[0].Property) != want.Fails.Property {
				t.Fatalf("want a finding of %s, got\n%s", want.Fails.Property, report.Text(summary))
			}
			shrunk := summary.Findings[0].Scenario
			t.Logf("found in case %d\n%s", summary.Cases, must(shrunk.Marshal()))
			if n := edits(shrunk); n > 1 {
				t.Errorf("the shrunk case has %d edits", n)
			}
			asStated(t, reference(t, want.Operator, embedded.New), shrunk)
		})
	}
}

// edits counts the steps that do anything but create an object.
func edits(scenario scenarios.Scenario) (n int) {
	for i, step := range scenario.Steps {
		if step.Apply == nil || slices.ContainsFunc(scenario.Steps[:i], func(s scenarios.Step) bool { return s.Apply != nil && play.Same(s.Apply, step.Apply) }) {
			n++
		}
	}
	return n
}
