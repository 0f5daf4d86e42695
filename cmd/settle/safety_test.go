//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const widgetFlags = " --crd widgets.yaml "

func TestTheOperatorGetsNeitherTheCallersHomeNorTheirVariables(t *testing.T) {
	s := newShell(t)
	s.write("settle.yaml", "version: 1\npassEnv: [NAMED, UNSET]\nenv: {STATED: 3}\n"+
		`exec: 'echo "$OTHER,$NAMED,$STATED,${UNSET-unset},$(ls -A ~),$(touch ~/new && echo writable)" > seen; exit 1'`)
	s.run(2, "mkdir ~/.kube && OTHER=1 NAMED=2 settle replay --settings settle.yaml"+widgetFlags+"widget.yaml")
	expect(t, "what the operator sees", read(t, s.dir, "seen"), ",2,3,unset,,writable\n")
}

func TestNothingIsLeftAfterASignal(t *testing.T) {
	for _, c := range []struct {
		command string
		signal  syscall.Signal
	}{{"replay widget.yaml", syscall.SIGINT}, {"fuzz --sample widget.yaml --workers 1", syscall.SIGINT}, {"replay widget.yaml", syscall.SIGKILL}} {
		s, temp := newShell(t), t.TempDir()
		s.run(0, "mkfifo life")
		// timeout, where there is one, moves to a process group of its own.
		const operator = `--exec '$(command -v timeout >/dev/null && echo timeout 60) sh -c "echo up; sleep 50; echo alive" > life'`
		cmd := s.command("HOME=" + temp + " XDG_CACHE_HOME=" + temp + " TMPDIR=" + temp + " exec settle " + c.command + widgetFlags + operator)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		life, err := os.Open(filepath.Join(s.dir, "life"))
		if err != nil {
			t.Fatal(err)
		}
		said := bufio.NewReader(life)
		_, _ = said.ReadString('\n')
		_, _ = cmd.Process.Signal(c.signal), cmd.Wait()
		rest, _ := io.ReadAll(said)
		expect(t, "what the operator says afterwards", string(rest), "")
		left := func() string {
			found, _ := s.run(0, "find "+temp+" -type f -o -name 'settle-*' -o -name 'campaign-*' || true")
			return found
		}
		for start := time.Now(); c.signal == syscall.SIGKILL && left() != "" && time.Since(start) < 30*time.Second; {
			time.Sleep(10 * time.Millisecond)
		}
		expect(t, "what is left by "+c.command+" after "+c.signal.String(), left(), "")
	}
}

func TestOnlySettlesOwnFilesAreReplaced(t *testing.T) {
	s := newShell(t)
	_, stderr := s.run(2, "settle replay --html jenkins.yaml rbg.yaml")
	expectIn(t, stderr, "jenkins.yaml exists")
	expect(t, "the scenario", read(t, s.dir, "jenkins.yaml"), read(t, "testdata/jenkins.yaml"))
	s.run(0, "settle replay --html page.html rbg.yaml && settle replay --html page.html jenkins.yaml")
	expectIn(t, read(t, s.dir, "page.html"), "jenkins.yaml")
	s.run(0, "echo before > log && settle replay --html /dev/stdout rbg.yaml >> log")
	expect(t, "the log keeps its start", strings.HasPrefix(read(t, s.dir, "log"), "before\n<!doctype"), true)
}
