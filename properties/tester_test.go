package properties_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/settle/settle/properties"
	"github.com/settle/settle/scenarios"
)

// rapid stays short and repeatable, unless its flags or their variables say otherwise.
func init() {
	for name, value := range map[string]string{"checks": "6", "steps": "10", "seed": "1"} {
		if os.Getenv("RAPID_"+strings.ToUpper(name)) == "" {
			_ = flag.Lookup("rapid." + name).Value.Set(value) // they are numbers
		}
	}
}

func FuzzOwnTarget(f *testing.F) {
	tester := properties.NewTester(f, reference(f, "jenkins"))
	start := make([]byte, 64<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(start)
	f.Add(start)
	f.Fuzz(rapid.MakeFuzz(func(t *rapid.T) { tester.Judge(t, tester.Scenarios().Draw(t, "scenario")) }))
}

// recorder is a test whose failure does not fail the real one.
type recorder struct {
	rapid.TB
	failures, logs []string
	cleanups       []func()
}

func (r *recorder) Helper()          {}
func (r *recorder) Name() string     { return "TestRecorded" }
func (r *recorder) Failed() bool     { return r.failures != nil }
func (r *recorder) FailNow()         { runtime.Goexit() }
func (r *recorder) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }

func (r *recorder) Logf(format string, args ...any) {
	r.logs = append(r.logs, fmt.Sprintf(format, args...))
}

func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	r.FailNow()
}

func record(test func(*recorder)) *recorder {
	r, done := &recorder{}, make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			for _, cleanup := range r.cleanups {
				defer cleanup()
			}
		}()
		test(r)
	}()
	<-done
	return r
}

// toFail lets rapid search for long and shrink briefly, in a folder of the test's own.
func toFail(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, value := range map[string]string{"checks": "200", "seed": "1", "shrinktime": "1ms", "nofailfile": "true"} {
		f := flag.Lookup("rapid." + name).Value
		was := f.String()
		must(t, f.Set(value))
		t.Cleanup(func() { must(t, f.Set(was)) })
	}
}

func expectFailure(t *testing.T, r *recorder, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if said := strings.Join(r.failures, "\n"); !strings.Contains(said, part) {
			t.Fatalf("%q is not in the failure:\n%s", part, said)
		}
	}
}

func TestTheScenarioShrinkerHasTheLastWord(t *testing.T) {
	toFail(t)
	own := func(r *recorder) {
		tester := properties.NewTester(r, reference(t, "jenkins", "probe-panic"))
		rapid.Check(r, func(t *rapid.T) { tester.Judge(t, tester.Scenarios().Draw(t, "scenario")) })
	}
	expectFailure(t, record(own), "[rapid] failed after", "the property no-panic does not hold", "FAIL no-panic", "replays testdata/settle/TestRecorded")
	saved, _ := filepath.Glob("testdata/settle/TestRecorded/*")
	if len(saved) != 1 {
		t.Fatalf("saved %v", saved)
	}
	data, err := os.ReadFile(saved[0])
	must(t, err)
	// Every generated case has a creation and an edit.
	if scenario, err := scenarios.Parse(saved[0], data); err != nil || len(scenario.Steps) != 1 {
		t.Errorf("want one step: %v\n%s", err, data)
	}
	expectFailure(t, record(own), saved[0]+": it fails")
}

func TestScenariosThatShowNothingDoNotPass(t *testing.T) {
	expectFailure(t, record(func(r *recorder) {
		properties.NewTester(r, reference(t, "jenkins")).Judge(r, scenarios.Scenario{Version: scenarios.Version, Steps: []scenarios.Step{{Settle: true}}})
	}), "only 0 of 1 cases were judged")
}

func TestTheMachinesCatchDefects(t *testing.T) {
	toFail(t)
	for want, machine := range map[string]func(*rapid.T){
		"no convergence":   jenkinsMachine(reference(t, "jenkins", "probe-defaults")),
		"no rollout":       rbgMachine(reference(t, "rbg", "probe-defaults")),
		"needless rollout": rbgMachine(reference(t, "rbg", "replicas-in-hash")),
	} {
		r := record(func(r *recorder) { rapid.Check(r, machine) })
		if expectFailure(t, r, "[rapid] failed after", want); !slices.ContainsFunc(r.logs, func(line string) bool { return strings.Contains(line, "draw schedule") }) {
			t.Errorf("%s: the draws are not told: %q", want, r.logs)
		}
	}
}
