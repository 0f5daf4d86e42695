package properties

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func smallSuite() Suite {
	s := must(must(catalogue.Named("jenkins")).Suite(embedded.New))
	s.Samples, s.NoFaults = []string{"config/samples/plain.yaml"}, true
	return s
}

// withCores is for the tests that hire, on any machine.
func withCores(t *testing.T, n int) {
	if isMeasured() {
		t.Skip("a measured test has no helpers")
	}
	parallel := flag.Lookup("test.parallel").Value
	was, procs := parallel.String(), runtime.GOMAXPROCS(n)
	_ = parallel.Set("64")
	t.Cleanup(func() { _, _ = parallel.Set(was), runtime.GOMAXPROCS(procs) })
}

func expectSameJSON(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(string(must(json.MarshalIndent(want, "", " "))), string(must(json.MarshalIndent(got, "", " ")))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAHelperJudgesAsTheTestDoes(t *testing.T) {
	withCores(t, 2)
	s := smallSuite()
	s.Invariants = []suite.Invariant{{Name: "own", Settled: true, Check: func(state sim.State) error {
		for _, o := range state.Objects {
			if o.GetName() == "fails" {
				return errors.New("a finding")
			} else if o.GetName() == "complains" {
				t.Error("only the helper's own test learns of this")
			}
		}
		return nil
	}}}
	loaded := load(t, s)
	helpers, release := hire(t, loaded, t.Name(), 100)
	defer release()
	if more, _ := hire(t, loaded, t.Name(), 100); len(helpers) != 1 || len(more) != 0 {
		t.Fatalf("two cores gave %d helpers, and then %d more", len(helpers), len(more))
	}
	engine := must(search.New(loaded))
	for n := range 3 {
		got, ok := helpers[0](t.Context(), engine.Case(0, n))
		want := must(engine.Run(engine.Case(0, n)))
		if want.Trace, want.Steps = nil, nil; !ok {
			t.Fatalf("case %d was not judged", n)
		}
		expectSameJSON(t, got, want)
	}
	for _, name := range []string{"fails", "complains"} {
		c := search.Case{Scenario: loaded.Creation([]*unstructured.Unstructured{subject.Renamed(loaded.Starts[0].Objects[0], name)})}
		if _, ok := helpers[0](t.Context(), c); ok {
			t.Errorf("a case that %s in a helper counts as judged", name)
		}
	}
}

func TestWhereCheckStaysInOneProcess(t *testing.T) {
	withCores(t, 4)
	helpers := func(t TB, role string, cases int, change func(*Suite)) int {
		s := smallSuite()
		change(&s)
		hired, release := hire(t, &subject.Subject{Suite: s}, role, cases)
		defer release()
		return len(hired)
	}
	same := func(*Suite) {}
	expectSameJSON(t, map[string]int{
		"default":        helpers(t, t.Name(), 100, same),
		"few cases":      helpers(t, t.Name(), 15, same),
		"second Check":   helpers(t, t.Name()+"#2", 100, same),
		"other test kit": helpers(struct{ TB }{t}, t.Name(), 100, same),
		"serial":         helpers(t, t.Name(), 100, func(s *Suite) { s.Serial = true }),
		"real time":      helpers(t, t.Name(), 100, func(s *Suite) { s.Operator = sim.Operator{Command: &sim.Command{}} }),
	}, map[string]int{"default": 3, "few cases": 1, "second Check": 0, "other test kit": 0, "serial": 0, "real time": 0})
}

func TestHelpersChangeNoResult(t *testing.T) {
	engine := must(search.New(must(subject.Load(smallSuite()))))
	const cases = 4
	results, want := map[string]result.Result{}, result.NewSummary()
	key := func(c search.Case) string { return string(must(c.Marshal())) }
	want.Note(engine.Notes...)
	for c := range engine.Cases(0, cases) {
		results[key(c)] = must(engine.Run(c))
		want.Add(results[key(c)])
	}
	for name, answer := range map[string]func(n int32, r result.Result) (result.Result, bool){
		"sound": func(_ int32, r result.Result) (result.Result, bool) { return r, true },
		"lost": func(n int32, r result.Result) (result.Result, bool) {
			return map[bool]result.Result{true: r}[n < 3], n < 3
		},
		"another operator": func(int32, result.Result) (result.Result, bool) { return result.Result{TraceHash: "other"}, true },
		"false alarm": func(n int32, r result.Result) (result.Result, bool) {
			if n > 1 {
				r.Finding = &result.Finding{Fatal: true}
			}
			return r, true
		},
	} {
		var asked atomic.Int32
		got := must(engine.First(0, cases, func(_ context.Context, c search.Case) (result.Result, bool) {
			return answer(asked.Add(1), results[key(c)])
		}))
		expectSameJSON(t, got, want)
		if n := asked.Load(); (n > 1) == (name == "another operator") {
			t.Errorf("%s: the helper was asked %d times", name, n)
		}
	}
}
