package selftest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/replay"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
)

func setting(values string) string { return "patch: {kind: Widget, name: demo, set: {" + values + "}}" }

func another(name string) string {
	return `apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: ` + name + `}, spec: {image: "app:1"}}`
}

// creating makes a pass that creates a child and never updates it.
func creating[T client.Object](child func(*Widget) T) pass {
	return func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		o := child(w)
		check(ctrl.SetControllerReference(w, o, scheme))
		return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, o))
	}
}

// forgetsOnUpdate hardens its Pods only when it creates them.
func forgetsOnUpdate(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	d, live := deploymentOf(w), &appsv1.Deployment{}
	if c.Get(ctx, client.ObjectKeyFromObject(w), live) != nil {
		d.Spec.Template.Spec.SecurityContext = &corev1.PodSecurityContext{RunAsNonRoot: new(true)}
	} else if live.Spec.Template.Spec.Containers[0].Image == w.Spec.Image {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, applyOwned(ctx, c, w, d)
}

func keepsFirstChecksum(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	d, live := deploymentOf(w), &appsv1.Deployment{}
	mountConfig(&d.Spec.Template, w.Name)
	if d.Spec.Template.Annotations = map[string]string{"checksum/config": digest(w.Spec.Greeting)}; c.Get(ctx, client.ObjectKeyFromObject(w), live) == nil {
		d.Spec.Template.Annotations = live.Spec.Template.Annotations
	}
	return ctrl.Result{}, applyOwned(ctx, c, w, d)
}

// countsInItsCache runs Pods with generated names, and trusts its cache for how many there are.
func countsInItsCache(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	var list corev1.PodList
	check(c.List(ctx, &list, client.MatchingLabels(selectorOf(w))))
	pods := slices.DeleteFunc(list.Items, func(p corev1.Pod) bool { return p.DeletionTimestamp != nil })
	for i := len(pods); i < int(w.Spec.Replicas); i++ {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: w.Name + "-", Namespace: w.Namespace, Labels: selectorOf(w)}, Spec: templateOf(w).Spec}
		check(cmp.Or(ctrl.SetControllerReference(w, pod, scheme), c.Create(ctx, pod)))
	}
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	for _, pod := range pods[min(len(pods), int(w.Spec.Replicas)):] {
		check(client.IgnoreNotFound(c.Delete(ctx, &pod)))
	}
	return ctrl.Result{}, setPhase(ctx, c, w, fmt.Sprint("Wants", w.Spec.Replicas))
}

// rollsFromMemory waits for the Pod that it last deleted, which a restart makes it forget.
func rollsFromMemory() sim.Operator {
	return sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
		waiting := false
		return uncached(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			outdated, allUp, err := outdatedPods(ctx, c, w)
			if waiting = waiting && !allUp; waiting || len(outdated) == 0 {
				return ctrl.Result{}, err
			}
			waiting = true
			return ctrl.Result{}, c.Delete(ctx, &outdated[0])
		}, &appsv1.StatefulSet{}, &corev1.Pod{}).Setup(mgr)
	}}
}

// recreatesForAWhile deletes its set on every pass, until some time after an edit.
func recreatesForAWhile(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	if w.Spec.Greeting != "" && len(w.Status.Phase) < 8 {
		return ctrl.Result{}, cmp.Or(client.IgnoreNotFound(c.Delete(ctx, statefulSetOf(w))), applyOwned(ctx, c, w, statefulSetOf(w)), setPhase(ctx, c, w, w.Status.Phase+"x"))
	}
	return ctrl.Result{}, applyOwned(ctx, c, w, statefulSetOf(w))
}

// deletesClaimsByName cleans up by a label that a later resource of the same name has too.
func deletesClaimsByName(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	if w.DeletionTimestamp != nil {
		err := c.DeleteAllOf(ctx, &corev1.PersistentVolumeClaim{}, client.InNamespace(w.Namespace), client.MatchingLabels(selectorOf(w)))
		controllerutil.RemoveFinalizer(w, widgetFinalizer)
		return ctrl.Result{}, cmp.Or(err, client.IgnoreNotFound(c.Update(ctx, w)))
	}
	if controllerutil.AddFinalizer(w, widgetFinalizer) {
		return ctrl.Result{}, c.Update(ctx, w)
	}
	return ctrl.Result{}, applyOwned(ctx, c, w, setWithClaims(w, "1Gi"))
}

