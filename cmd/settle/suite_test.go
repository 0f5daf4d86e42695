//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/properties"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/server/fake"
)

// TestUsersSuite is a user's own test, which the tests below run in a process of its own.
func TestUsersSuite(t *testing.T) {
	var suite properties.Suite
	switch habit := os.Getenv("SETTLE_TEST_OPERATOR"); habit {
	case "":
		t.Skip("other tests run this one")
	case "jenkins":
		jenkins, _ := catalogue.Named("jenkins")
		suite, _ = jenkins.Suite(embedded.New, "priority-class")
	default:
		suite = properties.Suite{
			Server:   fake.New(&envtest.Environment{CRDDirectoryPaths: []string{"widgets.yaml"}}),
			Operator: sim.Operator{Setup: func(mgr manager.Manager) error { return setUpWidgets(mgr, habit) }},
			Samples:  []string{"widget.yaml"}, Profiles: []cluster.Profile{}, NoFaults: true,
		}
		if habit == "hangs" {
			suite.Limits.Patience = 3 * time.Second
		}
	}
	suite.Isolate = os.Getenv("SETTLE_TEST_ISOLATE") != ""
	properties.Check(t, suite)
}

var (
	indexOnce sync.Once
	// never is made outside any run, so waiting on it takes real time.
	never = make(chan struct{})
)

func setUpWidgets(mgr manager.Manager, habit string) error {
	widget := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Widget"}}
	if first := false; habit == "indexes-once" {
		if indexOnce.Do(func() { first = true }); !first {
			return errors.New("the index exists already")
		}
	}
	return builder.ControllerManagedBy(mgr).For(widget).Complete(reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		w := widget.DeepCopy()
		err := mgr.GetClient().Get(ctx, request.NamespacedName, w)
		if colour, _, _ := unstructured.NestedString(w.Object, "spec", "colour"); colour == "blue" && habit == "hangs" {
			<-never
		} else if colour == "blue" && habit == "exits" {
			println("no blue paint")
			os.Exit(7)
		}
		if err != nil || w.GetDeletionTimestamp() != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		paint := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: request.Name, Namespace: request.Namespace}}
		_, err = controllerutil.CreateOrUpdate(ctx, mgr.GetClient(), paint, func() error {
			paint.Data = map[string]string{"spec": fmt.Sprint(w.Object["spec"])}
			return controllerutil.SetControllerReference(w, paint, mgr.GetScheme())
		})
		return reconcile.Result{}, err
	}))
}

func goTest(operator string) string {
	return asCommand + "= SETTLE_TEST_OPERATOR=" + operator + " settle -test.run TestUsersSuite -test.v"
}

func TestCampaignFromGoTest(t *testing.T) {
	for habit, want := range map[string][]string{
		"exits": {"FAIL no-panic: the process ended (exit status 7)", "no blue paint"},
		"hangs": {"FAIL converges: nothing moved for 3s"},
	} {
		s := newShell(t)
		stdout, _ := s.run(1, "SETTLE_OUT=out SETTLE_CASES=9 "+goTest(habit)+" -settle.workers 1 -settle.cases 4")
		expectIn(t, stdout, append(want, "fail: 4 cases")...)
		f := only(t, s.json(1, "settle report out"))
		flags, isGoTest := strings.CutPrefix(f.Reproduce, "go test github.com/settle/settle/cmd/settle")
		expect(t, f.Reproduce, isGoTest, true)
		if habit == "exits" {
			s.run(7, goTest(habit)+flags)
		}
	}
}

func TestIsolateGivesEachRunAProcess(t *testing.T) {
	s := newShell(t)
	stdout, _ := s.run(1, goTest("indexes-once")+" -settle.cases 1")
	expectIn(t, stdout, "the index exists already")
	stdout, _ = s.run(0, "SETTLE_TEST_ISOLATE=1 "+goTest("indexes-once")+" -settle.cases 1")
	expectIn(t, stdout, "pass: 3 cases (3 judged")

	s.write("blue.yaml", strings.Replace(read(t, "testdata/widget.yaml"), "red", "blue", 1))
	stdout, _ = s.run(1, "SETTLE_TEST_ISOLATE=1 "+goTest("exits")+" -settle.replay blue.yaml")
	expectIn(t, stdout, "FAIL no-panic: the process ended (exit status 7)")
}

func TestIsolateChangesNoWordOfAFinding(t *testing.T) {
	s := newShell(t)
	s.run(0, "settle import --profile default-priority-class jenkins.yaml > case.yaml")
	finding := func(isolate string) string {
		stdout, _ := s.run(1, "SETTLE_TEST_ISOLATE="+isolate+" "+goTest("jenkins")+" -settle.replay case.yaml")
		return regexp.MustCompile(`(?s)FAIL converges.*fail: `).FindString(stdout)
	}
	plain := finding("")
	expectIn(t, plain, "priorityClassName", ".go:")
	expect(t, "the finding", finding("1"), plain)
}

func TestTheServerAcceptsTheJob(t *testing.T) {
	s := newShell(t)
	restricted, _ := cluster.Named("pod-security-restricted")
	run := sim.Test(t, sim.Config{Server: embedded.New(nil), Cluster: cluster.New(restricted), Operator: sim.Operator{Setup: func(manager.Manager) error { return nil }}})
	objects, err := scenarios.Manifests("campaign.yaml", []byte(read(t, filepath.Join("..", "..", "deploy", "campaign.yaml"))))
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range objects {
		o.SetNamespace("default")
		if err := run.Client().Create(t.Context(), o, client.FieldValidation("Strict")); err != nil {
			t.Fatal(err)
		}
	}
	if err := run.Advance(10 * time.Second); err != nil {
		t.Fatal(err)
	}
	pods := sim.All[*corev1.Pod](run.State())
	if len(pods) != 4 {
		t.Fatalf("the Job has %d Pods, want one for each of 4 shards", len(pods))
	}
	// A missing list of known findings is refused only after every flag has been checked.
	line := strings.ReplaceAll(strings.Join(pods[0].Spec.Containers[0].Args, " "), "$(JOB_COMPLETION_INDEX)", "3")
	_, stderr := s.run(2, "settle "+line+" --out out --known missing.txt")
	expectIn(t, stderr, "missing.txt")
}
