package judge

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/settle/settle/internal/base/secrets"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

func saying(status string, s script) script {
	return func(r *recorder, m moment) {
		s(r, m)
		r.say(site("x", status).Apply.Object["spec"].(map[string]any))
	}
}

func failingWith(message string, s script) script {
	return func(r *recorder, m moment) {
		s(r, m)
		r.within.Message = message
	}
}

// lateStart has a resource that takes effect only after a younger one.
var lateStart = steps(site("shop", "motd: hello"), site("pool", "image: app1"), create)

// drawsOnPool does nothing without an image. It names a resource's ConfigMap for whether the pool was there first.
func drawsOnPool(r *recorder, m moment) {
	if m.text("image") != "" && r.find("Pod", m.name) == nil {
		r.own(configOf(fmt.Sprint(m.name, "-pooled-", r.find("Pod", "pool") != nil), ""))
		r.runPod(podOf(m.name, m.text("image")))
	}
}

// Each excuse is earned in one recording, and must not hide the bug in a similar one.
func TestAnExcuseIsEarnedByComparison(t *testing.T) {
	refuses := saying("phase: Invalid", nothing)
	rejected := func(cause *field.Error) script {
		return when(isNew, plain, saying("phase: Failed", func(r *recorder, _ moment) { r.reject("configmaps", "shop", invalid(cause)) }))
	}
	value := field.NewPath("data", "value")
	isPaused := func(m moment) bool { return m.spec["paused"] == true && !m.isNew }
	stamped := func(stamp func(moment) string) script {
		return func(r *recorder, m moment) {
			if pod := podOf(m.name, m.text("image")); !m.resyncs {
				pod.Spec.Containers[0].WorkingDir = stamp(m)
				r.runPod(pod)
			}
		}
	}
	onUpdate := func(created, updated string) script {
		return stamped(func(m moment) string { return map[bool]string{true: created, false: updated}[m.isNew] })
	}
	for _, test := range []struct {
		name        string
		excuse      result.Excuse
		steps       []scenarios.Step
		earned, bug script
	}{
		{"a condition that sounds bad and is routine", result.Refused, steps(create, editImage),
			when(hasApp2, refuses, plain), saying(`conditions: [{type: FailoverReady, status: "True"}]`, createsOnly)},
		{"a message that sounds bad and is routine", result.Refused, steps(create, editImage),
			when(hasApp2, refuses, plain), saying("message: Reconciled with no errors", createsOnly)},
		{"a complaint in words of the operator's own", result.Refused, steps(create, editImage),
			when(hasApp2, saying(`conditions: [{type: Ready, status: "False", reason: TooNew}]`, nothing), saying(`conditions: [{type: Ready, status: "True"}]`, plain)),
			when(isNew, saying(`conditions: [{type: Ready, status: "True"}]`, plain), saying(`conditions: [{type: Ready, status: "False", reason: Updating}]`, nothing))},
		{"a complaint about a spec that is carried out", result.Refused, steps(create, editImage),
			when(hasApp2, refuses, plain), when(hasApp2, saying("message: app2 is unsupported from June", createsOnly), plain)},
		{"a declined edit, and one that is left half done", result.Refused, steps(create, editImage),
			when(isNew, plain, refuses), when(isNew, plain, saying("phase: Failed", func(r *recorder, m moment) { r.remove("Pod", m.name) }))},
		{"an immutable field, and an update that is invalid", result.Refused, steps(create, editMotd),
			rejected(field.Invalid(value, "howdy", "field is immutable")), rejected(field.Forbidden(value, "may not be used with motd"))},
		{"an immutable field that the edit did not change", result.Refused, steps(create, editMotd),
			rejected(field.Invalid(value, "howdy", "field is immutable")), rejected(field.Invalid(field.NewPath("data", "other"), "", "field is immutable"))},
		{"a pause", result.Held, steps(create, site("shop", "image: app2, motd: hello, paused: true")), when(isPaused, nothing, plain), createsOnly},
		{"a random value", result.Random, steps(create, editImage), stamped(func(moment) string { return rand.Text() }), onUpdate("/srv", "/tmp")},
		{"a random value that follows the seed", result.Random, steps(create, editImage),
			stamped(func(m moment) string { return fmt.Sprint(m.seed, m.isNew) }), onUpdate("/srv", "/tmp")},
		{"a value that only an update adds", result.History, steps(create, editImage), onUpdate("", "/tmp"), onUpdate("/srv", "")},
		{"a calm run that keeps Pods up by luck", result.Random, steps(create, crash, editImage),
			when(func(m moment) bool { return m.seed == 0 && !faulted(m) }, rolls(2), rolls(3)), when(faulted, rolls(3), rolls(2))},
		{"a resource that an edit puts after another, and one that the other does not watch", result.History, lateStart,
			drawsOnPool, func(r *recorder, m moment) {
				if drawsOnPool(r, m); m.name == "pool" && m.isNew && r.find("Pod", "shop") == nil {
					r.own(configOf("no-shop", ""))
				}
			}},
		{"a creation that makes nothing", result.NoReference, steps(create, editImage), when(hasApp2, nothing, plain), createsOnly},
	} {
		t.Run(test.name, func(t *testing.T) {
			if r := decide(t, suite.Suite{}, test.earned, test.steps...); r.Finding != nil || r.Excused[test.excuse] == 0 {
				t.Errorf("want the excuse %s, got %s %s %v %+v", test.excuse, r.Verdict, r.Reason, r.Excused, r.Finding)
			}
			if r := decide(t, suite.Suite{}, test.bug, test.steps...); r.Finding == nil {
				t.Errorf("the bug is hidden: %s %s %v", r.Verdict, r.Reason, r.Excused)
			}
		})
	}
}

