package judge

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/fault"
)

var (
	create    = site("shop", "image: app1, motd: hello")
	editImage = site("shop", "image: app2, motd: hello")
	editMotd  = site("shop", "image: app1, motd: howdy")
	deletion  = scenarios.Step{Delete: &scenarios.Delete{Ref: scenarios.Ref{Kind: "Site", Name: "shop"}}}
	crash     = scenarios.Step{Fault: &fault.Fault{Kind: fault.Crash}}
)

func steps(all ...scenarios.Step) []scenarios.Step { return all }

// plain is a correct operator: one Pod and one ConfigMap.
func plain(r *recorder, m moment) {
	r.own(configOf(m.name, m.text("motd")))
	r.runPod(podOf(m.name, m.text("image")))
}

func createsOnly(r *recorder, m moment) {
	if m.isNew {
		plain(r, m)
	}
}

// with runs more after plain.
func with(more script) script {
	return func(r *recorder, m moment) {
		plain(r, m)
		more(r, m)
	}
}

// when runs one script at the moments that is accepts, and another at all others.
func when(is func(moment) bool, then, otherwise script) script {
	return func(r *recorder, m moment) {
		if is(m) {
			then(r, m)
		} else {
			otherwise(r, m)
		}
	}
}

func nothing(*recorder, moment) {}
func faulted(m moment) bool     { return m.fault != "" }
func isNew(m moment) bool       { return m.isNew }
func hasApp2(m moment) bool     { return m.text("image") == "app2" }

func restartsPod(r *recorder, m moment) {
	r.remove("Pod", m.name)
	plain(r, m)
}

func withDigest(digestOf func(moment) string) script {
	return func(r *recorder, m moment) {
		r.own(configOf(m.name, m.text("motd")))
		pod := podOf(m.name, m.text("image"))
		pod.Annotations = map[string]string{"checksum": fmt.Sprintf("%x", sha256.Sum256([]byte(digestOf(m))))}
		source := &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: m.name}}
		pod.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: source}}
		r.runPod(pod)
	}
}

func motd(m moment) string { return m.text("motd") }

func claim(r *recorder, m moment) {
	c := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: m.name}}
	c.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(cmp.Or(m.text("size"), "1Gi"))}
	r.store(c)
}

func newPassword(r *recorder, m moment) {
	r.own(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: m.name}, Data: map[string][]byte{"password": []byte(rand.Text())}})
}

// rolls runs three Pods, and takes so many down at once.
func rolls(atOnce int) script {
	return func(r *recorder, m moment) {
		for batch := range slices.Chunk([]string{"a", "b", "c"}, atOnce) {
			for _, name := range batch {
				if old := r.find("Pod", name); old != nil && old.(*corev1.Pod).Spec.Containers[0].Image != m.text("image") {
					r.remove("Pod", name)
				}
			}
			for _, name := range batch {
				r.own(podOf(name, m.text("image")))
			}
		}
	}
}

func randomService(r *recorder, _ moment) {
	r.own(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: strings.ToLower(rand.Text())}})
}

func job(r *recorder, m moment) {
	spec := batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: podOf("", m.text("image")).Spec}}
	r.own(&batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: m.name + "-" + m.text("image")}, Spec: spec})
}

func invalid(cause *field.Error) *apierrors.StatusError {
	return apierrors.NewInvalid(schema.GroupKind{Kind: "ConfigMap"}, "shop", field.ErrorList{cause})
}

