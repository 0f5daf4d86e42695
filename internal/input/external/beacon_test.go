//go:build unix

package external

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/replay"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/trace"
)

const (
	beaconProject = "../../../examples/beacon"
	// beaconArguments are those of its Deployment.
	beaconArguments = " --leader-elect --cert-dir=/certs --registry-file=/etc/beacon/registry "
)

const beaconModel = `
application:
  http:
    - {path: /challenge, when: request.scheme != "https", status: 400}
    - {path: /challenge, bodyExpression: 'regex.extract(request.form.say, "repeat (.*)").value()'}
  exec:
    - command: beaconctl *
      stdoutExpression: request.command[1] + " " + self.spec.version + " of " + pod.metadata.labels.beacon
`

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func beacon(t *testing.T, flags, settings string) *subject.Subject {
	t.Helper()
	return load(t, &Flags{Main: beaconProject + "/cmd/manager" + beaconArguments + flags}, settings, nil, nil, nil)
}

func creation(s *subject.Subject) scenarios.Scenario { return s.Creation(s.Starts[0].Objects) }

func filesIn(dir string) map[string]string {
	files := map[string]string{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return err
	}))
	return files
}

func TestABareDoctorSetsAProjectUp(t *testing.T) {
	defer func(edits int) { trialEdits = edits }(trialEdits)
	trialEdits = 4
	dir := copyOf(t, beaconProject)
	must(0, os.CopyFS(filepath.Join(dir, "cmd/tool"), os.DirFS("testdata/plain")))
	t.Chdir(dir)
	want := filesIn(".")
	want[defaultFile] = "version: 1\nmain: ./cmd/manager\ninstall:\n- config/default\nsamples:\n- config/samples\n"

	first, second := &Flags{}, &Flags{}
	must(0, first.UseProject())
	wantText(t, visit(t, must(first.Load(embedded.New, nil, nil, nil)), first, true), "Wrote settle.yaml. Next: settle fuzz")
	if diff := cmp.Diff(want, filesIn(".")); diff != "" {
		t.Errorf("the project's files (-want +got):\n%s", diff)
	}
	must(0, second.UseProject())
	s := must(second.Load(embedded.New, nil, nil, nil))
	if diff := cmp.Diff(strings.Fields(beaconArguments), s.Operator.Main.Args); diff != "" || second.Settings != defaultFile {
		t.Errorf("the next command reads %q, and its arguments differ by:\n%s", second.Settings, diff)
	}
}

func TestAMainBuildsVendoredAndInAWorkspace(t *testing.T) {
	for name, command := range map[string][]string{"vendored": {"mod", "vendor"}, "workspace": {"work", "init", "."}} {
		t.Run(name, func(t *testing.T) {
			dir := copyOf(t, beaconProject)
			goCommand(t, dir, command...)
			s := load(t, &Flags{Main: dir + "/cmd/manager"}, "", nil, nil, nil)
			if run := must(play.Play(s, creation(s), play.Options{})); len(sim.All[*corev1.Pod](run.Last().State)) != 2 {
				t.Errorf("it made no two Pods: %v", run.Last().Unrest)
			}
		})
	}
}

func TestASlowRestartLoopIsFoundWithItsLine(t *testing.T) {
	faulty := beacon(t, "--defect restart-loop", "")
	r := must(replay.Run(judge.New(faulty), creation(faulty)))
	if r.Finding == nil || r.Finding.Property != suite.Converges {
		t.Fatalf("got %s (%s), want a failure of converges", r.Verdict, r.Reason)
	}
	wantText(t, report.Finding(r.Finding), "renewed-at", "at reconciler.go:")
}

func TestMapOrderIsFoundInAMain(t *testing.T) {
	faulty := beacon(t, "--defect map-order", "")
	r := must(replay.Run(judge.New(faulty), creation(faulty)))
	if r.Finding == nil {
		t.Fatalf("got %s (%s), want a failure", r.Verdict, r.Reason)
	}
	wantText(t, report.Finding(r.Finding), "env")
}

