package selftest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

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

	says(t, failureOf(t, faulty), saved[0]+": it fails", "fail: 1 case")
	equal(t, "failure once mended", failureOf(t, mended), "")
}
