package selftest

import (
	"context"
	"fmt"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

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

// dropConflicts counts on the event of the write that got in first.
func dropConflicts(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	result, err := mergeDeployment(ctx, c, w)
	if apierrors.IsConflict(err) {
		return result, nil
	}
	return result, err
}

// runToCompletion publishes its result only once a bare Pod has succeeded.
func runToCompletion(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	want, live := &corev1.Pod{ObjectMeta: childOf(w), Spec: templateOf(w).Spec}, &corev1.Pod{}
	want.Spec.RestartPolicy, want.Annotations = corev1.RestartPolicyNever, map[string]string{"example.com/hash": digest(want.Spec)}
	check(ctrl.SetControllerReference(w, want, scheme))
	switch err := c.Get(ctx, client.ObjectKeyFromObject(w), live); {
	case apierrors.IsNotFound(err):
		return ctrl.Result{}, c.Create(ctx, want)
	case err != nil || live.DeletionTimestamp != nil:
		return ctrl.Result{}, err
	case live.Status.Phase == corev1.PodFailed || live.Annotations["example.com/hash"] != want.Annotations["example.com/hash"]:
		return ctrl.Result{}, client.IgnoreNotFound(c.Delete(ctx, live, client.Preconditions{UID: &live.UID}))
	case live.Status.Phase != corev1.PodSucceeded:
		return ctrl.Result{}, nil
	}
	return each(writeConfig, sayDone)(ctx, c, w)
}

func sayDone(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	return ctrl.Result{}, setPhase(ctx, c, w, "Done")
}

// fromDefaultedPhase is a state machine whose first state is the schema's default.
func fromDefaultedPhase(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	if w.Status.Phase != "Waiting" && w.Status.Phase != "Done" {
		panic("an unknown phase: " + w.Status.Phase)
	}
	return each(applyDeployment, sayDone)(ctx, c, w)
}

func TestOperatorsThatCountOnARealClusterPass(t *testing.T) {
	batch := widgetSuite(operatorOf(runToCompletion, &corev1.Pod{}, &corev1.ConfigMap{}))
	batch.Ready = func(o *unstructured.Unstructured) bool {
		phase, _, _ := unstructured.NestedString(o.Object, "status", "phase")
		return phase == "Done"
	}
	defaulted := widgetSuite(operatorOf(fromDefaultedPhase, &appsv1.Deployment{}))
	defaulted.Server = embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{"testdata/defaulted-widget-crd.yaml"}})
	for name, s := range map[string]suite.Suite{
		"drops conflicts":               widgetSuite(operatorOf(dropConflicts, &appsv1.Deployment{})),
		"runs a bare Pod to completion": batch,
		"has a defaulted status":        defaulted,
	} {
		t.Run(name, func(t *testing.T) {
			summary := searchFor(t, s, *styleCases)
			if t.Log(report.Totals(summary)); summary.Verdict != result.Pass {
				t.Error("\n" + report.Text(summary))
			}
		})
	}
}

// keepPod makes a bare Pod, and replaces one that has failed if it is told to.
func keepPod(replaces bool) pass {
	return func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		var live corev1.Pod
		if !replaces && c.Get(ctx, client.ObjectKeyFromObject(w), &live) == nil {
			return ctrl.Result{}, nil
		}
		return barePodByDigest(ctx, c, w)
	}
}

// mountClaim makes a claim and a Deployment, perhaps only once the claim is bound.
func mountClaim(waits bool) pass {
	return func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		claim, d := claimOf("1Gi"), deploymentOf(w)
		if _, err := controllerutil.CreateOrUpdate(ctx, c, claim, func() error { return ctrl.SetControllerReference(w, claim, scheme) }); err != nil {
			return ctrl.Result{}, err
		}
		if waits && claim.Status.Phase != corev1.ClaimBound {
			return ctrl.Result{}, nil
		}
		d.Spec.Template.Spec.Volumes = claimUser("").Spec.Volumes
		return ctrl.Result{}, applyOwned(ctx, c, w, d)
	}
}

