package selftest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/kubectl/pkg/util/podutils"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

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

// These are what public operators have shown, each as a small operator of our own.

// replacesUnready runs a bare Pod, and replaces it if it is not ready in time.
func replacesUnready(patience time.Duration) sim.Operator {
	return operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		pod := &corev1.Pod{}
		if c.Get(ctx, client.ObjectKeyFromObject(w), pod) != nil || podutils.IsPodReady(pod) || pod.Spec.Containers[0].Image != w.Spec.Image {
			return barePodByDigest(ctx, c, w)
		}
		if left := patience - time.Since(pod.CreationTimestamp.Time); left > 0 {
			return ctrl.Result{RequeueAfter: left}, nil
		}
		return ctrl.Result{}, client.IgnoreNotFound(c.Delete(ctx, pod))
	}, &corev1.Pod{})
}

func TestRetryingAPodThatCannotStartIsNoLoop(t *testing.T) {
	_, text := outcomeOf(t, widgetSuite(replacesUnready(5*time.Minute)), setting("spec.image: does-not-exist"))
	says(t, text, "inconclusive", "keeps replacing Pods that cannot start", "does-not-exist")
	_, text = outcomeOf(t, widgetSuite(replacesUnready(20*time.Second)), setting("spec.image: does-not-exist"))
	says(t, text, "FAIL converges")

	slowToStart := widgetSuite(replacesUnready(5 * time.Minute))
	slowToStart.Operator.Application.ReadyAfter = func(*corev1.Pod) time.Duration { return 6 * time.Minute }
	_, text = outcomeOf(t, slowToStart)
	says(t, text, "FAIL converges")
}

func TestWhatAnOperatorMakesForItselfIsNotTamperedWith(t *testing.T) {
	withCertificate := func(body pass) suite.Suite {
		operator := operatorOf(body, &corev1.Secret{})
		setup := operator.Setup
		operator.Setup = func(mgr ctrl.Manager) error {
			err := mgr.GetClient().Create(context.Background(), &corev1.Secret{ObjectMeta: named("certificate")})
			return errors.Join(client.IgnoreAlreadyExists(err), setup(mgr))
		}
		return widgetSuite(operator)
	}
	const removal = "fault: {kind: remove, resource: secrets}"
	_, text := outcomeOf(t, withCertificate(applyDeployment), removal)
	says(t, text, "pass: 1 case")
	_, text = outcomeOf(t, withCertificate(each(applyDeployment, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Secret{ObjectMeta: childOf(w)}))
	})), removal)
	says(t, text, "FAIL heals: Secret demo is missing")
}

func TestPassingOnTheUsersMistakeIsAQuestion(t *testing.T) {
	_, text := outcomeOf(t, widgetSuite(operatorOf(applyDeployment)), setting(`spec.resources: {requests: {cpu: "2"}, limits: {cpu: "1"}}`))
	says(t, text, suite.UnreportedMistake.Text())
	equal(t, "a failure in\n"+text, strings.Contains(text, "FAIL"), false)

	_, text = outcomeOf(t, richSuite(operatorOf(applying(func(w *Widget) *appsv1.Deployment {
		d := deploymentOf(w)
		d.Spec.Template.Labels = map[string]string{"widget": w.Name, "greeting": w.Spec.Greeting}
		return d
	}))), setting("spec.greeting: good morning"))
	says(t, text, "FAIL valid")
}

func TestAValueThatAdmissionDerivesIsTracedToTheTemplate(t *testing.T) {
	_, text := outcomeOf(t, widgetSuite(operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		d := deploymentOf(w)
		if w.Spec.Greeting != "" {
			d.Spec.Template.Spec.RuntimeClassName = new("sandboxed")
		}
		check(ctrl.SetControllerReference(w, d, scheme))
		return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, d))
	})), "apply: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandboxed}, handler: h, overhead: {podFixed: {cpu: 10m}}}",
		setting("spec.greeting: hello"))
	says(t, text, "FAIL rollout", "spec.overhead", "template of Deployment demo no")
}

