package selftest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/settle/settle/internal/cases/shrink"
	"github.com/settle/settle/properties"
)

// recorder is a test that can fail without failing this one.
type recorder struct {
	*testing.T
	failure string
}

func (r *recorder) Name() string { return "TestWidgets" }

func (r *recorder) Fatalf(format string, args ...any) {
	r.failure = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func failureOf(t *testing.T, s properties.Suite) string {
	r, done := &recorder{T: t}, make(chan struct{})
	go func() {
		defer close(done)
		properties.Check(r, s)
	}()
	<-done
	return r.failure
}

func TestCheckShrinksSavesAndReplaysFirst(t *testing.T) {
	faulty, mended := widgetSuite(operatorOf(createOnce, &appsv1.Deployment{})), widgetSuite(operatorOf(applyDeployment, &appsv1.Deployment{}))
	must(faulty.Server.CRDs()) // read before the folder changes
	faulty.FS, mended.FS = os.DirFS(must(os.Getwd())), os.DirFS(must(os.Getwd()))
	faulty.NoFaults, mended.NoFaults, mended.Cases = true, true, 2
	t.Chdir(t.TempDir())

	found := failureOf(t, faulty)
	saved := must(filepath.Glob("testdata/settle/TestWidgets/*"))
	if len(saved) != 1 {
		t.Fatalf("saved %v after:\n%s", saved, found)
	}
	says(t, found, "go test -run '^TestWidgets$' github.com/settle/settle/internal/selftest -settle.cases=0", saved[0], "1. create Widget", "2. edit Widget")
	equal(t, "steps in the saved case", strings.Count(string(must(os.ReadFile(saved[0]))), "- apply:"), 2)
	equal(t, "the saved case keeps a bad image that it does not need", strings.Contains(string(must(os.ReadFile(saved[0]))), shrink.MissingImage), false)

	says(t, failureOf(t, faulty), saved[0]+": it fails", "fail: 1 case")
	equal(t, "failure once mended", failureOf(t, mended), "")
}

func TestASavedCaseThatAFixLeavesInconclusivePassesOnlyBesideASearch(t *testing.T) {
	s := widgetSuite(operatorOf(applyDeployment, &appsv1.Deployment{}))
	must(s.Server.CRDs()) // read before the folder changes
	s.FS, s.NoFaults, s.Cases = os.DirFS(must(os.Getwd())), true, 2
	t.Chdir(t.TempDir())
	const folder = "testdata/settle/TestWidgets"
	succeed(t, os.MkdirAll(folder, 0o755))
	save := func(header string) {
		steps := fmt.Sprintf("steps:\n  - apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: demo}, spec: {image: %q, replicas: 1}}\n", shrink.MissingImage)
		succeed(t, os.WriteFile(folder+"/rollout-00000000.yaml", []byte("settle: 1\n"+header+steps), 0o644))
	}

	save("fails: {property: rollout}\n")
	says(t, failureOf(t, s), "it is inconclusive")
	save("")
	equal(t, "failure beside a search", failureOf(t, s), "")

	cases := flag.Lookup("settle.cases").Value
	defer func(was string) { succeed(t, cases.Set(was)) }(cases.String())
	succeed(t, cases.Set("0"))
	says(t, failureOf(t, s), "it is inconclusive")
}