// keepsRollingUpdate switches the strategy and leaves the settings of the old one, and reports what the server says.
func keepsRollingUpdate(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	live := deploymentOf(w)
	_, err := controllerutil.CreateOrUpdate(ctx, c, live, func() error {
		if w.Spec.Greeting != "" {
			live.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		}
		return ctrl.SetControllerReference(w, live, scheme)
	})
	if apierrors.IsInvalid(err) {
		return ctrl.Result{}, cmp.Or(setPhase(ctx, c, w, "Failed"), err)
	}
	return ctrl.Result{}, err
}

var twoServices = each(creating(serviceOf), creating(func(w *Widget) *corev1.Service {
	headless := serviceOf(w)
	headless.Name += "-headless"
	return headless
}))

func TestBugsThatEndWellOrOutOfSightFail(t *testing.T) {
	deployment, statefulSet, service := &appsv1.Deployment{}, &appsv1.StatefulSet{}, &corev1.Service{}
	wholeSpecInSet := applying(func(w *Widget) *appsv1.StatefulSet {
		s := setWithClaims(w, "1Gi")
		s.Spec.Template.Annotations = map[string]string{"spec": digest(w.Spec)}
		return s
	})
	growsClaim := applying(func(w *Widget) *corev1.PersistentVolumeClaim {
		return &corev1.PersistentVolumeClaim{ObjectMeta: childOf(w), Spec: setWithClaims(w, w.Spec.Storage).Spec.VolumeClaimTemplates[0].Spec}
	})
	pastStale := []string{"delete: {kind: Widget, name: demo}", another("demo")}
	for behind := 1; behind <= 4; behind++ {
		pastStale = append(pastStale, fmt.Sprintf("fault: {kind: stale-restart, resource: widgets, count: %d, for: 20s}", behind))
	}
	for _, test := range []struct {
		name     string
		operator sim.Operator
		steps    []string
		want     string
	}{
		{"a healthy condition that sounds bad", operatorOf(each(createOnce, sayFailoverReady)), []string{editImage}, "FAIL rollout"},
		{"a pause that the operator does not read", operatorOf(createOnce), []string{setting("spec.paused: true"), editImage}, "FAIL rollout"},
		{"a partition that the operator does not read", operatorOf(createOnce), []string{setting("spec.partition: 2"), editImage}, "FAIL rollout"},
		{"a value that the update forgets", operatorOf(forgetsOnUpdate), []string{editImage}, "FAIL rollout: after an edit"},
		{"an ignored image that could not be pulled", operatorOf(createOnce), []string{setting("spec.image: does-not-exist")}, "FAIL rollout: an edit never reached"},
		{"another writer's edit to a file that has a history", operatorOf(applying(func(w *Widget) *corev1.ConfigMap {
			return &corev1.ConfigMap{ObjectMeta: childOf(w), Data: map[string]string{"app.conf": fmt.Sprint("# generation ", w.Generation)}}
		})), []string{editGreeting, "fault: {kind: drift, resource: configmaps}"}, "FAIL heals"},
		{"a stale checksum", operatorOf(each(writeConfig, keepsFirstChecksum)), []string{editGreeting}, "keeps the old digest"},
		{"a restart for scaling", operatorOf(listPeers(true)), []string{scaleUp}, "FAIL rollout"},
		{"a restart for a larger volume", operatorOf(each(growsClaim, wholeSpecInSet)), []string{setting("spec.storage: 2Gi")}, "FAIL rollout"},
		{"a restart for an autoscaler's bounds", operatorOf(each(hashWholeSpec, applying(func(w *Widget) *autoscalingv2.HorizontalPodAutoscaler {
			w.Spec.MaxReplicas = max(w.Spec.MaxReplicas, 3)
			return autoscalerOf(w)
		}))), []string{setting("spec.maxReplicas: 5")}, "FAIL rollout"},
		{"Pods made twice under a lagging cache", operatorOf(countsInItsCache, &corev1.Pod{}),
			[]string{"fault: {kind: lag, resource: pods, for: 2s}", setting("spec.replicas: 3")}, "FAIL recovers: the operator created"},
		{"a randomly named child made twice", operatorOf(randomlyNamedService, deployment, service),
			[]string{"fault: {kind: lag, resource: services, for: 30s}", another("second")}, "FAIL recovers: there are"},
		{"an only child of a fixed name that is never updated", operatorOf(startStore), []string{editImage}, "never reached a Pod of Deployment store"},
		{"a child that is never updated beside a shared one", operatorOf(withStore(creating(deploymentOf))), []string{editImage}, "never reached a Pod of Deployment demo"},
		{"a restart in mid-roll", rollsFromMemory(),
			[]string{setting("spec.replicas: 3"), "fault: {kind: crash, verb: delete}", editImage}, "FAIL available: 2 of 3 Pods"},
		{"a set deleted again and again", operatorOf(recreatesForAWhile), []string{editGreeting}, "FAIL converges: the operator deleted StatefulSet demo"},
		{"a namesake's claims", operatorOf(deletesClaimsByName, statefulSet), pastStale, "FAIL keeps-data"},
		{"a password handed to a namesake", operatorOf(makePassword, deployment, &corev1.Secret{}),
			append([]string{"delete: {kind: Widget, name: demo, propagation: Foreground}"}, pastStale[1:]...), "to an earlier resource of the same name"},
		{"a crash in mid-resize", uncached(growClaims(false), statefulSet),
			[]string{"fault: {kind: crash, verb: delete}", setting("spec.storage: 2Gi")}, "FAIL recovers: PersistentVolumeClaim data-demo-0 stays at 1Gi"},
		{"a write rejected in silence, since the child is another's", twoDeployments(false), []string{another("demo-proxy")}, "FAIL independent: demo and demo-proxy both want"},
		{"an edit by another writer that reaches the Pods", operatorOf(creating(deploymentOf)), []string{"fault: {kind: drift, resource: deployments}"}, "FAIL heals: Deployment demo keeps"},
		{"a child lost to another resource", operatorOf(twoServices), []string{another("demo-headless")}, "FAIL independent"},
		{"an update that keeps an old field", operatorOf(keepsRollingUpdate), []string{editGreeting}, "so the spec is valid"},
		{"a CronJob that is never updated", operatorOf(creating(cronJobOf)), []string{editImage}, "never reached CronJob demo"},
		{"a Job that an outage costs", operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			result, _ := jobPerSpec(ctx, c, w)
			return result, nil
		}), []string{"fault: {kind: api-error, verb: write, resource: jobs, for: 10m}", editImage}, "FAIL recovers"},
		{"a line that an update fills in for a removed value", operatorOf(applying(func(w *Widget) *corev1.ConfigMap {
			if w.Generation > 1 {
				w.Spec.Greeting = cmp.Or(w.Spec.Greeting, "none")
			}
			return &corev1.ConfigMap{ObjectMeta: childOf(w), Data: map[string]string{"app.conf": fmt.Sprintf("[app]\ngreeting = %q", w.Spec.Greeting)}}
		})), []string{editGreeting, setting("spec.greeting: null")}, "FAIL fresh"},
		{"a Job that is never made again", operatorOf(creating(func(w *Widget) *batchv1.Job { return jobOf(w, w.Name) })), []string{editImage}, "never reached Job demo"},
	} {
		t.Run(test.name, func(t *testing.T) {
			r, text := outcomeOf(t, richSuite(test.operator), test.steps...)
			equal(t, "verdict", r.Verdict, result.Fail)
			says(t, text, test.want)
		})
	}
}

