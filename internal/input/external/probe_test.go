//go:build unix

package external

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/trace"
)

func probe(t *testing.T, habit, settings string) *subject.Subject {
	t.Helper()
	return widgetSubject(t, &Flags{Main: "testdata/probe " + habit}, settings)
}

// copyOf returns a folder that this process has not built yet.
func copyOf(t *testing.T, folder string) string {
	t.Helper()
	t.Setenv("GOCACHE", strings.TrimSpace(goCommand(t, ".", "env", "GOCACHE")))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(folder)))
	return dir
}

// said returns what the probe wrote down.
func said(t *testing.T, run *play.Recording) string {
	t.Helper()
	for _, c := range sim.All[*corev1.ConfigMap](run.Last().State) {
		if c.Name == "facts" {
			return c.Data["said"]
		}
	}
	t.Fatalf("the probe wrote nothing: %v, %v", run.Last().Unrest, run.Rejected)
	return ""
}

func checkDraws(t *testing.T, s *subject.Subject) {
	t.Helper()
	draws := func(seed uint64) []string {
		scenario := sizes("small")
		scenario.Seed = seed
		return strings.Split(said(t, must(play.Play(s, scenario, play.Options{}))), "\n")
	}
	first, again, other := draws(1), draws(1), draws(2)
	for i, source := range []string{"math/rand and a mutex", "select", "map order", "crypto/rand", "the clock"} {
		if first[i] != again[i] || first[i] == other[i] {
			t.Errorf("%s: one seed gives %s and %s, and another %s", source, first[i], again[i], other[i])
		}
	}
}

func TestTheSeedDecidesAllThatAMainDraws(t *testing.T) { checkDraws(t, probe(t, "draws", "")) }

// The go command keeps a toolchain that it downloads in its module cache, where it overlays no file.
func TestADownloadedToolchainBuildsAMain(t *testing.T) {
	toolchain := os.Getenv("SETTLE_TEST_TOOLCHAIN")
	if toolchain == "" {
		t.Skip("set SETTLE_TEST_TOOLCHAIN to another release of Go, such as go1.27.3")
	}
	dir := copyOf(t, "testdata/probe")
	t.Setenv("GOTOOLCHAIN", toolchain)
	s := widgetSubject(t, &Flags{Main: dir + " draws"}, "")
	wantText(t, goCommand(t, ".", "version", must(s.Operator.Prepare())), toolchain)
	checkDraws(t, s)
}

func TestAMainThatCannotBeBuiltIsExplained(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(t *testing.T, dir string)
		want  string
	}{
		"compile error": {func(_ *testing.T, dir string) {
			must(0, os.WriteFile(filepath.Join(dir, "bad.go"), []byte("package main\n\nvar n int = \"one\"\n"), 0o600))
		}, "bad.go:3:13: cannot use"},
		"library": {func(_ *testing.T, dir string) {
			must(0, os.WriteFile(filepath.Join(dir, "main.go"), []byte("package probe\n"), 0o600))
		}, "it is no main package"},
		"no module": {func(_ *testing.T, dir string) { must(0, os.Remove(filepath.Join(dir, "go.mod"))) }, "there is no go.mod"},
		"old toolchain": {func(t *testing.T, dir string) {
			must(0, os.WriteFile(filepath.Join(dir, "go"), []byte("#!/bin/sh\necho '{\"GOVERSION\": \"go1.22.4\"}'\n"), 0o700))
			t.Setenv("PATH", dir)
		}, "is built with go1.22.4, and settle can run in lockstep only what go1.26 or go1.27 builds: set GOTOOLCHAIN="},
	} {
		t.Run(name, func(t *testing.T) {
			dir := copyOf(t, "testdata/probe")
			c.spoil(t, dir)
			_, err := (&Flags{Main: dir}).Load(embedded.New, nil, []string{"testdata/install.yaml"}, nil)
			wantText(t, fmt.Sprint(err), c.want)
		})
	}
}

func TestAMainThatStopsIsExplained(t *testing.T) {
	for habit, want := range map[string]struct {
		sim.Cause
		words string
	}{
		"spins":  {sim.Stuck, "a goroutine spins at main.go:"},
		"blocks": {sim.Busy, "a goroutine waits in a system call at main.go:"},
		"panics": {sim.Panicked, "the operator panicked: out of widgets"},
		"quits":  {sim.Exited, "giving up on widgets"},
	} {
		run := must(play.Play(probe(t, habit, "wait: {start: 4s}"), sizes("small"), play.Options{}))
		unrest := run.Last().Unrest
		if unrest == nil || unrest.Cause != want.Cause {
			t.Errorf("%s: got %+v, want %s", habit, unrest, want.Cause)
			continue
		}
		summary, _, _ := strings.Cut(unrest.Detail, "\n")
		wantText(t, summary, want.words)
		if i := slices.IndexFunc(run.Trace, func(e *trace.Entry) bool { return e.Kind == trace.Panic || e.Kind == trace.Exit }); i >= 0 {
			wantText(t, run.Trace[i].Site()[:len("main.go:")], "main.go:")
		}
	}
}

func TestNothingLeavesAMain(t *testing.T) {
	peer := must(net.Listen("tcp", "127.0.0.1:0")).(*net.TCPListener)
	defer func() { _ = peer.Close() }()
	t.Setenv("CLOUD_TOKEN", "decoy")
	try := func(habit string) (answer, unanswered string) {
		run := must(play.Play(probe(t, habit, "env: {PEER: '"+peer.Addr().String()+"'}"), sizes("small"), play.Options{}))
		if i := slices.IndexFunc(run.Trace, func(e *trace.Entry) bool { return e.Kind == trace.Unanswered }); i >= 0 {
			unanswered = run.Trace[i].Message
		}
		return said(t, run), unanswered
	}
	answer, unanswered := try("dials")
	wantText(t, answer, "does not model")
	wantText(t, unanswered, "tcp://"+peer.Addr().String())
	must(0, peer.SetDeadline(time.Now().Add(time.Millisecond)))
	if _, err := peer.Accept(); err == nil {
		t.Error("the dial reached a real listener")
	}
	// The port is taken on the machine, and free in the simulation.
	answer, _ = try("listens")
	wantText(t, answer, "<nil>, ", "socket: operation not permitted")
	answer, unanswered = try("runs")
	wantText(t, answer+unanswered, "not permitted", "the program /bin/true")
	if answer, _ = try("pries"); strings.Contains(answer, "decoy") || !strings.Contains(answer, "HOME=/home/operator") {
		t.Errorf("its environment is:\n%s", answer)
	}
}

func TestAMainConvertsBetweenVersions(t *testing.T) {
	install := write(t, "install.yaml", strings.Replace(string(must(os.ReadFile("testdata/install.yaml"))), "  versions:\n", secondVersion, 1))
	s, scenario := load(t, &Flags{Main: "testdata/probe echoes"}, "", nil, []string{install}, nil), sizes("small")
	scenario.Steps[0].Apply.SetAPIVersion("example.com/v2")
	scenario.Steps[0].Apply.Object["spec"] = map[string]any{"bulk": "large"}
	wantText(t, said(t, must(play.Play(s, scenario, play.Options{Exact: true}))), `"spec":{"size":"large"}`)
}

func TestACaseWaitsForWebhooksThatStartLate(t *testing.T) {
	run := must(play.Play(probe(t, "echoes", "env: {SLOW_WEBHOOKS: yes}"), sizes("small"), play.Options{}))
	wantText(t, said(t, run), `"size":"small"`)
}