func TestTheOrderOfCreationDoesNotHideAnUnwatchedTemplate(t *testing.T) {
	namedByTemplate := func(r *recorder, m moment) {
		if m.name == "shop" && m.isNew {
			name := "usual"
			if template := r.find("Site", "template"); template != nil {
				name, _, _ = unstructured.NestedString(template.(*unstructured.Unstructured).Object, "spec", "motd")
			}
			r.own(configOf(name, ""))
		}
	}
	if r := decide(t, suite.Suite{}, namedByTemplate, site("template", "motd: usual"), create, site("template", "motd: special")); r.Finding == nil {
		t.Errorf("the bug is hidden: %s %s %v", r.Verdict, r.Reason, r.Excused)
	}
}

func TestAWordIsNoHold(t *testing.T) {
	for _, more := range []string{"aws: {partition: aws}", "backup: {suspend: true}", "disk: {partition: 2}", "policy: OnDelete"} {
		r := decide(t, suite.Suite{}, createsOnly, site("shop", "image: app1, "+more), site("shop", "image: app2, "+more))
		if r.Finding == nil || r.Finding.Property != suite.Rollout {
			t.Errorf("with %s: got %s %s %v", more, r.Verdict, r.Reason, r.Excused)
		}
	}
}

func TestNoEmptyPass(t *testing.T) {
	refusesEdits := when(isNew, plain, saying("phase: Error", nothing))
	for _, test := range []struct {
		reason string
		script script
		steps  []scenarios.Step
	}{
		{"made no child", nothing, steps(create, editImage)},
		{"made no child", nothing, steps(create, site("blog", "image: app1"), deletion)},
		{"made no child", plain, steps(scenarios.Step{Settle: true})},
		{"refused the specs", refusesEdits, steps(create, editImage)},
		{"cannot reach something", when(isNew, plain, failingWith("dial tcp 10.0.0.1:6379: network is unreachable", nothing)), steps(create, editImage)},
		{"even when created afresh", failingWith("no such kind", createsOnly), steps(create, editImage)},
	} {
		if r := decide(t, suite.Suite{}, test.script, test.steps...); r.Verdict != result.Inconclusive || !strings.Contains(r.Reason, test.reason) {
			t.Errorf("got %s (%s), want it inconclusive because of %q", r.Verdict, r.Reason, test.reason)
		}
	}
	expected := scenarios.Step{Expect: &scenarios.Expect{Ref: scenarios.Ref{Kind: "Pod", Name: "shop"}}}
	if r := decide(t, suite.Suite{}, refusesEdits, create, editImage, expected); r.Verdict != result.Pass {
		t.Errorf("a refusal with an expect step: got %s (%s)", r.Verdict, r.Reason)
	}
}

func TestAQuestionIsAskedUntilItIsAnswered(t *testing.T) {
	secretStays := func(r *recorder, m moment) {
		claim(r, m)
		r.store(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: m.name}})
	}
	for q, test := range map[suite.Question]struct {
		script script
		steps  []scenarios.Step
	}{
		suite.DeclinedEdit:     {when(isNew, plain, saying("phase: Refused", nothing)), steps(create, editImage)},
		suite.RestartTrigger:   {withDigest(func(m moment) string { return m.text("at") }), steps(create, site("shop", "image: app1, motd: hello, at: noon"))},
		suite.RestartForConfig: {when(func(m moment) bool { return m.resyncs }, plain, restartsPod), steps(create, editMotd)},
		suite.NoRestart:        {withDigest(func(moment) string { return "" }), steps(create, editMotd)},
		suite.KeptClaimSize:    {when(isNew, claim, nothing), steps(site("shop", "size: 1Gi"), site("shop", "size: 2Gi"))},
		suite.KeptJob:          {with(when(isNew, job, nothing)), steps(create, editImage)},
		suite.KeptSecret:       {with(secretStays), steps(create, deletion)},
		suite.SharedChild:      {with(func(r *recorder, _ moment) { r.store(configOf("store", "")) }), steps(create, deletion)},
		suite.OnePerNamespace: {
			with(when(isNew, func(r *recorder, m moment) { r.own(configOf("lock", m.name)) }, nothing)), steps(create, site("blog", "image: app1")),
		},
	} {
		t.Run(string(q), func(t *testing.T) {
			if r := decide(t, suite.Suite{}, test.script, test.steps...); r.Finding != nil || len(r.Questions) != 1 || r.Questions[0].Name != q {
				t.Errorf("unanswered: got %+v and %+v", r.Questions, r.Finding)
			}
			if r := decide(t, suite.Suite{Strict: true, Accept: []suite.Question{q}}, test.script, test.steps...); r.Finding != nil || len(r.Questions) > 0 {
				t.Errorf("accepted: got %+v and %+v", r.Questions, r.Finding)
			}
			for _, rule := range []suite.Suite{{Require: []suite.Question{q}}, {Strict: true}} {
				if r := decide(t, rule, test.script, test.steps...); r.Finding == nil {
					t.Errorf("as a rule: got %s (%s)", r.Verdict, r.Reason)
				}
			}
		})
	}
}

