package selftest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
)

const (
	editImage    = `patch: {kind: Widget, name: demo, set: {spec.image: "app:2"}}`
	editGreeting = `patch: {kind: Widget, name: demo, set: {spec.greeting: hi}}`
	scaleUp      = `patch: {kind: Widget, name: demo, set: {spec.replicas: 2}}`
)

func createOnce(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	d := deploymentOf(w)
	check(ctrl.SetControllerReference(w, d, scheme))
	return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, d))
}

func hashWholeSpec(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	d := deploymentOf(w)
	d.Spec.Template.Annotations = map[string]string{"spec": digest(w.Spec)}
	return ctrl.Result{}, applyOwned(ctx, c, w, d)
}

func TestSettingsAndAdvisories(t *testing.T) {
	always := func(*unstructured.Unstructured) bool { return true }
	atMostOnePod := func(s sim.State) error {
		if n := len(sim.All[*corev1.Pod](s)); n > 1 {
			return fmt.Errorf("%d Pods", n)
		}
		return nil
	}
	const passes = "pass: 1 case"
	for _, test := range []struct {
		name   string
		body   pass
		change func(*suite.Suite)
		step   string
		want   []string
	}{
		{"an edit that never arrives", createOnce, nil, editImage, []string{"FAIL rollout", "template of Deployment demo no"}},
		{"off", createOnce, func(s *suite.Suite) { s.Off = []suite.Property{suite.Rollout, suite.Fresh} }, editImage, []string{passes}},
		{"excused", createOnce, func(s *suite.Suite) {
			s.Excuse = map[suite.Property][]string{suite.Rollout: {"spec.containers[*].image"}, suite.Fresh: {"Deployment:spec.template"}}
		}, editImage, []string{passes}},
		{"another path excused", createOnce, func(s *suite.Suite) {
			s.Excuse = map[suite.Property][]string{suite.Rollout: {"spec.containers[*].env"}}
		}, editImage, []string{"FAIL rollout"}},
		{"held", createOnce, func(s *suite.Suite) { s.Held = always }, editImage, []string{"inconclusive: 1 case", "held 1"}},
		{"refused", createOnce, func(s *suite.Suite) { s.Refused = always }, editImage, []string{"inconclusive: 1 case", "1 refused"}},
		{"create-only", createOnce, func(s *suite.Suite) { s.CreateOnly = []string{"spec.image"} }, editImage, []string{"inconclusive: 1 case", "held 1"}},
		{"an effective spec of the user's", createOnce, func(s *suite.Suite) {
			s.Off, s.Effective = []suite.Property{suite.Fresh}, func(p *corev1.Pod) { p.Spec.Containers[0].Image = "" }
		}, editImage, []string{passes}},
		{"scaling that never arrives", createOnce, nil, scaleUp, []string{"FAIL fresh", "is missing"}},
		{"a moved digest is a question", hashWholeSpec, nil, editGreeting, []string{passes, "accept: [restart-trigger]", "metadata.annotations.spec"}},
		{"a moved digest, strictly", hashWholeSpec, func(s *suite.Suite) { s.Strict = true }, editGreeting, []string{"FAIL rollout", "though its effective spec did not change"}},
		{"a digest that scaling moves", hashWholeSpec, nil, scaleUp, []string{"FAIL rollout", "metadata.annotations.spec"}},
		{"a sticky pull policy", applyDeployment, nil, `patch: {kind: Widget, name: demo, set: {spec.image: "app:latest"}}`, []string{passes, "1 had to roll"}},
		{"an ignored field", applyDeployment, nil, editGreeting, []string{passes, "note (ignored-field): editing spec.greeting"}},
		{"writes at rest", applyDeployment, nil, "settle: true", []string{passes, "note (quiet)", "patch deployments"}},
		{"a missing watch", applyDeployment, nil, "delete: {kind: Deployment, name: demo}", []string{"FAIL heals", "Watch the kind Deployment"}},
		{"exempt", applyDeployment, func(s *suite.Suite) { s.Exempt = map[suite.Property]suite.Predicate{suite.Heals: always} }, "delete: {kind: Deployment, name: demo}", []string{passes}},
		{"an expectation", applyDeployment, nil, "expect: {kind: Deployment, name: demo, values: {spec.replicas: 1}}", []string{passes}},
		{"an unmet expectation", applyDeployment, nil, "expect: {kind: Deployment, name: demo, values: {spec.replicas: 2}}", []string{"FAIL expect", "spec.replicas = 1, not 2"}},
		{"an invariant at each change", applyDeployment, func(s *suite.Suite) { s.Invariants = []suite.Invariant{{Name: "one-pod", Check: atMostOnePod}} }, editImage, []string{"FAIL one-pod: 2 Pods"}},
		{"an invariant at rest", applyDeployment, func(s *suite.Suite) {
			s.Invariants = []suite.Invariant{{Name: "one-pod", Check: atMostOnePod, Settled: true}}
		}, editImage, []string{passes}},
		{"a broken invariant at rest", applyDeployment, func(s *suite.Suite) {
			s.Invariants = []suite.Invariant{{Name: "one-pod", Check: atMostOnePod, Settled: true}}
		}, scaleUp, []string{"FAIL one-pod: 2 Pods"}},
		{"a child without an owner", func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, deploymentOf(w)))
		}, nil, "delete: {kind: Widget, name: demo}", []string{"FAIL cleans-up", "Deployment demo is left over"}},
		{"an error of the operator's own is a refusal", func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			if w.Spec.Image != "app:1" {
				return ctrl.Result{}, errors.New("unknown version")
			}
			return applyDeployment(ctx, c, w)
		}, nil, editImage, []string{"inconclusive: 1 case", "1 refused", "unknown version"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := widgetSuite(operatorOf(test.body))
			if test.change != nil {
				test.change(&s)
			}
			_, text := outcomeOf(t, s, test.step)
			says(t, text, test.want...)
		})
	}
}