func TestACorrectMainPassesASearch(t *testing.T) {
	summary := must(must(search.New(beacon(t, "", "noFaults: true"))).First(0, 8))
	if summary.Verdict != result.Pass || summary.Counts.MustRoll == 0 {
		t.Error(report.Text(summary))
	}
}

func TestAMainRepeatsUnderFaults(t *testing.T) {
	s := beacon(t, "--verify", beaconModel)
	twin, edited := sampleOf(s), sampleOf(s)
	twin.SetName("south")
	edited.Object["spec"].(map[string]any)["version"] = "2.0"
	steps := []scenarios.Step{{Apply: sampleOf(s)}, {Apply: twin}, {Restart: true}, {Fault: &fault.Fault{Kind: fault.Random, Count: 6}}, {Apply: edited}}
	hashes := map[string]uint64{}
	for seed := range uint64(4) {
		for range 2 {
			run := must(play.Play(s, scenarios.Scenario{Version: scenarios.Version, Seed: seed, Steps: steps}, play.Options{}))
			if hashes[run.Trace.Hash()] = seed; run.Last().Unrest != nil {
				t.Fatal(run.Last().Unrest)
			}
		}
	}
	if len(hashes) != 4 {
		t.Errorf("two runs of each of four seeds gave the hashes %v", hashes)
	}
}

func TestAMainLeadsAndItsWebhookRefuses(t *testing.T) {
	s := beacon(t, "", "")
	long := sampleOf(s)
	long.SetName(strings.Repeat("n", 50))
	scenario := creation(s)
	scenario.Steps = append(scenario.Steps, scenarios.Step{Restart: true}, scenarios.Step{Apply: long})
	run := must(play.Play(s, scenario, play.Options{}))
	wantText(t, fmt.Sprint(run.Rejected), "no more than 40 characters")
	leases := sim.All[*coordinationv1.Lease](run.Last().State)
	if len(leases) != 1 || leases[0].Namespace != "beacon-system" {
		t.Errorf("got the Leases %v, want one in its own namespace", leases)
	}
	wantText(t, sim.All[*corev1.Pod](run.Last().State)[0].Spec.Containers[0].Image, "registry.example.com/beacon:1.0")
}

func TestAnswersAreComputed(t *testing.T) {
	s := beacon(t, "--verify", beaconModel)
	last := must(play.Play(s, creation(s), play.Options{})).Last()
	services := sim.All[*corev1.Service](last.State)
	resource := sim.All[*unstructured.Unstructured](last.State)[0]
	want := map[string]any{"address": services[len(services)-1].Spec.ClusterIP, "version": "version 1.0 of north"}
	if diff := cmp.Diff(want, resource.Object["status"]); diff != "" {
		t.Errorf("unrest: %v\n%s", last.Unrest, diff)
	}

	s = beacon(t, "--verify", "application: {http: [{bodyExpression: request.form.missing}]}")
	r := must(judge.New(s).Judge(creation(s), judge.Options{}))
	wantText(t, string(r.Verdict)+" "+r.Reason, string(result.Inconclusive), "application.http[0].bodyExpression: no such key: missing")
}

func TestReconcilesOnPlainClientGoAreBounded(t *testing.T) {
	dir := copyOf(t, beaconProject)
	must(0, os.CopyFS(filepath.Join(dir, "cmd/plain"), os.DirFS("testdata/plain")))
	s := load(t, &Flags{Main: dir + "/cmd/plain"}, "", []string{dir + "/config/crd/bases"}, nil, nil)
	run := must(play.Play(s, creation(s), play.Options{}))
	wantText(t, fmt.Sprint(run.Last().Unrest), "default/north was reconciled more than 100 times")
	if !slices.ContainsFunc(run.Trace, func(e *trace.Entry) bool { return e.Kind == trace.Reconcile && e.Verb == "main.controller" }) {
		t.Error("no reconcile is named after its controller")
	}
}