func TestWhatDependsOnIntentIsAQuestion(t *testing.T) {
	deployment, statefulSet := &appsv1.Deployment{}, &appsv1.StatefulSet{}
	deletion := "delete: {kind: Widget, name: demo}"
	for _, test := range []struct {
		question suite.Question
		operator sim.Operator
		steps    []string
	}{
		{suite.KeptSecret, operatorOf(keepSecret), []string{deletion, another("demo")}},
		{suite.SharedChild, operatorOf(shareStore), []string{another("second"), deletion, "delete: {kind: Widget, name: second}"}},
		{suite.SharedChild, operatorOf(withStore(applyDeployment)), []string{deletion}},
		{suite.SharedChild, operatorOf(withStore(applyDeployment)), []string{editImage}},
		{suite.KeptReplicas, operatorOf(yieldToAutoscaler, deployment), []string{setting("spec.replicas: 3"), setting("spec.maxReplicas: 5"), editImage}},
		{suite.StalledSet, operatorOf(orderedWithSidecar, statefulSet),
			[]string{setting("spec.sidecar: {name: proxy, image: does-not-exist}"), setting(`spec.sidecar.image: "proxy:1"`), editImage}},
		{suite.NameCollision, operatorOf(orderedWithSidecar, statefulSet), []string{editImage, setting(`spec.sidecar: {name: app, image: "proxy:1"}`)}},
		{suite.EditedPod, operatorOf(barePodByDigest, &corev1.Pod{}), []string{"fault: {kind: drift, resource: pods}"}},
		{suite.KeptJob, operatorOf(migrateFirst, deployment, &batchv1.Job{}), []string{setting(`spec.replicas: 0, spec.image: "app:7"`)}},
		{suite.History, operatorOf(stampGeneration), []string{editGreeting}},
	} {
		t.Run(string(test.question), func(t *testing.T) {
			s := richSuite(test.operator)
			_, text := outcomeOf(t, s, test.steps...)
			says(t, text, "pass: 1 case", test.question.Text(), fmt.Sprintf("`accept: [%s]`", test.question))
			s.Require = []suite.Question{test.question}
			_, text = outcomeOf(t, s, test.steps...)
			says(t, text, "fail: 1 case")
		})
	}
}

