package selftest

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

type fields = map[string]any

var (
	withArgs     = fields{"args": []any{"--fast"}}
	withImage    = fields{"image": "app:2"}
	withLimits   = fields{"resources": fields{"limits": fields{"cpu": "1"}}}
	withGreeting = fields{"greeting": "hello"}
	withReplicas = fields{"replicas": int64(2)}
)

// judgeChain adds the edits to the sample one by one, and then undoes them.
func judgeChain(body pass, options judge.Options, edits ...fields) (_ result.Result, runs int) {
	j := judge.New(must(subject.Load(widgetSuite(operatorOf(body)))))
	scenario := j.Creation(j.Starts[0].Objects)
	for _, edit := range edits {
		next := scenario.Steps[len(scenario.Steps)-1].Apply.DeepCopy()
		maps.Copy(next.Object["spec"].(fields), edit)
		scenario.Steps = append(scenario.Steps, scenarios.Step{Apply: next})
	}
	for _, step := range slices.Backward(scenario.Steps[:len(edits)]) {
		scenario.Steps = append(scenario.Steps, step)
	}
	options.Generated = true
	return must(j.Judge(scenario, options)), j.Runs
}

func TestAChainTakesOneCreation(t *testing.T) {
	r, runs := judgeChain(applyDeployment, judge.Options{}, withArgs, withImage, withGreeting, withLimits, withReplicas)
	exact, exactRuns := judgeChain(applyDeployment, judge.Options{Exact: true}, withArgs, withImage, withGreeting, withLimits, withReplicas)
	equal(t, "counts", r.Counts, exact.Counts)
	equal(t, "judged edits, runs, and runs without short cuts", []int{r.Counts.EditsJudged, runs, min(exactRuns, 6)}, []int{10, 2, 6})
}

// updatingIf makes a pass that writes its Deployment again only if differs says so, and then as change leaves it.
func updatingIf(differs func(live, wanted corev1.Container) bool, change func(*appsv1.Deployment)) pass {
	return func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		d, live := deploymentOf(w), &appsv1.Deployment{}
		if c.Get(ctx, client.ObjectKeyFromObject(w), live) == nil {
			if !differs(live.Spec.Template.Spec.Containers[0], d.Spec.Template.Spec.Containers[0]) {
				return ctrl.Result{}, nil
			}
			change(d)
		}
		return ctrl.Result{}, applyOwned(ctx, c, w, d)
	}
}

func TestAChainHidesNothing(t *testing.T) {
	always := func(_, _ corev1.Container) bool { return true }
	for name, body := range map[string]pass{
		"an edit that only the next one brings along": updatingIf(func(live, wanted corev1.Container) bool {
			return live.Image != wanted.Image || len(live.Resources.Limits) != len(wanted.Resources.Limits)
		}, func(*appsv1.Deployment) {}),
		"an edit that no update brings": updatingIf(always, func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Args = nil }),
		"a value that the first update loses": func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			d := deploymentOf(w)
			if w.Generation == 1 {
				d.Spec.Template.Spec.SecurityContext = &corev1.PodSecurityContext{RunAsNonRoot: new(true)}
			}
			return ctrl.Result{}, applyOwned(ctx, c, w, d)
		},
		"a roll for nothing, with a time to show for it": applying(func(w *Widget) *appsv1.Deployment {
			d := deploymentOf(w)
			if w.Spec.Greeting != "" {
				w.CreationTimestamp.Time = w.CreationTimestamp.Add(time.Hour)
			}
			d.Spec.Template.Annotations = map[string]string{"since": w.CreationTimestamp.String()}
			return d
		}),
	} {
		t.Run(name, func(t *testing.T) {
			edits := []fields{withGreeting, withArgs, withImage, withLimits}
			r, _ := judgeChain(body, judge.Options{}, edits...)
			exact, _ := judgeChain(body, judge.Options{Exact: true}, edits...)
			if r.Finding == nil || exact.Finding == nil {
				t.Fatalf("got %s, and %s without short cuts; want two failures", r.Verdict, exact.Verdict)
			}
			equal(t, "finding", r.Finding.Summary, exact.Finding.Summary)
			equal(t, "whether its case ends before the turn", len(r.Finding.Scenario.Steps) <= len(edits), true)
		})
	}
}

func TestAChainGoesOnWithoutARefusedEdit(t *testing.T) {
	unfriendly := func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		if w.Spec.Greeting != "" {
			return ctrl.Result{}, setPhase(ctx, c, w, "Invalid")
		}
		return each(applyDeployment, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			return ctrl.Result{}, setPhase(ctx, c, w, "Running")
		})(ctx, c, w)
	}
	edits := []fields{withArgs, withGreeting, withImage, withLimits}
	r, _ := judgeChain(unfriendly, judge.Options{Separable: []int{2}}, edits...)
	equal(t, "edits and judged ones", []int{r.Counts.Edits, r.Counts.EditsJudged}, []int{7, 6})
	r, _ = judgeChain(unfriendly, judge.Options{}, edits...)
	equal(t, "the same if later edits may depend on it", []int{r.Counts.Edits, r.Counts.EditsJudged}, []int{4, 3})

	deafToLimits := func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		if w.Generation > 1 {
			w.Spec.Resources = corev1.ResourceRequirements{}
		}
		return unfriendly(ctx, c, w)
	}
	if r, _ = judgeChain(deafToLimits, judge.Options{Separable: []int{2}}, edits...); r.Finding == nil {
		t.Fatalf("got %s for a bug behind the refused edit", r.Verdict)
	}
	says(t, report.Finding(r.Finding), "FAIL rollout", "limits")
}

func TestFaultsShareTheRunWithoutThem(t *testing.T) {
	j := judge.New(must(subject.Load(widgetSuite(operatorOf(applyDeployment)))))
	var runs []int
	for _, skip := range []string{"0", "1"} {
		before := j.Runs
		must(j.Judge(must(scenarios.Parse("steps", []byte(createDemo+"  - fault: {kind: crash, skip: "+skip+"}\n  - "+editImage))), judge.Options{Generated: true}))
		runs = append(runs, j.Runs-before)
	}
	equal(t, "runs", runs, []int{3, 1})
}