// replacesOnEdit runs a bare Pod, and replaces it at each new generation of its Widget.
func replacesOnEdit(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	pod := &corev1.Pod{}
	if c.Get(ctx, client.ObjectKeyFromObject(w), pod) == nil {
		if w.Status.Phase == fmt.Sprint(w.Generation) {
			return ctrl.Result{}, nil
		}
		return ctrl.Result{}, client.IgnoreNotFound(c.Delete(ctx, pod))
	}
	pod = &corev1.Pod{ObjectMeta: childOf(w), Spec: templateOf(w).Spec}
	pod.Spec.Containers[0].ImagePullPolicy = corev1.PullPolicy(w.Spec.Greeting)
	check(ctrl.SetControllerReference(w, pod, scheme))
	if err := setPhase(ctx, c, w, fmt.Sprint(w.Generation)); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, pod))
}

func TestABarePodMayRollForAnEditThatAProfileOverwrites(t *testing.T) {
	outcome := func(edit string) string {
		_, text := outcomeOf(t, widgetSuite(operatorOf(replacesOnEdit, &corev1.Pod{})), setting(edit)+"\nprofiles: [always-pull-images]")
		return text
	}
	says(t, outcome("spec.greeting: Never"), "pass: 1 case", "1 could do either")
	says(t, outcome("spec.greeting: IfNotPresent"), "FAIL rollout", "was replaced")
}

// fromTemplate gives a Widget the image of a Template, and never updates its Deployment.
func fromTemplate(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	template := &unstructured.Unstructured{}
	template.SetGroupVersionKind(widgetVersion.WithKind("Template"))
	if err := c.Get(ctx, client.ObjectKey{Namespace: w.Namespace, Name: "base"}, template); err == nil {
		w.Spec.Image, _, _ = unstructured.NestedString(template.Object, "spec", "image")
	}
	return createOnce(ctx, c, w)
}

func TestPodsThatKeepAnOldTemplateAreAQuestion(t *testing.T) {
	s := widgetSuite(operatorOf(fromTemplate))
	s.Server = embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{"testdata/widget-crd.yaml", "testdata/template-crd.yaml"}})
	outcome := func(edit string) string {
		const template = `{apiVersion: example.com/v1, kind: Template, metadata: {name: base}, spec: {image: "base:1"}}`
		steps := "settle: 1\nsteps:\n  - apply: " + template + "\n  - " + another("demo") + "\n  - " + edit
		summary := result.NewSummary()
		summary.Add(must(replay.Run(judge.New(must(subject.Load(s))), must(scenarios.Parse("steps", []byte(steps))))))
		return report.Text(summary)
	}
	says(t, outcome(`patch: {kind: Template, name: base, set: {spec.image: "base:2"}}`), "pass: 1 case", suite.KeptTemplate.Text())
	says(t, outcome(setting("spec.args: [--fast]")), "FAIL rollout")
}

// needsTemplate makes a Deployment once the Template that the Widget's greeting names exists, and never removes it.
func needsTemplate(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	template := &unstructured.Unstructured{}
	template.SetGroupVersionKind(widgetVersion.WithKind("Template"))
	if err := c.Get(ctx, client.ObjectKey{Namespace: w.Namespace, Name: cmp.Or(w.Spec.Greeting, "base")}, template); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if _, err := applyDeployment(ctx, c, w); err != nil || len(w.Spec.Args) == 0 {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, applyOwned(ctx, c, w, &corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: childOf(w)})
}

func TestChildrenThatOutliveATemplateAreAQuestion(t *testing.T) {
	s := widgetSuite(operatorOf(needsTemplate))
	s.Server = embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{"testdata/widget-crd.yaml", "testdata/template-crd.yaml"}})
	outcome := func(greeting string, steps ...string) string {
		steps = append([]string{
			"settle: 1\nsteps:",
			"apply: {apiVersion: example.com/v1, kind: Template, metadata: {name: base}, spec: {image: a}}",
			"apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: demo}, spec: {image: 'app:1', args: [-v], greeting: '" + greeting + "'}}",
		}, steps...)
		summary := result.NewSummary()
		summary.Add(must(replay.Run(judge.New(must(subject.Load(s))), must(scenarios.Parse("steps", []byte(strings.Join(steps, "\n  - ")))))))
		return report.Text(summary)
	}
	const deletion = "delete: {kind: Template, name: base}"
	says(t, outcome("base", deletion), "pass: 1 case", suite.KeptTemplate.Text())
	says(t, outcome("", deletion), "FAIL cleans-up")
	says(t, outcome("base", "patch: {kind: Template, name: base, set: {spec.image: b}}", setting("spec.args: []")), "FAIL fresh: ConfigMap demo is left over")
}