// twoDeployments gives each Widget a proxy too, whose name another Widget may have. The server then rejects the write.
func twoDeployments(reports bool) sim.Operator {
	return operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		proxy := deploymentOf(w)
		proxy.Name += "-proxy"
		proxy.Spec.Selector.MatchLabels = map[string]string{"proxy": w.Name}
		proxy.Spec.Template.Labels = proxy.Spec.Selector.MatchLabels
		err := errors.Join(applyOwned(ctx, c, w, deploymentOf(w)), applyOwned(ctx, c, w, proxy))
		if reports && err != nil && w.Status.Phase == "" {
			w.Status.Phase = "NameConflict"
			return ctrl.Result{}, errors.Join(err, c.Status().Update(ctx, w))
		}
		return ctrl.Result{}, err
	})
}

// What this must not hide is among the bugs above: the same in silence.
func TestAWriteRejectedSinceTheChildIsAnothersPassesIfReported(t *testing.T) {
	r, text := outcomeOf(t, richSuite(twoDeployments(true)), editImage, another("demo-proxy"))
	equal(t, "verdict of\n"+text, r.Verdict, result.Pass)
}

// Under --main the seed decides the operator's random numbers, so two resources that are each created alone draw the same name.
func TestARandomNameThatTwoRunsDrawAlikeIsNotContested(t *testing.T) {
	seeded := sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
		drawn := 0
		return operatorOf(serviceNamedBy(func(w *Widget) string {
			drawn++
			sum := sha256.Sum256(fmt.Append(nil, w.CreationTimestamp.Unix(), drawn))
			return base32.StdEncoding.EncodeToString(sum[:])
		}), &appsv1.Deployment{}, &corev1.Service{}).Setup(mgr)
	}}
	r, text := outcomeOf(t, richSuite(seeded), another("second"))
	equal(t, "questions in\n"+text, len(r.Questions), 0)
	_, text = outcomeOf(t, richSuite(seeded), "fault: {kind: lag, resource: services, for: 30s}", another("second"))
	says(t, text, "FAIL recovers: there are")
}

