package external

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/sim/server/embedded"
)

func visit(t *testing.T, s *subject.Subject, f *Flags, wantHealthy bool) string {
	t.Helper()
	var out strings.Builder
	if healthy, err := Doctor(t.Context(), s, f, nil, nil, nil, &out); err != nil || healthy != wantHealthy {
		t.Fatalf("healthy: %v, error: %v\n%s", healthy, err, &out)
	}
	return out.String()
}

func TestDoctorNamesEachObstacle(t *testing.T) {
	f := widgetFlags("asks")
	wantText(t, visit(t, widgetSubject(t, f, quickly), f, false), `- command: "widgetctl role"`, "  logs:", `path: "/health"`)
	wantText(t, visit(t, widgetSubject(t, f, quickly+`env: {WIDGET_IMAGE: ""}`), f, false), "WIDGET_IMAGE: VALUE")

	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = taken.Close() }()
	wantText(t, visit(t, widgetSubject(t, f, fmt.Sprint("hostNetwork: true\nwebhookPort: ", taken.Addr().(*net.TCPAddr).Port)), f, false), "Something else listens on "+taken.Addr().String())
}

func TestDoctorPassesAHealthyBinary(t *testing.T) {
	defer func(edits int) { trialEdits = edits }(trialEdits)
	trialEdits = 1
	wantText(t, visit(t, reference(t, "rbg", "", "single.yaml"), nil, true), "created, restarted and deleted twice", "0 inconclusive")
}

func TestDoctorWritesNothingForAReferenceOperator(t *testing.T) {
	t.Chdir(t.TempDir())
	operator := must(catalogue.Named("jenkins"))
	s := must(operator.Load(must(operator.Suite(embedded.New))))
	s.Starts = s.Starts[:1]
	wantText(t, visit(t, s, &Flags{}, true), "The operator can be tested.")
	if files := must(os.ReadDir(".")); len(files) > 0 {
		t.Errorf("it wrote %v", files)
	}
}

func TestDoctorNamesACRDThatTheOperatorDoesWithout(t *testing.T) {
	defer func(edits int) { trialEdits = edits }(trialEdits)
	trialEdits = 1
	operator := must(catalogue.Named("jenkins"))
	s := must(operator.Load(must(operator.Suite(embedded.New))))
	s.Starts = s.Starts[:1]
	setup := s.Operator.Setup
	s.Operator.Setup = func(mgr manager.Manager) error {
		for _, name := range []string{s.CRDs[0].Name, "routes.example.com"} {
			crd := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "apiextensions.k8s.io/v1", "kind": crdKind}}
			if err := mgr.GetAPIReader().Get(context.Background(), client.ObjectKey{Name: name}, crd); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
		return setup(mgr)
	}
	out := visit(t, s, &Flags{}, true)
	if wantText(t, out, "it looks for the CRD routes.example.com"); strings.Count(out, "it looks for the CRD") != 1 {
		t.Errorf("it should name one CRD, once:\n%s", out)
	}
}

func TestSavedSettingsReadBackAndAreNeverReplaced(t *testing.T) {
	install, sample := must(filepath.Abs("testdata/install.yaml")), must(filepath.Abs("testdata/widget.yaml"))
	t.Chdir(t.TempDir())
	const command = `./manager --port=$SETTLE_PORT_1 "a: b"`
	for _, f := range []*Flags{{Exec: command}, {Exec: "other"}} {
		d := &doctor{Subject: &subject.Subject{}, out: io.Discard, settings: must(f.settings(nil, []string{install}, []string{sample}))}
		if err := d.saveSettings(f, nil); err != nil {
			t.Fatal(err)
		}
	}
	s := must((&Flags{Settings: defaultFile}).Load(embedded.New, nil, nil, nil))
	if diff := cmp.Diff([]string{"/bin/sh", "-c", command}, s.Operator.Command.Args); diff != "" || len(s.Starts) != 1 {
		t.Errorf("%d samples, and the command differs by:\n%s", len(s.Starts), diff)
	}
}

func TestAdvice(t *testing.T) {
	for obstacle, want := range map[string]string{
		`the operator exited (exit status 1): no matches for kind "Route" in version "route.example/v1"`:     "The CRD of Route route.example/v1 is missing",
		`the operator exited: customresourcedefinitions.apiextensions.k8s.io "parts.example.com" not found`:  "The CRD of parts.example.com is missing",
		"the operator exited (exit status 1): KeyError: 'WATCH_NAMESPACE'":                                   "WATCH_NAMESPACE: VALUE",
		"the operator exited (exit status 1): unable to find leader election namespace: not running in-pods": "--leader-elect=false",
		unanswered + "CONNECT vault.example:8200":                                                            `host: "vault.example:8200"`,
		"the operator goes on by a timer, and needs a quiet period of 6s":                                    "wait: {quiet: 6s}",
	} {
		wantText(t, strings.Join(advice(obstacle), "\n"), want)
	}
}
