package selftest

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubectl/pkg/util/podutils"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/trace"
)

func TestFaults(t *testing.T) {
	minutes := func(n time.Duration) metav1.Duration { return metav1.Duration{Duration: n * time.Minute} }
	// An outcome is taken a minute after the edit.
	type outcome struct {
		Errors []int
		Starts int
		Image  string
		Ready  int32
	}
	const old, edited = "example.com/app:1", "example.com/app:2"
	for _, test := range []struct {
		fault fault.Fault
		want  outcome
	}{
		{fault.Fault{Kind: fault.APIError, Verb: "patch", Resource: "deployments", Error: fault.TooManyRequests, Count: 2}, outcome{[]int{429, 429}, 1, edited, 1}},
		{fault.Fault{Kind: fault.APIError, Verb: "write", Skip: 1}, outcome{[]int{500}, 1, edited, 1}},
		{fault.Fault{Kind: fault.APIError, Error: fault.Conflict}, outcome{nil, 1, edited, 1}}, // an apply cannot conflict
		{fault.Fault{Kind: fault.APIError, Resource: "services"}, outcome{nil, 1, edited, 1}},
		{fault.Fault{Kind: fault.APIError, Error: fault.Timeout, For: minutes(20)}, outcome{[]int{504, 504}, 1, old, 1}},
		{fault.Fault{Kind: fault.APIError, Applied: true, For: minutes(20)}, outcome{[]int{500, 500}, 1, edited, 1}},
		{fault.Fault{Kind: fault.Crash}, outcome{nil, 2, edited, 1}},
		{fault.Fault{Kind: fault.Lag, Resource: "widgets", For: minutes(2)}, outcome{nil, 1, old, 1}},
		{fault.Fault{Kind: fault.BrokenWatch, For: minutes(2)}, outcome{nil, 1, old, 1}},
		{fault.Fault{Kind: fault.Unready, For: minutes(2)}, outcome{nil, 1, edited, 0}},
	} {
		t.Run(fmt.Sprint(test.fault), func(t *testing.T) {
			run, w := start(t, operatorOf(applyDeployment, &appsv1.Deployment{})), widget("web")
			applyAndSettle(t, run, w)
			succeed(t, run.Inject(test.fault))
			w.Spec.Image = edited
			succeed(t, run.Apply(w))
			succeed(t, run.Advance(time.Minute))
			d := only[*appsv1.Deployment](t, run)
			got := outcome{Image: d.Spec.Template.Spec.Containers[0].Image, Ready: d.Status.ReadyReplicas}
			for _, e := range run.Trace() {
				if e.Injected && len(got.Errors) < 2 {
					got.Errors = append(got.Errors, e.Code)
				}
				if e.Kind == trace.Start {
					got.Starts++
				}
			}
			equal(t, "during the fault", got, test.want)
			succeed(t, run.Settle())
			pod := only[*corev1.Pod](t, run)
			equal(t, "after it", fmt.Sprint(pod.Spec.Containers[0].Image, podutils.IsPodReady(pod)), edited+"true")
		})
	}
}

func TestFaultsOfPodsAndOtherWriters(t *testing.T) {
	run := start(t, operatorOf(applyDeployment))
	succeed(t, run.Inject(fault.Fault{Kind: fault.ImagePull}))
	succeed(t, run.Apply(widget("web")))
	succeed(t, run.Advance(30*time.Second))
	first := only[*corev1.Pod](t, run)
	equal(t, "waiting for", first.Status.ContainerStatuses[0].State.Waiting.Reason, "ImagePullBackOff")
	inject := func(kind fault.Kind) {
		succeed(t, run.Inject(fault.Fault{Kind: kind}))
		succeed(t, run.Settle())
	}
	inject(fault.Evict)
	equal(t, "the same Pod after eviction", only[*corev1.Pod](t, run).UID == first.UID, false)
	inject(fault.Drift)
	equal(t, "image after drift", only[*corev1.Pod](t, run).Spec.Containers[0].Image, "drifted:1")
	inject(fault.Remove)
	equal(t, "Deployments", count[*appsv1.Deployment](run), 0)
}

func TestARestartOntoThePast(t *testing.T) {
	var seen []string
	run, w := start(t, operatorOf(func(_ context.Context, _ client.Client, w *Widget) (ctrl.Result, error) {
		seen = append(seen, w.Spec.Greeting)
		return ctrl.Result{}, nil
	})), widget("web")
	for _, w.Spec.Greeting = range []string{"a", "b", "c"} {
		applyAndSettle(t, run, w)
	}
	succeed(t, run.Inject(fault.Fault{Kind: fault.StaleRestart, Count: 2}))
	succeed(t, run.Settle())
	equal(t, "greetings seen", slices.Compact(seen), []string{"a", "b", "c", "a", "c"})
	equal(t, "reconciles counted", run.Trace().Reconciles(client.ObjectKeyFromObject(w)), 5)
}
