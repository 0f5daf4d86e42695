package selftest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clientfeatures "k8s.io/client-go/features"
	clientfeaturestesting "k8s.io/client-go/features/testing"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/trace"
)

func TestOnlyAConditionalWriteConflicts(t *testing.T) {
	type write func(context.Context, client.Client, *corev1.ConfigMap) error
	patch := func(options ...client.MergeFromOption) write {
		return func(ctx context.Context, c client.Client, config *corev1.ConfigMap) error {
			return c.Patch(ctx, config, client.MergeFromWithOptions(config.DeepCopy(), options...))
		}
	}
	for name, test := range map[string]struct {
		write     write
		conflicts bool
	}{
		"update":       {func(ctx context.Context, c client.Client, o *corev1.ConfigMap) error { return c.Update(ctx, o) }, true},
		"locked patch": {patch(client.MergeFromWithOptimisticLock{}), true},
		"patch":        {patch(), false},
		"delete":       {func(ctx context.Context, c client.Client, o *corev1.ConfigMap) error { return c.Delete(ctx, o) }, false},
		"guarded delete": {func(ctx context.Context, c client.Client, o *corev1.ConfigMap) error {
			return c.Delete(ctx, o, client.Preconditions{ResourceVersion: &o.ResourceVersion})
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			var err error
			run := start(t, operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
				config := &corev1.ConfigMap{ObjectMeta: childOf(w)}
				check(c.Create(ctx, config))
				err = test.write(ctx, c, config)
				return ctrl.Result{}, nil
			}))
			succeed(t, run.Inject(fault.Fault{Kind: fault.APIError, Error: fault.Conflict}))
			applyAndSettle(t, run, widget("web"))
			rivalled := slices.ContainsFunc(run.Trace(), func(e *trace.Entry) bool { return e.Actor == trace.Intruder && len(e.Changes) > 0 })
			equal(t, "failed, conflicted, and another wrote", []bool{err != nil, apierrors.IsConflict(err), rivalled}, slices.Repeat([]bool{test.conflicts}, 3))
			if test.conflicts {
				equal(t, "what the other writer left", len(only[*corev1.ConfigMap](t, run).Annotations), 0)
			}
		})
	}
}

func TestThrottlingComesBeforeTheWrite(t *testing.T) {
	for tries, want := range map[int]string{10: "false 10s 2", 11: "true 10s 1"} {
		t.Run(fmt.Sprint(tries), func(t *testing.T) {
			var first string
			var lock sync.Mutex
			operator := operatorOf(nil)
			operator.Setup = func(mgr ctrl.Manager) error {
				// The second worker must not be let into the lock while the first waits to try again.
				return controllerOf(mgr).WithOptions(controller.Options{MaxConcurrentReconciles: 2}).Complete(reconcilerOf(mgr,
					func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
						lock.Lock()
						defer lock.Unlock()
						began := time.Now()
						if err := c.Create(ctx, &corev1.ConfigMap{ObjectMeta: childOf(w)}); first == "" {
							first = fmt.Sprint(apierrors.IsTooManyRequests(err), time.Since(began).Round(time.Second))
						}
						return ctrl.Result{}, nil
					}))
			}
			run := start(t, operator)
			succeed(t, run.Inject(fault.Fault{Kind: fault.APIError, Error: fault.TooManyRequests, Count: tries, Applied: true}))
			applyAndSettle(t, run, widget("a"), widget("b"))
			equal(t, "refused, after how long, and ConfigMaps", fmt.Sprint(first, " ", count[*corev1.ConfigMap](run)), want)
		})
	}
}

func TestAStaleRestartReachesAClientThatListsAndThenWatches(t *testing.T) {
	clientfeaturestesting.SetFeatureDuringTest(t, clientfeatures.WatchListClient, false)
	TestARestartOntoThePast(t)
}

func TestALockOutlivesItsHolder(t *testing.T) {
	var answers []bool
	operator := operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		answers = append(answers, apierrors.IsAlreadyExists(c.Create(ctx, &coordinationv1.Lease{ObjectMeta: childOf(w)})))
		return ctrl.Result{}, nil
	})
	operator.Options = func(o *ctrl.Options) { o.LeaderElection, o.LeaderElectionID = true, "leader" }
	run := start(t, operator)
	applyAndSettle(t, run, widget("web"))
	succeed(t, run.Restart())
	succeed(t, run.Settle())
	equal(t, "each leader found the lock taken", answers, []bool{false, true})
}

