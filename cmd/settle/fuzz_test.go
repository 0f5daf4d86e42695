//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/settle/settle/internal/present/report"
)

// The sample fails as it is under this profile, so that a few cases make a finding that is quick to shrink.
const failing = "settle fuzz --sample jenkins.yaml --defect priority-class --profile default-priority-class --workers 1 --seed 3"

func TestShardsMergeToTheUnshardedRun(t *testing.T) {
	s := newShell(t)
	whole := s.json(1, failing+" --cases 4 --out whole")
	expect(t, "cases", whole.Cases, 4)
	s.json(1, failing+" --cases 4 --shard 0/2 --out shards/0")
	s.json(1, failing+" --cases 4 --shard 1/2 --out shards/1")
	merged := s.json(1, "settle report shards/0 shards/1 --out merged")
	expect(t, "the summary", merged.Summary, whole.Summary)
	expect(t, "coverage", merged.Coverage, whole.Coverage)

	f := only(t, merged)
	expect(t, "the scenario", read(t, s.dir, f.File), read(t, s.dir, only(t, whole).File))
	expectIn(t, f.Standing(), "replayed; shrunk; on envtest: not tried", "make envtest")
	for _, name := range []string{"report.html", "report.md", "report.json", "junit.xml"} {
		expectIn(t, read(t, s.dir, "merged", name), f.ID)
	}
	s.run(0, "rm -r shards")
	expect(t, f.Reproduce, only(t, s.json(1, f.Reproduce)).Cause, f.Cause)

	s.write("known.txt", f.ID+"\n")
	expect(t, "known findings", len(s.json(0, "settle report whole --known known.txt").Known), 1)
}

func TestASignalLosesNothing(t *testing.T) {
	s := newShell(t)
	scratch := t.TempDir()
	cmd := s.command("TMPDIR=" + scratch + " exec " + failing + " --duration 1h --out out --json")
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	progress, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "found ") {
			_ = cmd.Process.Signal(syscall.SIGTERM)
		}
	}
	_ = cmd.Wait()
	var stopped report.Outcome
	if err := json.Unmarshal(stdout.Bytes(), &stopped); err != nil || cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("%v, %v: %s", cmd.ProcessState, err, &stdout)
	}
	var first struct{ Worker, Heap, Goroutines int }
	_ = json.NewDecoder(strings.NewReader(read(t, s.dir, "out/cases.jsonl"))).Decode(&first)
	if first.Worker == 0 || first.Heap == 0 || first.Goroutines == 0 || syscall.Kill(first.Worker, 0) == nil {
		t.Errorf("the worker is not on record, or is still running: %+v", first)
	}
	left, _ := os.ReadDir(scratch)
	expect(t, "temporary files", len(left), 0)
	_ = filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, "part") {
			t.Error(path, "is half written")
		}
		return nil
	})

	resumed := s.json(1, failing+" --cases 2 --out out")
	expect(t, "cases", resumed.Cases, 2)
	expect(t, "the finding", only(t, resumed).ID, only(t, &stopped).ID)
	expect(t, "lines in the journal", strings.Count(read(t, s.dir, "out/cases.jsonl"), "\n"), 2)
}

func TestFuzzAroundAReport(t *testing.T) {
	s := newShell(t)
	s.write("report.txt", "I applied this:\n\n```yaml\n"+read(t, "testdata/jenkins.yaml")+"```\n\nand changed it to\n\n```yaml\nspec:\n  master:\n    annotations: {password: hunter2}\n```\n")
	outcome := s.json(0, "settle fuzz --sample report.txt --cases 2 --workers 1 --out out")
	expect(t, "cases", outcome.Cases, 2)
	expectIn(t, report.Remarks(outcome.Summary), "report.txt:")
	expectIn(t, read(t, s.dir, "out/plan.json"), "redacted0001")
	s.run(1, "grep -r hunter2 out")

	s.write("broken.yaml", strings.Replace(read(t, "testdata/jenkins.yaml"), "jenkins/jenkins", "example.com/does-not-exist", 1))
	expectIn(t, strings.Join(s.json(3, "settle fuzz --sample broken.yaml --workers 1").Reasons, "\n"), "no sample becomes healthy")
}