func TestAPodKeepsWhatAnImmutableFieldOfItsSetGivesIt(t *testing.T) {
	named := func(inTemplate bool) sim.Operator {
		return operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			set, live := statefulSetOf(w), &appsv1.StatefulSet{}
			if set.Spec.ServiceName = cmp.Or(w.Spec.Greeting, w.Name); inTemplate {
				set.Spec.Template.Spec.Containers[0].Args = []string{set.Spec.ServiceName}
			}
			if c.Get(ctx, client.ObjectKeyFromObject(w), live) == nil {
				return ctrl.Result{}, nil
			}
			return ctrl.Result{}, applyOwned(ctx, c, w, set)
		})
	}
	_, text := outcomeOf(t, widgetSuite(named(false)), setting("spec.greeting: peers"))
	says(t, text, "pass: 1 case", "immutable 1")

	stamped := operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		set, live := statefulSetOf(w), &appsv1.StatefulSet{}
		set.Spec.ServiceName, set.Spec.Template.Annotations = cmp.Or(w.Spec.Greeting, w.Name), map[string]string{"created": w.CreationTimestamp.String()}
		if c.Get(ctx, client.ObjectKeyFromObject(w), live) == nil {
			set.Spec.ServiceName = live.Spec.ServiceName
		}
		return ctrl.Result{}, applyOwned(ctx, c, w, set)
	})
	_, text = outcomeOf(t, widgetSuite(stamped), "advance: 1m", "delete: {kind: Widget, name: demo}", another("demo"), setting("spec.greeting: peers"))
	says(t, text, "pass: 1 case", "immutable")
	_, text = outcomeOf(t, widgetSuite(named(true)), setting("spec.greeting: peers"))
	says(t, text, "FAIL rollout")
}

func TestAnObjectThatTheCRDFillsInIsMergedWithTheUsers(t *testing.T) {
	crd := must(widgetServer().CRDs())[0].DeepCopy()
	spec := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
	resources := spec.Properties["resources"]
	resources.Default = &apiextensionsv1.JSON{Raw: []byte(`{"limits": {"cpu": "2"}}`)}
	spec.Properties["resources"] = resources
	server := embedded.New(&envtest.Environment{CRDs: []*apiextensionsv1.CustomResourceDefinition{crd}})
	const edit = `apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: demo}, spec: {image: "app:1", resources: {requests: {memory: 1Gi}}}}`
	for want, body := range map[string]pass{"1 had to roll": applyDeployment, "FAIL rollout": createOnce} {
		s := widgetSuite(operatorOf(body))
		s.Server = server
		r, text := outcomeOf(t, s, edit)
		says(t, text, want)
		equal(t, "whether it failed", r.Finding != nil, want == "FAIL rollout")
	}
}

func TestRemovedLabelsAndAnnotationsThatStayAreOneFinding(t *testing.T) {
	merges := operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		live := &corev1.ConfigMap{ObjectMeta: childOf(w)}
		_, err := controllerutil.CreateOrUpdate(ctx, c, live, func() error {
			live.Labels, live.Annotations = labels.Merge(live.Labels, w.Labels), labels.Merge(live.Annotations, w.Annotations)
			return ctrl.SetControllerReference(w, live, scheme)
		})
		return ctrl.Result{}, err
	})
	var ids []string
	for _, field := range []string{"metadata.labels.tier", "metadata.annotations.tier"} {
		r, text := outcomeOf(t, widgetSuite(merges), setting(field+": gold"), setting(field+": null"))
		says(t, text, "FAIL fresh", field)
		ids = append(ids, r.Finding.ID("widgets"))
	}
	equal(t, "the second ID", ids[1], ids[0])
}