func TestOneBugHasOneCause(t *testing.T) {
	wholePod := func(r *recorder, m moment) {
		pod := podOf(m.name, m.text("image"))
		pod.Spec.Hostname, pod.Spec.Subdomain = m.text("host"), m.text("domain")
		r.runPod(pod)
	}
	onlyImage := func(r *recorder, m moment) {
		if old := r.find("Pod", m.name); old == nil || old.(*corev1.Pod).Spec.Containers[0].Image != m.text("image") {
			wholePod(r, m)
		}
	}
	causes := func(s script) int {
		found := map[string]bool{}
		for _, spec := range []string{"host: two, domain: one", "host: one, domain: two"} {
			found[decide(t, suite.Suite{}, s, site("shop", "image: app1, host: one, domain: one"), site("shop", "image: app1, "+spec)).Finding.Cause] = true
		}
		return len(found)
	}
	if never, some := causes(when(isNew, wholePod, nothing)), causes(onlyImage); never != 1 || some != 2 {
		t.Errorf("two missed fields have %d causes if no edit arrives and %d if one does, want 1 and 2", never, some)
	}

	crashOf := func(name, message string) string {
		return decide(t, suite.Suite{}, func(r *recorder, _ moment) {
			r.next.Unrest = &sim.Unrest{Cause: sim.Exited, Detail: "the operator exited (exit status 1): " + message}
		}, site(name, "image: app1")).Finding.Cause
	}
	if a, b := crashOf("shop", "no slot 3 for default/shop"), crashOf("blog", "no slot 12 for default/blog"); a != b {
		t.Errorf("one crash has the causes %q and %q", a, b)
	}
	if a, b := crashOf("shop", "KeyError: 'tls'"), crashOf("shop", "ZeroDivisionError"); a == b {
		t.Errorf("two crashes share the cause %q", a)
	}
}

func TestAFindingHoldsNoSecret(t *testing.T) {
	const before, after = "kT4x9QmZ2vLp8RwY", "b7HnC3sJ6dFg1XeU"
	secrets.LearnValue("db/old", before)
	secrets.LearnValue("db/new", after)
	defer secrets.ForgetRuns()
	// The secret straddles the place at which a value is cut, and only its end differs.
	long := func(secret string) scenarios.Step {
		return site("shop", "image: app1, motd: "+strings.Repeat("x", 63)+"-"+secret+strings.Repeat("-y", 40))
	}
	crashes := func(r *recorder, _ moment) {
		r.next.Unrest = &sim.Unrest{Cause: sim.Exited, Detail: "cannot log in with " + before}
	}
	missed := decide(t, suite.Suite{}, createsOnly, long(before), long(after)).Finding
	text := fmt.Sprint(missed.Summary, missed.Story, missed.Blame, decide(t, suite.Suite{}, crashes, create).Finding.Cause)
	for _, piece := range []string{before[:4], after[:4], "QmZ", "HnC"} {
		if strings.Contains(text, piece) {
			t.Errorf("%s is in %s", piece, text)
		}
	}
}

func TestAHangInAProcessOfItsOwnIsNotFatal(t *testing.T) {
	for _, contained := range []bool{false, true} {
		f := decide(t, suite.Suite{}, func(r *recorder, _ moment) { r.next.Unrest = &sim.Unrest{Cause: sim.Stuck, Contained: contained} }, create).Finding
		if f.Property != suite.Converges || f.Fatal == contained || (f.Remedy == "") != contained {
			t.Errorf("contained: %v, but got %+v", contained, f)
		}
	}
}

func TestALastingErrorOutlivesLaterBursts(t *testing.T) {
	refuses := func(r *recorder, _ moment) {
		r.within.Message, r.within.Lasting = "app2 is out of stock", true
		r.log(&trace.Entry{Kind: trace.Reconcile, Name: r.within.Name})
	}
	if r := decide(t, suite.Suite{}, when(hasApp2, refuses, plain), create, editImage); r.Counts.Refused != 1 {
		t.Errorf("got %+v and %+v, want a refusal", r.Counts, r.Finding)
	}
}
