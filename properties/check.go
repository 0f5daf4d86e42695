package properties

import (
	"cmp"
	"flag"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/command/campaign"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/result"
)

const defaultCases = 100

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
// healthy, most cases could not be judged, or no edit changed a child.
//
// It shares the cases among the cores where that is safe, by running the test
// again from its start in other processes. [suite.Suite.Serial] turns that off.
//
// With -settle.duration, -settle.workers, -settle.shard or -settle.out, or their
// twins SETTLE_DURATION and so on, the search is a campaign: it runs the test
// binary again as worker processes, goes on after a finding, and writes reports.
func Check(t TB, s Suite) {
	t.Helper()
	role := roleOf(t)
	if other := campaign.WorksFor(); other != "" && other != role {
		return
	}
	loaded := loadAs(t, s, role)
	if err := readEnvironment(); err != nil {
		fail(t, err)
	}
	if *replayFlag != "" {
		replayFile(t, judge.New(loaded), *replayFlag, goTest(t.Name(), "-settle.replay", *replayFlag), false)
		return
	}
	cases := cmp.Or(s.Cases, defaultCases)
	if *casesFlag >= 0 {
		cases = *casesFlag
	}
	replaySaved(t, judge.New(loaded), cases > 0)
	if cases == 0 {
		return
	}
	if wantsCampaign() {
		runCampaign(t, loaded, role, cases)
		return
	}
	engine, err := search.New(loaded)
	if err != nil {
		fail(t, err)
	}
	helpers, release := hire(t, loaded, role, cases)
	defer release()
	summary, err := engine.First(*seedFlag, cases, helpers...)
	if err != nil {
		fail(t, err)
	}
	conclude(t, loaded, role, summary, goTest(t.Name(), "-settle.seed="+flag.Lookup("settle.seed").Value.String()))
}

// conclude saves the findings and prints the summary. again repeats the search.
func conclude(t TB, s *subject.Subject, role string, summary *result.Summary, again string) {
	t.Helper()
	summary = output.Safe(output.SecretsOf(s), summary)
	for _, f := range summary.Findings {
		if file, err := save(t.Name(), f.ID(suiteName(role)), f); err != nil {
			summary.Note(result.Note{Summary: "the case could not be saved: " + err.Error()})
			f.Reproduce = again
		} else {
			f.Reproduce = goTest(t.Name(), "-settle.cases=0") + "  # replays " + file
		}
	}
	if summary.Verdict != result.Pass {
		t.Fatalf("\n%s", report.Text(summary))
	}
	t.Logf("\n%s", report.Text(summary))
}

func fail(t TB, err error) {
	t.Helper()
	t.Fatalf("settle: %s", output.Safe(nil, err.Error()))
}

func load(t TB, s Suite) *subject.Subject {
	t.Helper()
	return loadAs(t, s, roleOf(t))
}

// loadAs does not return in a worker process that was started for this role.
func loadAs(t TB, s Suite, role string) *subject.Subject {
	t.Helper()
	loaded, err := subject.Load(s)
	if err != nil {
		fail(t, err)
	}
	output.SecretsOf(loaded) // from here on, errors hide them
	servers := &campaign.Servers{}
	if s.Isolate {
		campaign.Isolate(loaded, workerCommand(t, role), servers)
	}
	if campaign.WorksFor() == role {
		if test, ok := t.(testing.TB); ok {
			loaded.TestFailed = test.Failed
		}
		loaded.Server = servers.Add(s.Server)
		campaign.Serve(loaded, nil, servers)
		t.(testing.TB).SkipNow()
	}
	t.Cleanup(func() {
		if err := s.Server.Close(); err != nil {
			t.Logf("settle: stopping the server: %v", err)
		}
	})
	return loaded
}

// goTest is the command that runs one test, from anywhere in its module.
func goTest(name string, flags ...string) string {
	return report.Command(append([]string{"go", "test", "-run", pattern(name), testedPackage()}, flags...)...)
}

func testedPackage() string {
	if info, ok := debug.ReadBuildInfo(); ok && !strings.HasPrefix(info.Path, "command-line-arguments") {
		return strings.TrimSuffix(info.Path, ".test")
	}
	return "."
}

// pattern matches the test of this name and no other.
func pattern(name string) string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return strings.Join(levels, "/")
}