// heedless goes on reconciling a Widget that is being deleted.
func heedless(owned ...client.Object) sim.Operator {
	return sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
		return controllerOf(mgr, owned...).Complete(reconcile.AsReconciler(mgr.GetClient(), widgetFunc(func(ctx context.Context, w *Widget) (ctrl.Result, error) {
			return hashConfig(ctx, mgr.GetClient(), w)
		})))
	}}
}

func TestOneBugDoesNotHideAnotherFromACampaignsFirstCases(t *testing.T) {
	engine := must(search.New(must(subject.Load(widgetSuite(heedless(&appsv1.Deployment{}))))))
	var messages []string
	for _, c := range must(engine.Opening())[:6] {
		if f := must(engine.Run(c)).Finding; f != nil {
			messages = append(messages, f.Summary)
		}
	}
	says(t, strings.Join(messages, "\n"), "ConfigMap demo is missing", "deleted in the foreground")
}

func TestChildrenThatAreMadeAgainDuringADeletionAreNamedAsThat(t *testing.T) {
	_, text := outcomeOf(t, widgetSuite(heedless(&appsv1.Deployment{}, &corev1.ConfigMap{})), "delete: {kind: Widget, name: demo, propagation: Foreground}")
	says(t, text, "FAIL converges: Widget demo is never deleted in the foreground", "deletionTimestamp")
}

func TestAFightWithTheCollectorFailsEvenIfItEnds(t *testing.T) {
	for rounds, want := range map[int]string{2: "pass: 1 case", 6: "FAIL converges: the operator made ConfigMap demo 6 times while its owner was being deleted"} {
		tires := sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
			c, left := mgr.GetClient(), rounds
			return controllerOf(mgr, &appsv1.Deployment{}).Complete(reconcile.AsReconciler(c, widgetFunc(func(ctx context.Context, w *Widget) (ctrl.Result, error) {
				if left == 0 {
					return ctrl.Result{}, nil
				}
				if w.DeletionTimestamp != nil && mgr.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(w), &corev1.ConfigMap{}) != nil {
					left--
				}
				return hashConfig(ctx, c, w)
			})))
		}}
		_, text := outcomeOf(t, widgetSuite(tires), "delete: {kind: Widget, name: demo, propagation: Foreground}")
		says(t, text, want)
	}
}

func TestAWarningThatACreationGetsTooDoesNotExcuseARejectedUpdate(t *testing.T) {
	// Only a new Deployment gets the volume, but every one gets the mount.
	mounts := func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		live := deploymentOf(cloned(w))
		_, err := controllerutil.CreateOrUpdate(ctx, c, live, func() error {
			if pod := &live.Spec.Template.Spec; w.Spec.Greeting != "" {
				pod.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "greeting", MountPath: "/greeting"}}
				if live.UID == "" {
					pod.Volumes = []corev1.Volume{{Name: "greeting"}}
				}
			}
			return ctrl.SetControllerReference(w, live, scheme)
		})
		return ctrl.Result{}, err
	}
	warns := func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		if w.Spec.Greeting != "" && meta.SetStatusCondition(&w.Status.Conditions, metav1.Condition{Type: "Degraded", Status: metav1.ConditionTrue, Reason: "ChangeIgnored"}) {
			return ctrl.Result{}, c.Status().Update(ctx, w)
		}
		return ctrl.Result{}, nil
	}
	_, text := outcomeOf(t, widgetSuite(operatorOf(each(warns, mounts), &appsv1.Deployment{})), setting("spec.greeting: hello"))
	says(t, text, "FAIL valid", `Not found: "greeting"`)
}

func TestAKindThatIsNotWatchedIsOneFinding(t *testing.T) {
	var ids []string
	for _, kind := range []string{"remove", "drift"} {
		r, text := outcomeOf(t, widgetSuite(operatorOf(hashConfig, &appsv1.Deployment{})), "fault: {kind: "+kind+", resource: configmaps, name: demo}")
		says(t, text, "FAIL heals")
		ids = append(ids, r.Finding.ID("widgets"))
	}
	equal(t, "the second ID", ids[1], ids[0])
}

