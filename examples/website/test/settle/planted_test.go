package settle_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/settle/settle/properties"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	webv1 "example.com/website/api/v1"
	"example.com/website/internal/controller"
)

// expectFailure catches the report that would fail a test.
type expectFailure struct {
	*testing.T
	report chan string
}

func (e expectFailure) Fatalf(format string, args ...any) {
	e.report <- fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestThePlantedLoopIsFound(t *testing.T) {
	if err := webv1.AddToScheme(scheme.Scheme); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = os.RemoveAll("testdata/settle/" + t.Name())
		_, _ = os.Remove("testdata/settle"), os.Remove("testdata") // only if empty
	})
	caught := expectFailure{t, make(chan string)}
	go func() {
		defer close(caught.report)
		properties.Check(caught, properties.Suite{
			Server: embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{"../../config/crd/bases"}}),
			Operator: sim.Operator{Setup: func(mgr ctrl.Manager) error {
				return (&controller.WebsiteReconciler{Client: mgr.GetClient(), RestartOnProbeChange: true}).SetupWithManager(mgr)
			}},
			Samples: []string{"../../config/samples"},
		})
	}()
	report := <-caught.report
	t.Log(report)
	for _, want := range []string{"FAIL converges", "readinessProbe", "the API server's defaulting"} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
}
