//go:build unix

package campaign

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/result"
)

func mustRun(t *testing.T, config Config) *report.Outcome {
	t.Helper()
	outcome, err := Run(context.Background(), config)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func gist(entries []*report.Entry) (lines []string) {
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf("%s: %s, %d steps; %s", e.Cause, e.Summary, len(e.Scenario.Steps), e.Standing()))
	}
	return lines
}

func TestEveryCaseHasOneNumber(t *testing.T) {
	for _, count := range []int{0, 1, 5, 40} {
		p := &plan{Given: make([]given, count)}
		givens, next, shards := 0, 0, map[int]bool{}
		for number := range 200 {
			switch g, generated := p.at(number); {
			case g == nil && generated == next:
				next++
			case g != nil && g == &p.Given[givens]:
				givens, shards[number%4] = givens+1, true
			default:
				t.Fatalf("with %d given cases, case %d is out of order", count, number)
			}
			if number == 19 && next < 15 {
				t.Errorf("%d given cases leave only %d of the first 20 to the generator", count, next)
			}
		}
		expect(t, "given cases", givens, count)
		expect(t, "shards of 4 that have some", len(shards), min(count, 4))
	}
}

func TestShardsMergeToTheUnshardedRun(t *testing.T) {
	s := &script{Fails: map[int]string{1: "a", 3: "a", 14: "a", 6: "b", 9: "b", 22: "c"}}
	whole := mustRun(t, s.config(t))
	expect(t, "findings", gist(whole.Findings), []string{
		"a: case 3, 1 steps; seen in 3 cases; replayed; shrunk; on envtest: confirmed",
		"b: case 6, 1 steps; seen in 2 cases; replayed; shrunk; on envtest: confirmed",
		"c: case 22, 1 steps; seen in 1 case; replayed; shrunk; on envtest: confirmed",
	})
	expect(t, "fields edited", whole.Coverage[0].Edited, 3)
	for _, count := range []int{2, 3} {
		parent := t.TempDir()
		for index := range count {
			config := s.config(t)
			config.Shard, config.Workers, config.Out = Shard{index, count}, 3, filepath.Join(parent, fmt.Sprint(index))
			expect(t, "a shard's cases", mustRun(t, config).Cases, 24/count)
		}
		merged, err := Merge([]string{parent, filepath.Join(parent, "0")}, t.TempDir(), "")
		if err != nil {
			t.Fatal(err)
		}
		expect(t, "findings", gist(merged.Findings), gist(whole.Findings))
		expect(t, "summary", merged.Summary, whole.Summary)
		expect(t, "coverage", merged.Coverage, whole.Coverage)
		part, _ := Merge([]string{filepath.Join(parent, "0")}, "", "")
		expect(t, "the verdict of a part with findings", part.Verdict, result.Fail)
	}
}

func TestFindingsRegroupAfterShrinking(t *testing.T) {
	s := &script{Fails: map[int]string{2: "a", 3: "b", 7: "b"}, Becomes: map[string]string{"b": "a"}}
	outcome := mustRun(t, s.config(t))
	expect(t, "findings", gist(outcome.Findings), []string{"a: case 2, 1 steps; seen in 3 cases; replayed; shrunk; on envtest: confirmed"})
	files, _ := filepath.Glob(filepath.Join(outcome.Folder, findingsFolder, "*"))
	expect(t, "files", len(files), 2)
}

func TestShrinkingIsRationed(t *testing.T) {
	s := &script{Fails: map[int]string{}, Endless: true}
	for number := range 20 {
		s.Fails[number] = fmt.Sprint("cause ", number)
	}
	outcome := mustRun(t, s.config(t))
	// The first turns alone pass the ration.
	expect(t, "turns", s.count("shrunk"), 20)
	expect(t, "findings", len(outcome.Findings), 20)
	expect(t, "minimal", outcome.Findings[0].Minimal, false)
}

