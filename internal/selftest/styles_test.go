package selftest

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
)

var styleCases = flag.Int("style-cases", 3, "generated cases for each style of correct operator")

// searchFor runs a search to its first finding.
func searchFor(t *testing.T, s suite.Suite, cases int) *result.Summary {
	t.Helper()
	loaded, err := subject.Load(s)
	succeed(t, err)
	engine, err := search.New(loaded)
	succeed(t, err)
	summary, err := engine.First(0, cases)
	succeed(t, err)
	return summary
}

// style is a correct operator.
type style struct {
	name  string
	suite suite.Suite
}

func styles() []style {
	deployment, set, config, service := &appsv1.Deployment{}, &appsv1.StatefulSet{}, &corev1.ConfigMap{}, &corev1.Service{}
	plain := func(body pass, owned ...client.Object) suite.Suite { return widgetSuite(operatorOf(body, owned...)) }
	rich := func(body pass, owned ...client.Object) suite.Suite { return richSuite(operatorOf(body, owned...)) }
	return []style{
		{"server-side apply", plain(applyDeployment, deployment)},
		{"CreateOrUpdate with a merge", plain(mergeDeployment, deployment)},
		{"a hash annotation", plain(hashConfig, deployment, config)},
		{"a periodic RequeueAfter", plain(poll)},
		{"finalizers", widgetSuite(withFinalizer())},
		{"generateName with expectations", widgetSuite(withExpectations())},
		{"a random password", plain(guardedPassword, deployment, &corev1.Secret{})},
		{"delete and recreate", plain(recreateSet, set)},
		{"a refused scale-down", plain(refuseScaleDown, set)},
		{"a status heartbeat", widgetSuite(withHeartbeat())},
		{"no Pods", plain(writeConfig, config)},
		{"a Secret that stays with the claims", richSuite(byLabel(keepSecret, set, &corev1.Secret{}))},
		{"a child that all share", widgetSuite(byLabel(shareStore, deployment, service))},
		{"an autoscaler that takes over", rich(yieldToAutoscaler, deployment, &autoscalingv2.HorizontalPodAutoscaler{})},
		{"an ordered set with a sidecar", rich(orderedWithSidecar, set)},
		{"a migration before the first start", plain(migrateFirst, deployment, &batchv1.Job{})},
		{"a bare Pod that others may edit", plain(barePodByDigest, &corev1.Pod{})},
		{"conditions that sound bad", rich(soundBad, deployment)},
		{"a pause", rich(pause, deployment)},
		{"a partition", rich(partition, set)},
		{"a roll of its own", widgetSuite(uncached(rollByHand, set, &corev1.Pod{}))},
		{"growing claims", richSuite(uncached(growClaims(true), set))},
		{"a CronJob", plain(applyCronJob, &batchv1.CronJob{})},
		{"a Job for each spec", plain(jobPerSpec, &batchv1.Job{})},
		{"random names", widgetSuite(uncached(randomlyNamedService, deployment, service))},
		{"a Service that changes its type", rich(expose, deployment, service)},
		{"a restart trigger", plain(restartOnGreeting, deployment)},
		{"immutable configuration", widgetSuite(uncached(immutableConfig, deployment, config))},
		{"a list of peers", plain(listPeers(false), set, config)},
		{"the generation in each child", plain(stampGeneration, deployment, config)},
	}
}

func TestCorrectOperatorsOfEveryStylePass(t *testing.T) {
	for _, style := range styles() {
		t.Run(style.name, func(t *testing.T) {
			summary := searchFor(t, style.suite, *styleCases)
			t.Log("\n" + report.Remarks(summary) + report.Totals(summary))
			if summary.Verdict != result.Pass || summary.Counts.Inconclusive > max(1, summary.Cases/50) {
				for _, f := range summary.Findings {
					t.Log("\n" + string(must(f.Scenario.Marshal())))
				}
				t.Error("\n" + report.Text(summary))
			}
		})
	}
}

func applyOwned(ctx context.Context, c client.Client, w *Widget, child client.Object) error {
	check(ctrl.SetControllerReference(w, child, scheme))
	return apply(ctx, c, child)
}