func TestAPodsAddressThatTheOperatorCopiesIsNoStaleValue(t *testing.T) {
	publish := uncached(each(applyDeployment, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		var pods corev1.PodList
		if err := c.List(ctx, &pods, client.InNamespace(w.Namespace), client.MatchingLabels(selectorOf(w))); err != nil || len(pods.Items) != 1 {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, applyOwned(ctx, c, w, &corev1.ConfigMap{ObjectMeta: childOf(w), Data: map[string]string{"primary": pods.Items[0].Status.PodIP}})
	}), &corev1.Pod{})
	r, text := outcomeOf(t, richSuite(publish), another("second"), "delete: {kind: Widget, name: demo}")
	equal(t, "verdict of\n"+text, r.Verdict, result.Pass)
	says(t, text, "excused: random")
}

func TestTheSweepsFindAChildMadeTwiceBesideASharedOne(t *testing.T) {
	engine, err := search.New(must(subject.Load(richSuite(operatorOf(withStore(randomlyNamedService), &appsv1.Deployment{}, &corev1.Service{})))))
	succeed(t, err)
	summary, err := engine.First(0, 0)
	succeed(t, err)
	says(t, report.Text(summary), "FAIL recovers: there are", "fault: lag services")
}

// What this must not hide is among the bugs above: a namesake's claims, and its password.
func TestAChildThatIsCollectedUnderAStaleCacheIsExcused(t *testing.T) {
	r, text := outcomeOf(t, richSuite(operatorOf(applyDeployment, &appsv1.Deployment{})),
		"delete: {kind: Widget, name: demo}", another("demo"), setting("spec.replicas: 2"), "delete: {kind: Widget, name: demo}",
		`apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: demo}, spec: {image: "app:1", replicas: 2}}`,
		"fault: {kind: stale-restart, resource: widgets, count: 2}")
	says(t, text, "pass: 1 case")
	equal(t, "uses of the excuse", r.Excused[result.StaleCache], 1)
}

func TestACreationThatDoesNotFinishIsNoReference(t *testing.T) {
	_, text := outcomeOf(t, richSuite(operatorOf(migrateFirst, &batchv1.Job{})), setting("spec.image: does-not-exist"), editImage)
	says(t, text, "pass: 1 case", "no-reference 1")
}

func TestAHoldCoversOnlyItsOwnPods(t *testing.T) {
	steps := []string{setting("spec.replicas: 3, spec.partition: 1"), editImage}
	_, text := outcomeOf(t, richSuite(operatorOf(partition)), steps...)
	says(t, text, "pass: 1 case", "held 1")

	oneTooHigh := func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		if w.Spec.Partition > 0 && w.Spec.Image != "app:1" && c.Get(ctx, client.ObjectKeyFromObject(w), &appsv1.StatefulSet{}) == nil && w.Generation > 1 {
			w.Spec.Partition++
		}
		return partition(ctx, c, w)
	}
	_, text = outcomeOf(t, richSuite(operatorOf(oneTooHigh)), steps...)
	says(t, text, "FAIL rollout: an edit never reached Pod demo-1")
}

func TestAProfileThatTheOperatorsOwnChoiceOffendsIsAFinding(t *testing.T) {
	withPriority := operatorOf(applying(func(w *Widget) *appsv1.Deployment {
		d := deploymentOf(w)
		d.Spec.Template.Spec.Priority = new(int32(0))
		return d
	}))
	under := func(profile string) result.Result {
		scenario := must(scenarios.Parse("steps", []byte(createDemo)))
		scenario.Profiles = []string{profile}
		return must(replay.Run(judge.New(must(subject.Load(widgetSuite(withPriority)))), scenario))
	}
	if r := under("default-priority-class"); r.Finding == nil || r.Finding.Property != suite.Valid {
		t.Errorf("got %s (%s), want a failure of valid", r.Verdict, r.Reason)
	}
	equal(t, "under a level that it never aimed at", under("pod-security-restricted").Verdict, result.Inconclusive)
}