func TestEachPropertyOnAGoodAndABadRecording(t *testing.T) {
	tested := map[suite.Property]bool{suite.Quiet: true, suite.IgnoredField: true} // advisories never fail
	for _, test := range []struct {
		property  suite.Property
		says      string
		steps     []scenarios.Step
		good, bad script
	}{
		{suite.NoPanic, "out of range", steps(create), plain, func(r *recorder, _ moment) {
			r.next.Unrest = &sim.Unrest{Cause: sim.Panicked, Detail: "index out of range"}
		}},
		{suite.Converges, "rewrites data.value", steps(create), plain, with(func(r *recorder, _ moment) { r.own(configOf("clock", rand.Text())) })},
		{suite.Converges, "deleted ConfigMap shop 9 times", steps(create, editMotd), plain, with(func(r *recorder, m moment) {
			for i := 0; i < 9 && !m.isNew && !m.resyncs; i++ {
				r.remove("ConfigMap", m.name)
				plain(r, m)
			}
		})},
		{suite.Permitted, "lacks a permission", steps(create), plain, with(func(r *recorder, _ moment) {
			r.reject("secrets", "x", apierrors.NewForbidden(corev1.Resource("secrets"), "x", errors.New(`User "op" cannot update resource "secrets"`)))
		})},
		{suite.Valid, "keeps rejecting", steps(create), plain, with(func(r *recorder, _ moment) {
			r.reject("services", "shop", invalid(field.Required(field.NewPath("spec", "ports"), "")))
		})},
		{suite.Expect, "does not exist", steps(create, scenarios.Step{Expect: &scenarios.Expect{Ref: scenarios.Ref{Kind: "Pod", Name: "shop"}}}), plain, nothing},
		{suite.Deterministic, "different orders", steps(create), plain, func(r *recorder, m moment) {
			for _, args := range [][]string{{"a", "b"}, {"b", "a"}} {
				pod := podOf(m.name, "app")
				pod.Spec.Containers[0].Args = args
				r.runPod(pod)
			}
		}},
		{suite.Rollout, `is still "app1"`, steps(create, editImage), plain, createsOnly},
		{suite.Rollout, "workingDir = unset", steps(create, editImage), plain, func(r *recorder, m moment) {
			if pod := podOf(m.name, m.text("image")); m.isNew {
				pod.Spec.Containers[0].WorkingDir = "/srv"
				r.runPod(pod)
			} else if !m.resyncs {
				r.runPod(pod)
			}
		}},
		{suite.Rollout, "keeps the old digest", steps(create, editMotd), withDigest(motd), when(isNew, withDigest(motd), func(r *recorder, m moment) {
			r.own(configOf(m.name, m.text("motd")))
		})},
		{suite.Rollout, "did not change", steps(create, site("shop", "image: app1, motd: hello, unused: x")), plain, restartsPod},
		{suite.Fresh, "never reached ConfigMap shop", steps(create, editMotd), plain, createsOnly},
		{suite.Fresh, "never reached Job", steps(create, editImage), job, when(isNew, job, nothing)},
		{suite.CleansUp, "ConfigMap shop-notes is left over", steps(create, deletion), plain, with(func(r *recorder, m moment) {
			r.store(configOf(m.name+"-notes", ""))
		})},
		{suite.Upgrade, "was upgraded", steps(create, scenarios.Step{Upgrade: true}), plain, when(func(m moment) bool { return m.upgraded }, restartsPod, plain)},
		{suite.Heals, "is missing", steps(create, scenarios.Step{Fault: &fault.Fault{Kind: fault.Remove, Name: "shop"}}), plain, when(faulted, nothing, plain)},
		{suite.Recovers, `image = "app1"`, steps(create, crash, editImage), plain, when(faulted, nothing, plain)},
		{suite.Recovers, "deleted Pod shop", steps(create, crash, editMotd), plain, when(faulted, restartsPod, plain)},
		{suite.Recovers, "created 2 Pods", steps(create, crash, editImage), plain, with(when(faulted, func(r *recorder, _ moment) {
			r.own(podOf("surplus", "app"))
			r.remove("Pod", "surplus")
		}, nothing))},
		{suite.Recovers, "there are 2 of Service", steps(crash, create), when(isNew, randomService, nothing), func(r *recorder, m moment) {
			when(isNew, randomService, nothing)(r, m)
			when(faulted, randomService, nothing)(r, m)
		}},
		{suite.Recovers, "stays at 1Gi", steps(site("shop", "size: 1Gi"), crash, site("shop", "size: 2Gi")), claim, when(faulted, nothing, claim)},
		{suite.KeepsData, "deleted PersistentVolumeClaim", steps(create, crash, editImage), with(claim), with(func(r *recorder, m moment) {
			if faulted(m) {
				r.remove("PersistentVolumeClaim", m.name)
			}
			claim(r, m)
		})},
		{suite.KeepsData, "new data.password", steps(create, crash, editImage), with(when(isNew, newPassword, nothing)),
			with(when(func(m moment) bool { return m.isNew || faulted(m) }, newPassword, nothing))},
		{suite.Available, "2 of 3 Pods", steps(create, crash, editImage), rolls(1), when(faulted, rolls(2), rolls(1))},
		{suite.Independent, "both want ConfigMap shop-notes", steps(create, site("shop-notes", "image: app1")), plain, with(func(r *recorder, m moment) {
			if r.find("ConfigMap", m.name+"-notes") == nil {
				r.own(configOf(m.name+"-notes", ""))
			}
		})},
		{suite.Independent, "when it is alone", steps(create, site("blog", "image: app1")), plain, func(r *recorder, m moment) {
			if len(r.next.Inputs) == 1 {
				plain(r, m)
			}
		}},
		{suite.Independent, "belongs to blog", steps(create, site("blog", "image: app1"), editMotd), plain, with(func(r *recorder, m moment) {
			if other := r.find("ConfigMap", "blog"); other != nil && m.text("motd") == "howdy" && !m.isNew {
				r.remove("ConfigMap", "blog")
				r.store(other.DeepCopyObject().(client.Object))
			}
		})},
	} {
		tested[test.property] = true
		t.Run(string(test.property)+"/"+test.says, func(t *testing.T) {
			if r := decide(t, suite.Suite{}, test.good, test.steps...); r.Verdict != result.Pass {
				t.Errorf("the good recording: %s %s %+v", r.Verdict, r.Reason, r.Finding)
			}
			r := decide(t, suite.Suite{}, test.bad, test.steps...)
			if r.Finding == nil || r.Finding.Property != test.property || !strings.Contains(r.Finding.Summary, test.says) {
				t.Errorf("the bad recording: %s %s %+v", r.Verdict, r.Reason, r.Finding)
			}
			if r := decide(t, suite.Suite{Off: []suite.Property{test.property}}, test.bad, test.steps...); r.Finding != nil && r.Finding.Property == test.property {
				t.Errorf("it fails though it is off: %s", r.Finding.Summary)
			}
		})
	}
	for _, p := range suite.Properties() {
		if !tested[p] {
			t.Errorf("%s has no recording on which it fails", p)
		}
	}
}
