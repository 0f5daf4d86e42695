package selftest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/replay"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
)

const createDemo = `
settle: 1
steps:
  - apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: demo}, spec: {image: "app:1"}}
`

// outcomeOf replays createDemo and further steps, and returns the whole report.
func outcomeOf(t *testing.T, s suite.Suite, steps ...string) (result.Result, string) {
	t.Helper()
	scenario, err := scenarios.Parse("steps", []byte(strings.Join(append([]string{strings.TrimSpace(createDemo)}, steps...), "\n  - ")))
	succeed(t, err)
	loaded, err := subject.Load(s)
	succeed(t, err)
	r, err := replay.Run(judge.New(loaded), scenario)
	succeed(t, err)
	summary := result.NewSummary()
	summary.Add(r)
	return r, report.Text(summary)
}

func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestMisbehaviourEndsInAClearMessage(t *testing.T) {
	never := make(chan struct{}) // made in real time, so waiting on it stops the virtual clock
	defer close(never)
	for _, test := range []struct {
		name string
		body pass
		want []string
	}{
		{"a hot loop", func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			w.Status.Checked = new(metav1.Now())
			return ctrl.Result{}, c.Status().Update(ctx, w)
		}, []string{"FAIL converges", "rewrites status.checked of Widget demo for ever", "misbehaving_test.go"}},
		{"a loop that turns twice an hour", func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			d := deploymentOf(w)
			d.Spec.Template.Annotations = map[string]string{"slot": fmt.Sprint(time.Now().Unix() / 1800)}
			return ctrl.Result{RequeueAfter: 30 * time.Minute}, applyOwned(ctx, c, w, d)
		}, []string{"FAIL converges", "spec.template.metadata.annotations.slot"}},
		{"blocking for ever", func(context.Context, client.Client, *Widget) (ctrl.Result, error) {
			select {}
		}, []string{"FAIL converges", "default/demo has not returned after 35m0s", "misbehaving_test.go"}},
		{"blocking in real time", func(context.Context, client.Client, *Widget) (ctrl.Result, error) {
			<-never
			return ctrl.Result{}, nil
		}, []string{"FAIL converges", "nothing moved for 3s of real time", "misbehaving_test.go"}},
		{"a panic", func(_ context.Context, _ client.Client, w *Widget) (ctrl.Result, error) {
			return ctrl.Result{}, errors.New(w.Spec.Args[0])
		}, []string{"FAIL no-panic", "index out of range", "misbehaving_test.go"}},
		{"a child that is never valid", func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			d := deploymentOf(w)
			d.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "MODE"}, {Name: "MODE"}}
			return ctrl.Result{}, applyOwned(ctx, c, w, d)
		}, []string{"FAIL valid", "duplicate entries"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := widgetSuite(operatorOf(test.body))
			if test.name == "blocking in real time" {
				s.Limits.Patience = 3 * time.Second
			}
			_, text := outcomeOf(t, s)
			says(t, text, test.want...)
		})
	}
}

func TestAnInvalidCRDIsNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "broken.yaml")
	text := strings.Replace(string(must(os.ReadFile("testdata/widget-crd.yaml"))), "image: {type: string}", "image: {type: text}", 1)
	succeed(t, os.WriteFile(file, []byte(text), 0o644))
	_, err := sim.Start(sim.Config{Server: embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{file}}), Operator: idleOperator})
	says(t, fmt.Sprint(err), file, "properties[image].type")
}

func TestAFailingSetupIsNamed(t *testing.T) {
	_, err := sim.Start(sim.Config{Server: widgetServer(), Operator: sim.Operator{Setup: func(ctrl.Manager) error { return errors.New("no licence") }}})
	says(t, fmt.Sprint(err), "Setup failed", "no licence")
}

func TestACallThatNothingAnswersIsInconclusive(t *testing.T) {
	_, text := outcomeOf(t, widgetSuite(sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
		pods := kubernetes.NewForConfigOrDie(mgr.GetConfig()).CoreV1().Pods("default")
		return controllerOf(mgr).Complete(reconcilerOf(mgr, func(ctx context.Context, c client.Client, _ *Widget) (ctrl.Result, error) {
			check(client.IgnoreAlreadyExists(c.Create(ctx, barePod())))
			return ctrl.Result{}, pods.GetLogs("solo", &corev1.PodLogOptions{}).Do(ctx).Error()
		}))
	}}))
	says(t, text, "inconclusive: nothing answers", "pods/solo/log")
}

func TestSlowProgressIsInconclusiveUnlessTheBoundIsTheUsers(t *testing.T) {
	s := widgetSuite(operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		var made corev1.ConfigMapList
		check(c.List(ctx, &made))
		if len(made.Items) == 150 {
			return ctrl.Result{}, nil
		}
		return ctrl.Result{}, applyOwned(ctx, c, w, &corev1.ConfigMap{ObjectMeta: named(fmt.Sprint("part-", len(made.Items)))})
	}, &corev1.ConfigMap{}))
	_, text := outcomeOf(t, s)
	says(t, text, "inconclusive: ", "still making progress")
	s.Limits.MaxReconciles = 20
	_, text = outcomeOf(t, s)
	says(t, text, "FAIL converges", "more than 20 times")
}

func TestAnOrderThatHoldsOnlyInTheFirstRunIsAFindingAndNoLeak(t *testing.T) {
	runs := 0
	shuffling := sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
		runs++
		args := []string{"--a", "--b"}
		return controllerOf(mgr, &appsv1.Deployment{}).Complete(reconcilerOf(mgr, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			if w.Spec.Args = args; runs > 1 {
				args = []string{"--b", "--a"}
			}
			return applyDeployment(ctx, c, w)
		}))
	}}
	says(t, report.Text(searchFor(t, widgetSuite(shuffling), 0)), "FAIL deterministic")
}

func TestGuards(t *testing.T) {
	guard := func(operator sim.Operator, ready suite.Predicate) error {
		s := widgetSuite(operator)
		s.Ready = ready
		_, err := search.New(must(subject.Load(s)))
		return err
	}
	var once sync.Once
	indexed := sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
		once.Do(func() {
			check(mgr.GetFieldIndexer().IndexField(context.Background(), &appsv1.Deployment{}, "owner", func(o client.Object) []string { return []string{o.GetName()} }))
		})
		return controllerOf(mgr).Complete(reconcilerOf(mgr, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			if err := c.List(ctx, &appsv1.DeploymentList{}, client.MatchingFields{"owner": w.Name}); err != nil {
				return ctrl.Result{}, err
			}
			return applyDeployment(ctx, c, w)
		}))
	}}
	if err := guard(indexed, nil); !errors.Is(err, search.ErrLeak) {
		t.Errorf("an index under sync.Once: got %v, want leaked state", err)
	}
	indexed.Reset = func() { once = sync.Once{} }
	succeed(t, guard(indexed, nil))

	err := guard(operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		d := deploymentOf(w)
		d.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "key", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "licence"}}}}
		d.Spec.Template.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "key", MountPath: "/key"}}
		return ctrl.Result{}, applyOwned(ctx, c, w, d)
	}), nil)
	says(t, fmt.Sprint(err), search.ErrUnhealthy.Error(), "testdata/widget.yaml", `secret "licence" not found`)
	says(t, fmt.Sprint(guard(indexed, func(*unstructured.Unstructured) bool { return false })), "Widget demo is not ready")
}