// keepAccount owns a ServiceAccount, and perhaps wipes what others add to it.
func keepAccount(wipes bool) pass {
	return func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		account := &corev1.ServiceAccount{ObjectMeta: childOf(w)}
		_, err := controllerutil.CreateOrUpdate(ctx, c, account, func() error {
			if wipes {
				account.ImagePullSecrets = nil
			}
			return ctrl.SetControllerReference(w, account, scheme)
		})
		return ctrl.Result{}, err
	}
}

// keepService owns a Service, and perhaps wipes its annotations.
func keepService(wipes bool) pass {
	return func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		service := serviceOf(w)
		_, err := controllerutil.CreateOrUpdate(ctx, c, service, func() error {
			if wipes {
				service.Annotations = nil
			}
			return ctrl.SetControllerReference(w, service, scheme)
		})
		return ctrl.Result{}, err
	}
}

// leaveSize states no replicas, and perhaps sends that on each update too.
func leaveSize(resets bool) pass {
	return func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		live := deploymentOf(cloned(w))
		live.Spec.Replicas = nil
		_, err := controllerutil.CreateOrUpdate(ctx, c, live, func() error {
			app := &live.Spec.Template.Spec.Containers[0]
			if app.Image, app.Args, app.Resources = w.Spec.Image, w.Spec.Args, w.Spec.Resources; resets {
				live.Spec.Replicas = nil
			}
			return ctrl.SetControllerReference(w, live, scheme)
		})
		return ctrl.Result{}, err
	}
}

func TestBugsThatOnlyARealClusterShows(t *testing.T) {
	owning := func(body func(bool) pass, owned ...client.Object) func(bool) sim.Operator {
		return func(buggy bool) sim.Operator { return operatorOf(body(buggy), owned...) }
	}
	for _, test := range []struct {
		name, profile, steps string
		operator             func(buggy bool) sim.Operator
		want                 suite.Property
	}{
		{"a dropped conflict whose event is filtered out", "", "fault: {kind: api-error, error: conflict, count: 3}\n  - " + editImage, func(buggy bool) sim.Operator {
			return sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
				return controllerOf(mgr, &appsv1.Deployment{}).WithEventFilter(predicate.NewPredicateFuncs(func(o client.Object) bool {
					_, own := o.(*Widget)
					return own || !buggy
				})).Complete(reconcilerOf(mgr, dropConflicts))
			}}
		}, suite.Recovers},
		{"a Failed Pod that is never replaced", "", "fault: {kind: node-pressure}", owning(func(buggy bool) pass { return keepPod(!buggy) }, &corev1.Pod{}), suite.Recovers},
		{"waiting for a claim that waits for its Pod", "wait-for-first-consumer", "settle: true", owning(mountClaim, &corev1.PersistentVolumeClaim{}), suite.Valid},
		{"wiping pull Secrets", "pull-secrets", "settle: true", owning(keepAccount, &corev1.ServiceAccount{}), suite.Converges},
		{"wiping the cloud's annotations", "cloud-services", "settle: true", owning(keepService, &corev1.Service{}), suite.Converges},
	} {
		t.Run(test.name, func(t *testing.T) {
			scenario := must(scenarios.Parse("steps", []byte(createDemo+"  - "+test.steps+"\nprofiles: ["+test.profile+"]")))
			outcome := func(buggy bool) result.Result {
				return must(replay.Run(judge.New(must(subject.Load(widgetSuite(test.operator(buggy))))), scenario))
			}
			if r := outcome(false); r.Verdict != result.Pass || len(r.Excused) > 0 {
				t.Errorf("without the bug: %s %v %v", r.Verdict, r.Excused, r.Finding)
			}
			if r := outcome(true); r.Finding == nil || r.Finding.Property != test.want {
				t.Errorf("with the bug: %s %v", r.Verdict, r.Finding)
			}
		})
	}
}