func TestKnownFindingsDoNotFail(t *testing.T) {
	config := (&script{Fails: map[int]string{2: "a", 3: "b"}}).config(t)
	found := mustRun(t, config).Findings
	config.Known = filepath.Join(t.TempDir(), "known.txt")
	for text, want := range map[string]result.Verdict{
		"# none\r\n\r\n": result.Fail, found[0].ID + " a comment\n": result.Fail, "\ufeff" + found[0].ID + "\r\n" + found[1].ID + "# both": result.Pass,
	} {
		if err := os.WriteFile(config.Known, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		outcome := mustRun(t, config)
		expect(t, text, outcome.Verdict, want)
		expect(t, "all findings", len(outcome.Findings)+len(outcome.Known), 2)
	}
	_ = os.WriteFile(config.Known, []byte(found[0].ID+"\nrollout-0123abcd\n"), 0o644)
	expect(t, "an entry that matches nothing is named", strings.Contains(mustRun(t, config).Text(), "a new ID: rollout-0123abcd\n"), true)
	_ = os.WriteFile(config.Known, []byte("\nrollout\n"), 0o644)
	_, err := Run(context.Background(), config)
	expectError(t, err, "known.txt:2:")
}

func TestTheNextNightStartsFromTheCorpus(t *testing.T) {
	corpusOf := func(config Config) (names []string) {
		entries, _ := os.ReadDir(filepath.Join(config.Out, corpusFile("widget", "")))
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	}
	first := (&script{Fails: map[int]string{22: "a"}}).config(t)
	id := mustRun(t, first).Findings[0].ID
	// The opening reached fields 1 and then 2, which leaves a case each for 0 and 2.
	expect(t, "the corpus", len(corpusOf(first)), 3)

	second := (&script{}).config(t)
	second.Corpus, second.Seed, second.Cases = filepath.Join(first.Out, corpusFolder), 1, 1
	mustRun(t, second)
	f, _ := loadFolder(second.Out)
	expect(t, "the first case", f.plan.Given[0].File, id+".yaml")
	expect(t, "given cases", len(f.plan.Given), 5)
	if slices.Contains(corpusOf(second), id+".yaml") {
		t.Error("a finding that now passes is still kept as one")
	}
	for _, name := range slices.DeleteFunc(corpusOf(first), func(name string) bool { return name == id+".yaml" }) {
		if !slices.Contains(corpusOf(second), name) {
			t.Errorf("%s was dropped before it had run", name)
		}
	}
}

func TestDurationIsOfTheWholeCampaign(t *testing.T) {
	config := (&script{Pause: 5 * time.Millisecond}).config(t)
	config.Cases, config.Duration = 0, 300*time.Millisecond
	first := mustRun(t, config)
	expect(t, "verdict", first.Verdict, result.Pass)
	expect(t, "cases when it is run again", mustRun(t, config).Cases, first.Cases)
}

func TestNoEmptyPass(t *testing.T) {
	outcome := mustRun(t, (&script{Obstacle: "no sample becomes healthy"}).config(t))
	expect(t, "verdict", outcome.Verdict, result.Inconclusive)
	expect(t, "reasons", outcome.Reasons, []string{"no sample becomes healthy"})
}

func TestAnotherCampaignsFolderIsRefused(t *testing.T) {
	config := (&script{}).config(t)
	mustRun(t, config)
	for want, change := range map[string]func(*Config){
		"the seed 0":        func(c *Config) { c.Seed = 1 },
		"the shard 0/1":     func(c *Config) { c.Shard = Shard{0, 2} },
		"other settings":    func(c *Config) { c.Replay = []string{"settle", "replay", "--defect", "x"} },
		"the profiles":      func(c *Config) { c.Profiles = []string{"limit-range"} },
		"other CRDs":        func(c *Config) { c.Given = append(c.Given, scripted(0)) },
		"another build":     func(c *Config) { c.Programs = []string{"campaign.go"} },
		"more than 5 cases": func(c *Config) { c.Cases = 5 },
	} {
		other := config
		change(&other)
		_, err := Run(context.Background(), other)
		expectError(t, err, want)
	}
	expect(t, "cases kept", len(journalOf(t, config.Out)), 24)

	_ = config.complete()
	held, err := openFolder(config)
	if err != nil {
		t.Fatal(err)
	}
	_, err = Run(context.Background(), config)
	expectError(t, err, "another campaign is running")
	held.close()

	for text, want := range map[string]string{`{"format": 2, "name": {}}`: "has the format 2", `{"format": 1}`: "is not whole", `{"form`: headerFile} {
		_ = os.WriteFile(filepath.Join(config.Out, headerFile), []byte(text), 0o644)
		_, err = Merge([]string{config.Out}, "", "")
		expectError(t, err, want)
	}
}
