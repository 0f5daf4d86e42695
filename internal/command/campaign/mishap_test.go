//go:build unix

package campaign

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
)

func TestAWorkerIsReplaced(t *testing.T) {
	for mishap, want := range map[string]struct {
		property suite.Property
		summary  string
	}{
		"kill":    {suite.NoPanic, "the process ended (signal: killed)"},
		"panic":   {suite.NoPanic, "the process ended (exit status 2): panic: index 6 out of <b>range</b>"},
		"silence": {suite.Converges, "the process stopped working: no request for 2s"},
		"hang":    {suite.Rollout, "case 6"},
	} {
		for _, once := range []bool{true, false} {
			t.Run(mishap+" once="+strconv.FormatBool(once), func(t *testing.T) {
				t.Parallel()
				s := &script{Fails: map[int]string{2: "earlier"}, Mishaps: map[int]string{6: mishap}, Once: once}
				config := s.config(t)
				if mishap == "silence" {
					config.Worker.Silence = 2 * time.Second
				}
				outcome := mustRun(t, config)
				expect(t, "cases", outcome.Cases, 24)
				expect(t, "tries", s.count("case-6"), 2)
				found := map[string]suite.Property{}
				for _, e := range outcome.Findings {
					found[e.Summary] = e.Property
					if mishap == "panic" && e.Fatal && !strings.Contains(strings.Join(e.Detail, "\n"), "script_test.go") {
						t.Errorf("the finding lacks the stack: %q", e.Detail)
					}
				}
				wanted := map[string]suite.Property{"case 2": suite.Rollout}
				if once {
					expect(t, "notes", outcome.Notes, []result.Note{{Summary: "a worker was replaced, and its case ran again without that: " + want.summary}})
				} else {
					wanted[want.summary] = want.property
				}
				expect(t, "findings", found, wanted)
				for _, r := range journalOf(t, config.Out) {
					if r.Worker != 0 && isRunning(r.Worker) {
						t.Fatalf("the worker %d is still running", r.Worker)
					}
				}
				if text, err := os.ReadFile(filepath.Join(s.Dir, "child")); err == nil && runtime.GOOS == "linux" {
					child, _ := strconv.Atoi(string(text))
					await(t, "a killed worker's child to end", func() bool { return !isRunning(child) })
				}
			})
		}
	}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Error("gave up waiting for", what)
			return
		}
	}
}

func TestASampleThatKillsTheWorkerIsAFinding(t *testing.T) {
	outcome := mustRun(t, (&script{Obstacle: "panic", Mishaps: map[int]string{0: "panic"}}).config(t))
	expect(t, "cases", outcome.Cases, 1)
	expect(t, "findings", len(outcome.Findings), 1)
	expect(t, "verdict", outcome.Verdict, result.Fail)
}

func TestAStoppedCampaignResumes(t *testing.T) {
	fails := map[int]string{2: "a", 20: "b"}
	whole := mustRun(t, (&script{Fails: fails}).config(t))
	s := &script{Fails: fails, Mishaps: map[int]string{9: "silence"}, Once: true}
	config := s.config(t)
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		await(t, "case 9", func() bool { return s.count("case-9") > 0 })
	}()
	stopped, err := Run(ctx, config)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "cases", stopped.Cases, 9)
	expect(t, "findings", gist(stopped.Findings), []string{"a: case 2, 3 steps; seen in 1 case; replayed; not fully shrunk; on envtest: not tried"})

	// What a coordinator leaves if it is killed while it writes.
	journal, _ := os.OpenFile(filepath.Join(config.Out, journalFile), os.O_WRONLY|os.O_APPEND, 0)
	_, _ = journal.WriteString(`{"number":9,"verd`)
	_ = journal.Close()
	part := filepath.Join(config.Out, findingsFolder, "x.json.1"+output.Partial)
	_ = os.WriteFile(part, []byte("{"), 0o644)

	resumed := mustRun(t, config)
	expect(t, "summary", resumed.Summary, whole.Summary)
	expect(t, "findings", gist(resumed.Findings), gist(whole.Findings))
	expect(t, "runs of an earlier case", s.count("case-8"), 1)
	if _, err := os.Stat(part); err == nil {
		t.Error("the half-written file is still there")
	}
}

func TestAFindingSurvivesADiskThatRefusesIt(t *testing.T) {
	config := (&script{Fails: map[int]string{6: "a"}}).config(t)
	obstacle := filepath.Join(config.Out, findingsFolder)
	if err := os.WriteFile(obstacle, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	outcome, err := Run(context.Background(), config)
	expectError(t, err, "can be resumed")
	if len(outcome.Findings) != 1 || !strings.HasPrefix(outcome.Findings[0].Reproduce, `printf %s '{"settle":1,`) {
		t.Fatalf("the finding does not carry its scenario: %s", outcome.Text())
	}
	expect(t, "cases in the journal", len(journalOf(t, config.Out)), 6)
	_ = os.Remove(obstacle)
	outcome = mustRun(t, config)
	expect(t, "cases", outcome.Cases, 24)
	expect(t, "findings", len(outcome.Findings), 1)
}

func TestLastWordsKeepTheStartOfALongCrash(t *testing.T) {
	var words lastWords
	noise := []byte(strings.Repeat("goroutine 7 [select]:\n", 500))
	for i := range 100 {
		if _, _ = words.Write(noise); i == 50 {
			_, _ = words.Write([]byte("fatal error: concurrent map writes\n"))
		}
	}
	expect(t, "the first line", words.lines()[0], "fatal error: concurrent map writes")
}