func TestASearchThatShowsNothingIsInconclusive(t *testing.T) {
	refusesEdits := func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		if w.Generation > 1 {
			return ctrl.Result{}, setPhase(ctx, c, w, "Error")
		}
		return applyDeployment(ctx, c, w)
	}
	deaf := applying(func(w *Widget) *appsv1.Deployment {
		return deploymentOf(&Widget{ObjectMeta: w.ObjectMeta, Spec: widget("").Spec})
	})
	for want, operator := range map[string]sim.Operator{
		"the operator made no child": idleOperator, "the operator refused": operatorOf(refusesEdits), "edits changed a child": operatorOf(deaf),
	} {
		s := widgetSuite(operator)
		s.NoFaults, s.Pin = true, []string{"spec.policy", "spec.greeting"}
		summary := searchFor(t, s, 12)
		equal(t, "verdict", summary.Verdict, result.Inconclusive)
		says(t, report.Text(summary), want)
	}
}

func TestIgnoredFieldsAreListed(t *testing.T) {
	s := widgetSuite(operatorOf(each(applyDeployment, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		return ctrl.Result{}, setPhase(ctx, c, w, fmt.Sprint("Generation", w.Generation))
	})))
	s.NoFaults = true
	equal(t, "ignored fields", searchFor(t, s, 25).Ignored, []string{"spec.greeting", "spec.policy"})
}

func TestATemplateThatIsNeverUpdatedIsOneFinding(t *testing.T) {
	s := widgetSuite(operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		live := deploymentOf(cloned(w))
		_, err := controllerutil.CreateOrUpdate(ctx, c, live, func() error {
			live.Spec.Replicas = &w.Spec.Replicas
			return ctrl.SetControllerReference(w, live, scheme)
		})
		return ctrl.Result{}, err
	}))
	s.NoFaults = true
	engine, ids, fields := must(search.New(must(subject.Load(s)))), map[string]bool{}, map[string]bool{}
	for n := range 24 {
		if f := must(engine.Run(engine.Case(uint64(n%3), n))).Finding; f != nil {
			ids[f.ID("widgets")], fields[f.Fields[0]] = true, true
		}
	}
	if len(ids) != 1 || len(fields) < 3 {
		t.Errorf("got the IDs %v for the fields %v, want one for several", ids, fields)
	}
}

func TestAFaultThatCannotTakeEffectIsReported(t *testing.T) {
	s := widgetSuite(operatorOf(applyDeployment, &appsv1.Deployment{}))
	_, text := outcomeOf(t, s, "fault: {kind: api-error, resource: services}", "fault: {kind: lag, resource: deployments}", "fault: {kind: crash}", editImage)
	says(t, text, "step 2 never took effect", "unfired-fault 1")

	misspelt := must(scenarios.Parse("steps", []byte(createDemo+"  - fault: {kind: api-error, resource: serviceaccount}")))
	_, err := replay.Run(judge.New(must(subject.Load(s))), misspelt)
	says(t, fmt.Sprint(err), "step 2", `did you mean "serviceaccounts"?`)
}

func TestAnExcuseCanNameAChild(t *testing.T) {
	s := widgetSuite(operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		return ctrl.Result{}, apply(ctx, c, deploymentOf(w))
	}))
	for excuse, want := range map[string]string{"Deployment/de*": "pass: 1 case", "Deployment/store": "FAIL cleans-up"} {
		s.Excuse = map[suite.Property][]string{suite.CleansUp: {excuse}}
		_, text := outcomeOf(t, s, "delete: {kind: Widget, name: demo}")
		says(t, text, want)
	}
}

func TestAFailureThatDoesNotRecurIsInconclusive(t *testing.T) {
	starts := 0
	flaky := operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		if starts == 1 {
			return createOnce(ctx, c, w)
		}
		return applyDeployment(ctx, c, w)
	})
	flaky.Reset = func() { starts++ }
	_, text := outcomeOf(t, widgetSuite(flaky), editImage)
	says(t, text, "inconclusive: rollout failed once and not again")
}