func TestTheServerEndsAWatch(t *testing.T) {
	var lasted []time.Duration
	run := start(t, sim.Operator{Setup: func(mgr ctrl.Manager) error {
		return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			for _, timeout := range []*int64{new(int64(20)), nil} {
				began := time.Now()
				for event := range must(kubernetes.NewForConfigOrDie(mgr.GetConfig()).CoreV1().Secrets("default").Watch(ctx, metav1.ListOptions{TimeoutSeconds: timeout})).ResultChan() {
					return fmt.Errorf("the watch sent %v", event)
				}
				lasted = append(lasted, time.Since(began).Round(time.Second))
			}
			return nil
		}))
	}})
	succeed(t, run.Settle())
	equal(t, "watches lasted", lasted, []time.Duration{20 * time.Second, 30 * time.Minute})
}

func TestARepeatedEventNeedsPermissionToPatch(t *testing.T) {
	const rbac = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: widgets}
rules: [{apiGroups: [example.com, apps], resources: [widgets, deployments], verbs: ["*"]}, {apiGroups: [events.k8s.io], resources: [events], verbs: [%s]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: widgets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widgets}
subjects: [{kind: ServiceAccount, namespace: system, name: widgets}]
`
	for verbs, want := range map[string]string{"create, patch": "pass: 1 case", "create": `cannot patch resource "events"`} {
		s := suiteWithRBAC(t, fmt.Sprintf(rbac, verbs))
		s.Operator.Setup = func(mgr ctrl.Manager) error {
			recorder := mgr.GetEventRecorder("widgets")
			return controllerOf(mgr, &appsv1.Deployment{}).Complete(reconcilerOf(mgr, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
				recorder.Eventf(w, nil, corev1.EventTypeNormal, "Seen", "Reconcile", "again")
				return mergeDeployment(ctx, c, w)
			}))
		}
		_, text := outcomeOf(t, s, editImage)
		says(t, text, want)
	}
}

func TestOnlyThePriorityQueueDropsAPendingDelay(t *testing.T) {
	for prioritised, want := range map[bool]int{true: 2, false: 3} {
		t.Run(fmt.Sprint(prioritised), func(t *testing.T) {
			passes := 0
			operator := operatorOf(func(context.Context, client.Client, *Widget) (result ctrl.Result, _ error) {
				if passes++; passes == 1 {
					result.RequeueAfter = time.Minute
				}
				return result, nil
			})
			operator.Options = func(o *ctrl.Options) { o.Controller.UsePriorityQueue = &prioritised }
			run, w := start(t, operator), widget("web")
			succeed(t, errors.Join(run.Apply(w), run.Advance(time.Second)))
			w.Spec.Greeting = "hello"
			applyAndSettle(t, run, w)
			equal(t, "passes", passes, want)
		})
	}
}

func TestFieldManagers(t *testing.T) {
	operator := operatorOf(mergeDeployment)
	operator.Client = func(c *rest.Config) { c.UserAgent = "widget-manager/v1" }
	run := start(t, operator)
	applyAndSettle(t, run, widget("web"))
	says(t, fmt.Sprint(only[*appsv1.Deployment](t, run).ManagedFields), "widget-manager")
	equal(t, "the user's", only[*unstructured.Unstructured](t, run).GetManagedFields()[0].Manager, "kubectl-client-side-apply")
}

func TestApplyDoesWhatKubectlDoes(t *testing.T) {
	run := sim.Test(t, sim.Config{Operator: idleOperator, Server: embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{"testdata/defaulted-widget-crd.yaml"}})})
	withSpec := func(spec string) client.Object {
		return objectFrom("{apiVersion: example.com/v1, kind: Widget, metadata: {name: web}, spec: " + spec + "}")
	}
	says(t, fmt.Sprint(run.Apply(withSpec("{image: app, imgae: app}, status: {phase: Done}"))), `unknown field "spec.imgae"`)
	succeed(t, run.Apply(withSpec("{image: app, values: {a: null, b: 1}}")))
	values, _, _ := unstructured.NestedMap(only[*unstructured.Unstructured](t, run).Object, "spec", "values")
	equal(t, "values", fmt.Sprint(values), "map[b:1]")

	succeed(t, run.Apply(withSpec("{image: app}")))
	before := len(run.Trace())
	succeed(t, run.Apply(withSpec("{image: app}")))
	equal(t, "an unchanged manifest is written", slices.ContainsFunc(run.Trace()[before:], (*trace.Entry).IsWrite), false)
}