func TestAnOperatorMustYieldToItsOwnAutoscaler(t *testing.T) {
	outcome := func(workload pass, most int32) string {
		s := widgetSuite(operatorOf(each(workload, applying(func(w *Widget) *autoscalingv2.HorizontalPodAutoscaler {
			w.Spec.MaxReplicas = most
			return autoscalerOf(w)
		})), &appsv1.Deployment{}))
		engine := must(search.New(must(subject.Load(s))))
		for number := range 30 {
			if c := engine.Case(0, number); slices.Contains(c.Profiles, "autoscaler") && len(c.Edits) == 0 {
				if f := must(engine.Run(c)).Finding; f != nil {
					return string(f.Property)
				}
				return "pass"
			}
		}
		return "not drawn"
	}
	equal(t, "one that resets the replicas", outcome(mergeDeployment, 5), string(suite.Converges))
	equal(t, "one that states them only at first", outcome(createOnce, 5), "pass")
	equal(t, "one whose autoscaler may not go to three", outcome(mergeDeployment, 2), "not drawn")
}

func TestAnEvenSeedEmptiesANamespaceBeforeItsCustomResources(t *testing.T) {
	j, scenario := judge.New(reference(t, "jenkins", embedded.New, "stuck-finalizer")), readScenario(t, "defects", "jenkins", "stuck-finalizer")
	var stuck [2]int
	for scenario.Seed = range uint64(16) {
		if must(j.Judge(scenario, judge.Options{})).Finding != nil {
			stuck[scenario.Seed%2]++
		}
	}
	equal(t, "even seeds that are stuck", stuck[0], 8)
	equal(t, "some odd seed takes the resource first", stuck[1] < 8, true)
}

func TestTheAutoscalerIsDrawnWhereReplicasAreUnstated(t *testing.T) {
	// This one states them only for a Widget with a greeting, which the sample lacks.
	sometimes := func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		if w.Spec.Greeting != "" {
			return mergeDeployment(ctx, c, w)
		}
		return leaveSize(false)(ctx, c, w)
	}
	scaled := func(body pass) (engine *search.Search, cases []search.Case) {
		s := widgetSuite(operatorOf(body, &appsv1.Deployment{}))
		s.NoFaults = true
		engine = must(search.New(must(subject.Load(s))))
		for number := 0; number < 120 && len(cases) < 3; number++ {
			if c := engine.Case(0, number); slices.Contains(c.Profiles, "autoscaler") {
				cases = append(cases, c)
			}
		}
		return engine, cases
	}
	_, cases := scaled(mergeDeployment)
	equal(t, "cases with an autoscaler against stated replicas", len(cases), 0)
	engine, cases := scaled(sometimes)
	equal(t, "some cases have one where they are unstated", len(cases) > 0, true)
	for _, c := range cases {
		for _, e := range c.Edits {
			greeting, _, _ := unstructured.NestedString(e.Object.Object, "spec", "greeting")
			equal(t, "the greeting in such a case", greeting, "")
		}
	}
	equal(t, "a correct operator", must(engine.Run(cases[0])).Finding, nil)
	engine, cases = scaled(leaveSize(true))
	asked := must(engine.Run(cases[0]))
	equal(t, "the verdict for one that resets them", asked.Verdict, result.Inconclusive)
	says(t, fmt.Sprint(asked.Questions), string(suite.ResetReplicas))
	engine.Require = []suite.Question{suite.ResetReplicas}
	equal(t, "the same where that is not allowed", must(engine.Run(cases[0])).Finding.Property, suite.Converges)

	// This one also panics when it sees that it has been scaled.
	engine, cases = scaled(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		var live appsv1.Deployment
		wasScaled := c.Get(ctx, client.ObjectKeyFromObject(w), &live) == nil && *live.Spec.Replicas > 1
		next, err := leaveSize(true)(ctx, c, w)
		if wasScaled {
			panic("too many replicas")
		}
		return next, err
	})
	equal(t, "a panic beside the fight", must(engine.Run(cases[0])).Finding.Property, suite.NoPanic)
}
