//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
)

// capped runs a line with 60 s of processor time and, on Linux, 2 GiB of data. A process that passes either dies.
func capped(line string) string {
	if runtime.GOOS == "linux" {
		line = "ulimit -d 2097152 && " + line
	}
	return "ulimit -t 60 && " + line
}

func TestACaseBeyondALimitIsRefused(t *testing.T) {
	group := func(replicas int, container string) string {
		return fmt.Sprintf("- apply: {apiVersion: workloads.x-k8s.io/v1alpha1, kind: RoleBasedGroup, metadata: {name: big}, spec: {roles: [{name: web, replicas: %d, "+
			"template: {spec: {containers: [{name: web, image: 'web:1', %s}]}}}]}}\n", replicas, container)
	}
	const template = "template: {metadata: {labels: {a: b}}, spec: {restartPolicy: %s, containers: [{name: a, image: 'a:1'}]}}"
	small := group(1, "")
	for steps, want := range map[string]string{
		group(1<<31-1, ""): "RoleBasedGroup big asks for 2147483647 replicas, and settle's limit is 2000 Pods",
		small + "- apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: many}, spec: {replicas: 2001, selector: {matchLabels: {a: b}}, " +
			fmt.Sprintf(template, "Always") + "}}": "Deployment many asks for 2001 replicas",
		small + "- apply: {apiVersion: batch/v1, kind: Job, metadata: {name: many}, spec: {completions: 90000, " +
			fmt.Sprintf(template, "Never") + "}}": "Job many asks for 90000 replicas",
		small + "- advance: 2000000h":                                                     "the advance takes 228.3 years, which passes settle's limit of 12 years",
		small + "- {restart: true, wait: 200000h}":                                        "limit of 12 years",
		small + "- fault: {kind: unready, for: 200000h}\n" + group(2, ""):                 "limit of 12 years",
		group(1, "startupProbe: {initialDelaySeconds: 2000000000, exec: {command: [a]}}"): "waiting for a Pod or for the end of a fault takes 63.4 years",
	} {
		s := newShell(t)
		s.write("case.yaml", "settle: 1\nsteps:\n"+steps)
		_, stderr := s.run(2, capped("settle replay case.yaml"))
		expectIn(t, stderr, "case.yaml", want)
	}
	s := newShell(t)
	s.write("case.yaml", "settle: 1\nsteps:\n"+group(100, "")+"- advance: 8760h\n")
	s.run(0, capped("settle replay case.yaml"))
}

// TestGreedySuite is a user's own test, which the test below runs in a process of its own.
func TestGreedySuite(t *testing.T) {
	greed := os.Getenv("SETTLE_TEST_GREED")
	if greed == "" {
		t.Skip("another test runs this one")
	}
	spec := corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: "a:1"}}}
	setUp := func(mgr manager.Manager) error {
		return builder.ControllerManagedBy(mgr).For(&corev1.Secret{}).Complete(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			for i := 0; greed != "polls"; i++ {
				meta := metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("n", i)}
				o := map[string]client.Object{"pods": &corev1.Pod{ObjectMeta: meta, Spec: spec}, "objects": &corev1.ConfigMap{ObjectMeta: meta}}[greed]
				if err := mgr.GetClient().Create(ctx, o); err != nil {
					return reconcile.Result{}, err
				}
			}
			return reconcile.Result{RequeueAfter: time.Second}, nil
		}))
	}
	run := sim.Test(t, sim.Config{Server: embedded.New(nil), Operator: sim.Operator{Setup: setUp}})
	if err := run.Client().Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "start"}}); err != nil {
		t.Fatal(err)
	}
	t.Fatal(run.Advance(1000 * time.Hour))
}

func TestAnOperatorThatPassesALimitIsStopped(t *testing.T) {
	for greed, want := range map[string]string{
		"pods":    "with Pod n2000 the cluster passes settle's limit of 2000 Pods",
		"objects": "the cluster passes settle's limit of 20000 objects",
		"polls":   "would pass settle's limit of 1000000 requests and events",
	} {
		stdout, _ := newShell(t).run(1, capped(asCommand+"= SETTLE_TEST_GREED="+greed+" settle -test.run TestGreedySuite"))
		expectIn(t, stdout, want)
	}
}
