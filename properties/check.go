package properties

import (
	"cmp"
	"flag"
	"regexp"
	"strings"

	"github.com/settle/settle/internal/judge"
	"github.com/settle/settle/internal/report"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/search"
	"github.com/settle/settle/internal/subject"
)

const defaultCases = 100

var (
	casesFlag = flag.Int("settle.cases", -1, "how many cases to generate; 0 only replays the saved ones")
	seedFlag  = flag.Uint64("settle.seed", 0, "the seed of the generated cases")
)

// TB is the part of testing.TB that Check needs. GinkgoT() provides it too.
type TB interface {
	Helper()
	Name() string
	Cleanup(func())
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Check replays the test's saved scenarios and then searches for a new failure.
// It also fails if the search could check too little: if no sample becomes
// healthy, or most cases are inconclusive.
func Check(t TB, s Suite) {
	t.Helper()
	loaded := load(t, s)
	replaySaved(t, judge.New(loaded))
	cases := cmp.Or(s.Cases, defaultCases)
	if *casesFlag >= 0 {
		cases = *casesFlag
	}
	if cases == 0 {
		return
	}
	engine, err := search.New(loaded)
	if err != nil {
		t.Fatalf("settle: %v", err)
	}
	summary, err := engine.First(*seedFlag, cases)
	if err != nil {
		t.Fatalf("settle: %v", err)
	}
	for _, f := range summary.Findings {
		file, err := save(t.Name(), f)
		if err != nil {
			summary.Note(result.Note{Summary: "the case could not be saved: " + err.Error()})
			f.Reproduce = goTest(t.Name(), "-settle.seed="+flag.Lookup("settle.seed").Value.String())
		} else {
			f.Reproduce = goTest(t.Name(), "-settle.cases=0") + "  # replays " + file
		}
	}
	if summary.Verdict != result.Pass {
		t.Fatalf("\n%s", report.Text(summary))
	}
	t.Logf("\n%s", report.Text(summary))
}

func load(t TB, s Suite) *subject.Subject {
	t.Helper()
	loaded, err := subject.Load(s)
	if err != nil {
		t.Fatalf("settle: %v", err)
	}
	t.Cleanup(func() {
		if err := s.Server.Close(); err != nil {
			t.Logf("settle: stopping the server: %v", err)
		}
	})
	return loaded
}

// goTest is the command that runs one test, from its package's folder.
func goTest(name string, flags ...string) string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return report.Command(append([]string{"go", "test", "-run", strings.Join(levels, "/"), "."}, flags...)...)
}