func apply(ctx context.Context, c client.Client, child client.Object) error {
	applied := &unstructured.Unstructured{Object: must(runtime.DefaultUnstructuredConverter.ToUnstructured(child))}
	applied.SetGroupVersionKind(must(c.GroupVersionKindFor(child)))
	delete(applied.Object, "status")
	return c.Apply(ctx, client.ApplyConfigurationFromUnstructured(applied), client.FieldOwner("widget"), client.ForceOwnership)
}

func applyDeployment(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	return ctrl.Result{}, applyOwned(ctx, c, w, deploymentOf(w))
}

func mergeDeployment(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	live := deploymentOf(cloned(w))
	_, err := controllerutil.CreateOrUpdate(ctx, c, live, func() error {
		app := &live.Spec.Template.Spec.Containers[0]
		live.Spec.Replicas, app.Image, app.Args, app.Resources = &w.Spec.Replicas, w.Spec.Image, w.Spec.Args, w.Spec.Resources
		return ctrl.SetControllerReference(w, live, scheme)
	})
	return ctrl.Result{}, err
}

func writeConfig(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	return ctrl.Result{}, applyOwned(ctx, c, w, &corev1.ConfigMap{ObjectMeta: childOf(w), Data: map[string]string{"greeting": w.Spec.Greeting}})
}

func digest(value any) string { return fmt.Sprintf("%.8x", sha256.Sum256(must(json.Marshal(value)))) }

func hashConfig(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	if _, err := writeConfig(ctx, c, w); err != nil {
		return ctrl.Result{}, err
	}
	d := deploymentOf(w)
	d.Spec.Template.Annotations = map[string]string{"example.com/config": digest(w.Spec.Greeting)}
	d.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: w.Name}}}}
	return ctrl.Result{}, applyOwned(ctx, c, w, d)
}

func poll(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	if _, err := mergeDeployment(ctx, c, w); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: 10 * time.Second}, nil
}

// guardedPassword leaves a namesake's Secret alone. Under a cache from the past, makePassword would hand it to a Widget that is gone.
func guardedPassword(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	secret := &corev1.Secret{}
	if err := c.Get(ctx, client.ObjectKeyFromObject(w), secret); client.IgnoreNotFound(err) != nil || len(secret.OwnerReferences) > 0 && !metav1.IsControlledBy(secret, w) {
		return ctrl.Result{}, err
	}
	return makePassword(ctx, c, w)
}

func makePassword(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	secret := &corev1.Secret{ObjectMeta: childOf(w)}
	if _, err := controllerutil.CreateOrUpdate(ctx, c, secret, func() error {
		if len(secret.Data) == 0 {
			secret.Data = map[string][]byte{"password": []byte(rand.Text())}
		}
		return ctrl.SetControllerReference(w, secret, scheme)
	}); err != nil {
		return ctrl.Result{}, err
	}
	d := deploymentOf(w)
	d.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "PASSWORD", Value: string(secret.Data["password"])}}
	return ctrl.Result{}, applyOwned(ctx, c, w, d)
}

func recreateSet(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	err := applyOwned(ctx, c, w, statefulSetOf(w))
	if apierrors.IsInvalid(err) {
		err = client.IgnoreNotFound(c.Delete(ctx, statefulSetOf(w)))
	}
	return ctrl.Result{}, err
}

func refuseScaleDown(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	var live appsv1.StatefulSet
	if err := c.Get(ctx, client.ObjectKeyFromObject(w), &live); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	phase, want := "Running", statefulSetOf(w)
	want.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	if live.Spec.Replicas != nil && *live.Spec.Replicas > w.Spec.Replicas && metav1.IsControlledBy(&live, w) {
		phase, want.Spec.Replicas = "ScaleDownRefused", live.Spec.Replicas
	}
	if err := applyOwned(ctx, c, w, want); err != nil || w.Status.Phase == phase {
		return ctrl.Result{}, err
	}
	w.Status.Phase = phase
	return ctrl.Result{}, c.Status().Update(ctx, w)
}

