package external

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/server/embedded"
)

// quickly suits operators that set no timer and limit no rate.
const quickly = "wait: {quiet: 30ms, confirm: 100ms}\n"

// binaries is the folder of the reference operators that have been built.
var binaries string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func load(t *testing.T, f *Flags, settings string, crds, installs, samples []string) *subject.Subject {
	t.Helper()
	f.Settings = write(t, "settle.yaml", "version: 1\n"+settings)
	s, err := f.Load(embedded.New, crds, installs, samples)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// referenceBinary builds a reference operator's main.
func referenceBinary(t testing.TB, name string) string {
	t.Helper()
	if binaries == "" {
		binaries = must(os.MkdirTemp("", "operators-"))
	}
	binary, folder := filepath.Join(binaries, name), "../../../operator/"+name
	if _, err := os.Stat(binary); err != nil {
		if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, folder+"/cmd").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	return binary
}

// reference loads a reference operator's binary with the given flags.
func reference(t *testing.T, name, flags, sample string) *subject.Subject {
	t.Helper()
	binary, folder := referenceBinary(t, name), "../../../operator/"+name
	f := &Flags{Exec: report.Command(binary) + " " + flags, Previous: report.Command(binary) + " --previous " + flags}
	return load(t, f, quickly, []string{folder + "/config/crd"}, nil, []string{folder + "/config/samples/" + sample})
}

func widgetFlags(habit string) *Flags {
	// Naming the variable tells that the program heeds it.
	return &Flags{Exec: ": $SETTLE_WEBHOOK_PORT; " + report.Command(must(os.Executable()), "widget", habit)}
}

func widgetSubject(t *testing.T, f *Flags, settings string) *subject.Subject {
	t.Helper()
	return load(t, f, settings, nil, []string{"testdata/install.yaml"}, []string{"testdata/widget.yaml"})
}

// sizes applies one Widget in each size in turn.
func sizes(all ...string) scenarios.Scenario {
	scenario := scenarios.Scenario{Version: scenarios.Version}
	for _, size := range all {
		w := newWidget()
		w.SetName("one")
		w.Object["spec"] = map[string]any{"size": size}
		scenario.Steps = append(scenario.Steps, scenarios.Step{Apply: w})
	}
	return scenario
}

func sampleOf(s *subject.Subject) *unstructured.Unstructured {
	return s.Starts[0].Objects[0].DeepCopy()
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}