func TestACaseThatStartsPartlyRefusedStillKnowsARefusal(t *testing.T) {
	// It runs the Pods in any case, but writes no configuration for a greeting that it dislikes.
	outcome := func(warnsAlways bool) string {
		picky := sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
			return controllerOf(mgr, &appsv1.Deployment{}, &corev1.ConfigMap{}).Complete(reconcilerOf(mgr, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
				if w.Spec.Greeting == "rude" || warnsAlways {
					mgr.GetEventRecorder("widgets").Eventf(w, nil, corev1.EventTypeWarning, "Invalid", "Validate", "the greeting is not valid")
				}
				if w.Spec.Greeting == "rude" {
					return applyDeployment(ctx, c, w)
				}
				return each(applyDeployment, applying(func(w *Widget) *corev1.ConfigMap { return &corev1.ConfigMap{ObjectMeta: childOf(w)} }))(ctx, c, w)
			}))
		}}
		scenario := must(scenarios.Parse("steps", []byte(createDemo+"  - "+setting("spec.greeting: kind")+"\n  - "+setting("spec.greeting: rude"))))
		check(unstructured.SetNestedField(scenario.Steps[0].Apply.Object, "rude", "spec", "greeting"))
		r := must(judge.New(must(subject.Load(widgetSuite(picky)))).Judge(scenario, judge.Options{}))
		if r.Finding != nil {
			return r.Finding.Summary
		}
		return fmt.Sprint("refusals: ", r.Excused[result.Refused])
	}
	says(t, outcome(false), "refusals: 1")
	says(t, outcome(true), "ConfigMap demo is left over")
}

func TestAConditionThatIsAlwaysFalseCanStillTellOfARefusal(t *testing.T) {
	// It makes no ConfigMap for a greeting that it dislikes, and leaves one that is there.
	outcome := func(usually, disliking string) string {
		picky := operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			reason, body := disliking, pass(applyDeployment)
			if w.Spec.Greeting != "rude" {
				reason, body = usually, each(applyDeployment, applying(func(w *Widget) *corev1.ConfigMap { return &corev1.ConfigMap{ObjectMeta: childOf(w)} }))
			}
			if meta.SetStatusCondition(&w.Status.Conditions, metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, Reason: reason}) {
				return ctrl.Result{}, c.Status().Update(ctx, w)
			}
			return body(ctx, c, w)
		}, &appsv1.Deployment{}, &corev1.ConfigMap{})
		_, text := outcomeOf(t, widgetSuite(picky), setting("spec.greeting: rude"))
		return text
	}
	says(t, outcome("Waiting", "InvalidGreeting"), "refused 1")
	says(t, outcome("Waiting", "StillWaiting"), "ConfigMap demo is left over")
	says(t, outcome("ProbeFailed", "ProbeFailed"), "ConfigMap demo is left over")
}

func TestAReconcileThatAlwaysFailsOnAWriteIsNoPass(t *testing.T) {
	outcome := func(then func(ctx context.Context, c client.Client, config *corev1.ConfigMap) error, steps ...string) string {
		_, text := outcomeOf(t, widgetSuite(operatorOf(each(applyDeployment, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			config := &corev1.ConfigMap{ObjectMeta: childOf(w)}
			check(ctrl.SetControllerReference(w, config, scheme))
			return ctrl.Result{}, then(ctx, c, config)
		}), &appsv1.Deployment{}, &corev1.ConfigMap{})), steps...)
		return text
	}
	says(t, outcome(func(ctx context.Context, c client.Client, config *corev1.ConfigMap) error {
		return c.Create(ctx, config)
	}),
		"FAIL converges: each reconcile fails to create ConfigMap demo")
	says(t, outcome(func(ctx context.Context, c client.Client, config *corev1.ConfigMap) error {
		return c.Update(ctx, config)
	}),
		"inconclusive: the last state is not healthy", `configmaps "demo" not found`)
	says(t, outcome(func(ctx context.Context, c client.Client, config *corev1.ConfigMap) error {
		return client.IgnoreAlreadyExists(c.Create(ctx, config))
	}, editImage), "pass: 1 case")
}
