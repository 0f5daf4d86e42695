//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/present/report"
)

// asCommand makes the test binary the command, so that Kubernetes is linked once.
const asCommand = "SETTLE_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// shell is a folder with a copy of testdata, in which "settle" is on the path.
type shell struct {
	testing.TB
	dir string
	env []string
}

func newShell(t testing.TB) shell {
	t.Helper()
	s, bin := shell{TB: t, dir: t.TempDir()}, t.TempDir()
	program, err := os.Executable()
	if err == nil {
		err = os.Symlink(program, filepath.Join(bin, "settle"))
	}
	if err == nil {
		err = os.CopyFS(s.dir, os.DirFS("testdata"))
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "SETTLE_") {
			s.env = append(s.env, variable)
		}
	}
	// Without envtest's binaries, findings are not tried there, wherever the tests run.
	s.env = append(s.env, asCommand+"=1", "PATH="+bin+":"+os.Getenv("PATH"), "HOME="+bin, "XDG_CACHE_HOME="+bin, "KUBEBUILDER_ASSETS="+bin)
	return s
}

func (s shell) command(line string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// run requires an exit status, and returns standard output and error.
func (s shell) run(status int, line string) (stdout, stderr string) {
	s.Helper()
	var out, errs bytes.Buffer
	cmd := s.command(line)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		s.Fatalf("%s\nended with %v, want the status %d\n%s%s", line, err, status, &out, &errs)
	}
	return out.String(), errs.String()
}

// json requires standard output to be one object with the keys that scripts rely on.
func (s shell) json(status int, line string) *report.Outcome {
	s.Helper()
	stdout, _ := s.run(status, line+" --json")
	var keys map[string]any
	outcome := &report.Outcome{}
	for _, into := range []any{&keys, outcome} {
		if err := json.Unmarshal([]byte(stdout), into); err != nil {
			s.Fatalf("%s: %v\n%s", line, err, stdout)
		}
	}
	s.hasKeys(keys, "verdict", "cases", "traceHash", "findings", "notes")
	for _, finding := range keys["findings"].([]any) {
		s.hasKeys(finding.(map[string]any), "property", "summary", "fields", "profiles", "reproduce")
	}
	expect(s.TB, "the verdict", keys["verdict"], any(map[int]string{0: "pass", 1: "fail", 3: "inconclusive"}[status]))
	return outcome
}

func (s shell) hasKeys(object map[string]any, keys ...string) {
	s.Helper()
	for _, key := range keys {
		if object[key] == nil {
			s.Fatalf("%s is missing or null in %v", key, object)
		}
	}
}

func (s shell) write(name, text string) {
	s.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644); err != nil {
		s.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func expect[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func expectIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func only(t *testing.T, outcome *report.Outcome) *report.Entry {
	t.Helper()
	if len(outcome.Findings) != 1 {
		t.Fatalf("want one finding:\n%s", outcome.Text())
	}
	return outcome.Findings[0]
}