func withHeartbeat() sim.Operator {
	return sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&Widget{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).Owns(&appsv1.Deployment{}).
			Complete(reconcilerOf(mgr, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
				if _, err := mergeDeployment(ctx, c, w); err != nil {
					return ctrl.Result{}, err
				}
				w.Status.Checked = new(metav1.Now())
				if err := c.Status().Update(ctx, w); err != nil {
					return ctrl.Result{}, err
				}
				return ctrl.Result{RequeueAfter: 5 * time.Minute}, nil
			}))
	}}
}

// withFinalizer keeps a cluster-wide child, which no owner reference can clean up.
func withFinalizer() sim.Operator {
	return sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
		toOwner := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, role client.Object) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: role.GetLabels()["namespace"], Name: role.GetLabels()["widget"]}}}
		})
		return controllerOf(mgr).Watches(&rbacv1.ClusterRole{}, toOwner).Complete(reconcilerOf(mgr, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			// A cache from before the deletion would bring the child back for good.
			if err := mgr.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(w), w); err != nil {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: w.Namespace + "-" + w.Name, Labels: map[string]string{"namespace": w.Namespace, "widget": w.Name}}}
			if w.DeletionTimestamp != nil {
				if err := client.IgnoreNotFound(c.Delete(ctx, role)); err != nil || !controllerutil.RemoveFinalizer(w, widgetFinalizer) {
					return ctrl.Result{}, err
				}
				return ctrl.Result{}, client.IgnoreNotFound(c.Update(ctx, w))
			}
			if controllerutil.AddFinalizer(w, widgetFinalizer) {
				return ctrl.Result{}, c.Update(ctx, w)
			}
			role.Annotations = map[string]string{"example.com/image": w.Spec.Image, "example.com/replicas": fmt.Sprint(w.Spec.Replicas)}
			return ctrl.Result{}, apply(ctx, c, role)
		}))
	}}
}

// withExpectations runs bare Pods with generated names, and creates no more
// until its cache shows those that it has made.
func withExpectations() sim.Operator {
	return sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
		const patience = 5 * time.Minute
		expectations := map[types.UID]map[string]time.Time{}
		return controllerOf(mgr, &corev1.Pod{}).Complete(reconcilerOf(mgr, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			if expectations[w.UID] == nil {
				expectations[w.UID] = map[string]time.Time{}
			}
			expected := expectations[w.UID]
			var list corev1.PodList
			if err := c.List(ctx, &list, client.InNamespace(w.Namespace), client.MatchingLabels(selectorOf(w))); err != nil {
				return ctrl.Result{}, err
			}
			for name, since := range expected {
				if time.Since(since) >= patience || slices.ContainsFunc(list.Items, func(p corev1.Pod) bool { return p.Name == name }) {
					delete(expected, name)
				}
			}
			if len(expected) > 0 {
				return ctrl.Result{RequeueAfter: patience}, nil
			}
			template := templateOf(w)
			template.Labels["example.com/hash"] = digest(template.Spec)
			missing := w.Spec.Replicas
			for _, pod := range list.Items {
				switch current := pod.Labels["example.com/hash"] == template.Labels["example.com/hash"] && pod.Generation == 1 && pod.Status.Phase != corev1.PodFailed; {
				case pod.DeletionTimestamp != nil:
				case current && missing > 0:
					missing--
				default:
					if err := client.IgnoreNotFound(c.Delete(ctx, &pod)); err != nil {
						return ctrl.Result{}, err
					}
				}
			}
			for range missing {
				pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: w.Name + "-", Namespace: w.Namespace, Labels: template.Labels}, Spec: *template.Spec.DeepCopy()}
				check(ctrl.SetControllerReference(w, pod, scheme))
				if err := c.Create(ctx, pod); err != nil {
					return ctrl.Result{}, err
				}
				expected[pod.Name] = time.Now()
			}
			return ctrl.Result{RequeueAfter: time.Duration(len(expected)) * patience}, nil
		}))
	}}
}