func TestAnAccountThatKubernetesRestoresIsAdvisory(t *testing.T) {
	greetingAsAccount := func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		d := deploymentOf(w)
		d.Spec.Template.Spec.ServiceAccountName = w.Spec.Greeting
		return ctrl.Result{}, applyOwned(ctx, c, w, d)
	}
	account := func(name string) string {
		return "apply: {apiVersion: v1, kind: ServiceAccount, metadata: {name: " + name + "}}"
	}
	runAs := func(name string) string {
		return "patch: {kind: Widget, name: demo, set: {spec.greeting: " + name + "}}"
	}
	_, text := outcomeOf(t, widgetSuite(operatorOf(greetingAsAccount)), account("old"), runAs("old"), runAs("null"))
	says(t, text, "pass: 1 case", "note (fresh): a template keeps a serviceAccountName")

	neverChanges := func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		var live appsv1.Deployment
		if c.Get(ctx, client.ObjectKeyFromObject(w), &live) == nil && live.Spec.Template.Spec.ServiceAccountName != "" {
			return ctrl.Result{}, nil
		}
		return greetingAsAccount(ctx, c, w)
	}
	_, text = outcomeOf(t, widgetSuite(operatorOf(neverChanges)), account("old"), account("new"), runAs("old"), runAs("new"))
	says(t, text, "FAIL rollout", `is still "old"`)
}

func TestASecondRestartForTheConfiguration(t *testing.T) {
	// It restarts the Pods for a new image once more when they have rolled.
	restartsAfterRolling := func(withConfig bool) sim.Operator {
		return operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			set, live := statefulSetOf(w), &appsv1.StatefulSet{}
			set.Spec.Template.Annotations = map[string]string{"restarted-for": w.Spec.Image}
			if c.Get(ctx, client.ObjectKeyFromObject(w), live) == nil && (live.Spec.Template.Spec.Containers[0].Image != w.Spec.Image ||
				live.Status.ObservedGeneration < live.Generation || live.Status.CurrentRevision != live.Status.UpdateRevision) {
				set.Spec.Template.Annotations = live.Spec.Template.Annotations
			}
			err := applyOwned(ctx, c, w, set)
			if withConfig && err == nil {
				err = applyOwned(ctx, c, w, &corev1.ConfigMap{ObjectMeta: childOf(w), Data: map[string]string{"image": w.Spec.Image}})
			}
			return ctrl.Result{}, err
		}, &appsv1.StatefulSet{})
	}
	_, text := outcomeOf(t, widgetSuite(restartsAfterRolling(true)), editImage)
	says(t, text, "pass: 1 case", "accept: [second-restart]")
	_, text = outcomeOf(t, widgetSuite(restartsAfterRolling(false)), editImage)
	says(t, text, "FAIL rollout: one edit replaced Pod demo-0 2 times")
}

func TestAnOrderedSetThatKubernetesStallsIsAQuestion(t *testing.T) {
	_, text := outcomeOf(t, widgetSuite(operatorOf(recreateSet, &appsv1.StatefulSet{})),
		`patch: {kind: Widget, name: demo, set: {spec.policy: OrderedReady}}`,
		`patch: {kind: Widget, name: demo, set: {spec.image: "app:does-not-exist"}}`, editImage)
	says(t, text, "pass: 1 case", "as Kubernetes does")
}

func TestAHoldDoesNotExcuseAStatusThatBlocksCreation(t *testing.T) {
	s := widgetSuite(operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		if w.Status.Phase == "Failed" {
			return ctrl.Result{}, nil
		}
		return applyDeployment(ctx, c, w)
	}))
	s.Held = func(*unstructured.Unstructured) bool { return true }
	dump := must(scenarios.Parse("dump", []byte(strings.Replace(createDemo, "spec:", "status: {phase: Failed}, spec:", 1))))
	dump.Fails = &scenarios.Failure{Property: "fresh"}
	asStated(t, must(subject.Load(s)), dump)
}

func TestMistakesInASuiteAreNamed(t *testing.T) {
	for want, change := range map[string]func(*suite.Suite){
		`unknown property "converge"`: func(s *suite.Suite) { s.Off = []suite.Property{"converge"} },
		`path "spec..image"`:          func(s *suite.Suite) { s.CreateOnly = []string{"spec..image"} },
		"testdata/none.yaml":          func(s *suite.Suite) { s.Samples = []string{"testdata/none.yaml"} },
		"no Server":                   func(s *suite.Suite) { s.Server = nil },
	} {
		s := widgetSuite(idleOperator)
		change(&s)
		_, err := subject.Load(s)
		says(t, fmt.Sprint(err), want)
	}
}