func TestASlowRestartLoopFails(t *testing.T) {
	const period = 20 * time.Minute
	stamped := func(w *Widget, template *corev1.PodTemplateSpec) {
		template.Annotations = map[string]string{"example.com/renewed-at": time.Now().Truncate(period).Format(time.RFC3339)}
		w.Spec.Replicas = 2
	}
	for _, child := range []func(*Widget) client.Object{
		func(w *Widget) client.Object { d := deploymentOf(w); stamped(w, &d.Spec.Template); return d },
		func(w *Widget) client.Object { s := statefulSetOf(w); stamped(w, &s.Spec.Template); return s },
	} {
		renews := each(applying(child), func(context.Context, client.Client, *Widget) (ctrl.Result, error) {
			return ctrl.Result{RequeueAfter: time.Until(time.Now().Truncate(period).Add(period))}, nil
		})
		_, text := outcomeOf(t, widgetSuite(operatorOf(renews, &appsv1.Deployment{}, &appsv1.StatefulSet{}, &corev1.Pod{})))
		says(t, text, "FAIL converges", "renewed-at")
	}
}

func TestDroppingADeploymentsRevisionFailsOnlyAsALoop(t *testing.T) {
	overwrite := func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		d := deploymentOf(w)
		check(ctrl.SetControllerReference(w, d, scheme))
		if err := c.Create(ctx, d.DeepCopy()); !apierrors.IsAlreadyExists(err) {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, c.Update(ctx, d)
	}
	_, text := outcomeOf(t, richSuite(operatorOf(overwrite)), editImage)
	says(t, text, "pass: 1 case", "at rest, the operator still sends update deployments")
	_, text = outcomeOf(t, richSuite(operatorOf(overwrite, &appsv1.Deployment{})), editImage)
	says(t, text, "FAIL converges")
}

func TestALoopIsBlamedOnAdmissionWhateverTheOperatorLogs(t *testing.T) {
	chatty := func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		ctrl.LoggerFrom(ctx).Info("the service account is present, and so is the terminationMessagePolicy")
		for i := range 8 {
			check(applyOwned(ctx, c, w, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(w.Name, i), Namespace: w.Namespace}}))
		}
		pod := &corev1.Pod{ObjectMeta: childOf(w), Spec: templateOf(w).Spec}
		check(ctrl.SetControllerReference(w, pod, scheme))
		if live := (&corev1.Pod{}); c.Get(ctx, client.ObjectKeyFromObject(pod), live) == nil && len(live.Spec.Containers) > 1 {
			return ctrl.Result{}, client.IgnoreNotFound(c.Delete(ctx, live))
		}
		return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, pod))
	}
	loaded := must(subject.Load(richSuite(operatorOf(chatty, &corev1.Pod{}))))
	scenario := loaded.Creation(loaded.Starts[0].Objects)
	scenario.Profiles = []string{"sidecar-injector"}
	text := report.Finding(must(replay.Run(judge.New(loaded), scenario)).Finding)
	says(t, text, "under the profile sidecar-injector", "the operator creates Pod demo", "the operator deletes Pod demo")
	equal(t, "writes that change nothing are told", strings.Contains(text, "changes nothing"), false)
}

func TestATimeInASecretIsNoLostData(t *testing.T) {
	notePod := func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		pod := &corev1.Pod{}
		if err := c.Get(ctx, client.ObjectKeyFromObject(w), pod); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		since := []byte(pod.CreationTimestamp.Format(time.RFC3339))
		return ctrl.Result{}, applyOwned(ctx, c, w, &corev1.Secret{ObjectMeta: childOf(w), Data: map[string][]byte{"since": since}})
	}
	_, text := outcomeOf(t, richSuite(operatorOf(each(barePodByDigest, notePod), &corev1.Pod{})), "fault: {kind: evict}")
	says(t, text, "pass: 1 case")
}
