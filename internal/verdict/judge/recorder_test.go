package judge

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/trace"
)

// script writes by hand what an operator does after one step.
type script func(r *recorder, m moment)

// moment is what a script reacts to.
type moment struct {
	// name is the resource's, and spec its spec.
	name string
	spec map[string]any
	// isNew is true for its creation.
	isNew bool
	// fault is the kind of fault that has come since the last step, if any.
	fault             fault.Kind
	upgraded, resyncs bool
	seed              uint64
}

func (m moment) text(key string) string { text, _ := m.spec[key].(string); return text }

// recorder is an evidence.Source without a server: it keeps the objects that a script stores, and traces its writes.
type recorder struct {
	script  script
	objects []trace.Object
	next    play.Checkpoint
	run     *play.Recording
	actor   string
	within  *trace.Entry
	owner   client.Object
}

func (r *recorder) Admit([]trace.Object, *unstructured.Unstructured, []string) map[string]any {
	return nil
}

func (r *recorder) Recall(scenario scenarios.Scenario, options play.Options) (*evidence.Snapshot, error) {
	run, err := r.Play(scenario, options)
	all := evidence.Snapshots(run, nil)
	return all[len(all)-1], err
}

func (r *recorder) Play(scenario scenarios.Scenario, options play.Options) (*play.Recording, error) {
	r = &recorder{script: r.script, run: &play.Recording{Scenario: scenario}, next: play.Checkpoint{Pristine: true}}
	var m moment
	for i, step := range scenario.Steps {
		r.next.Step, r.actor, r.within = i, trace.User, nil
		only := ""
		switch {
		case step.Apply != nil:
			only, m.isNew = step.Apply.GetName(), r.find("Site", step.Apply.GetName()) == nil
			r.next.Pristine, r.next.Writes = r.next.Pristine && m.isNew, 1
			r.setInput(step.Apply)
			r.store(step.Apply.DeepCopy())
		case step.Delete != nil:
			r.next.Pristine, r.next.Writes, r.next.Deleted = false, 1, []*unstructured.Unstructured{r.find("Site", step.Delete.Name).(*unstructured.Unstructured)}
			r.dropInput(step.Delete.Name)
			r.collect(r.next.Deleted[0])
		case step.Fault != nil:
			m.fault, r.next.Pristine, r.next.Tampered = step.Fault.Kind, false, play.Tampers(*step.Fault)
			r.log(&trace.Entry{Kind: trace.Fault, Verb: string(m.fault)})
			if r.actor = trace.Intruder; play.Waits(*step.Fault) {
				continue
			} else if m.fault == fault.Remove {
				r.remove("ConfigMap", step.Fault.Name)
			}
		case step.Upgrade:
			m.upgraded, r.next.Upgraded, r.next.Pristine = true, true, false
		case step.Expect != nil:
			if r.find(step.Expect.Kind, step.Expect.Name) == nil {
				r.run.Last().Unmet = []play.Unmet{{Message: step.Expect.Name + " does not exist"}}
			}
			continue
		case !step.Settle:
			continue
		}
		r.react(m, only)
		m = moment{}
	}
	for i := 0; i < 2 && options.Epilogue; i++ {
		r.next.Resynced, r.next.Pristine = true, false
		r.react(moment{resyncs: true}, "")
	}
	if len(r.run.Checkpoints) == 0 {
		r.react(m, "")
	}
	return r.run, nil
}

// setInput keeps the oldest first, as a real run does.
func (r *recorder) setInput(o *unstructured.Unstructured) {
	r.next.Inputs = slices.Clone(r.next.Inputs)
	if i := slices.IndexFunc(r.next.Inputs, func(in *unstructured.Unstructured) bool { return play.Same(in, o) }); i >= 0 {
		r.next.Inputs[i] = o
	} else {
		r.next.Inputs = append(r.next.Inputs, o)
	}
}

func (r *recorder) dropInput(name string) {
	r.next.Inputs = slices.DeleteFunc(slices.Clone(r.next.Inputs), func(in *unstructured.Unstructured) bool { return in.GetName() == name })
}

// react runs the script for one resource or for all, and takes a checkpoint.
func (r *recorder) react(m moment, only string) {
	for _, in := range r.next.Inputs {
		if only == "" || only == in.GetName() {
			r.actor, r.within, r.owner = trace.Operator, nil, r.find("Site", in.GetName())
			r.within = r.log(&trace.Entry{Kind: trace.Reconcile, Name: in.GetName()})
			m.name, m.spec = in.GetName(), in.Object["spec"].(map[string]any)
			m.seed = r.run.Scenario.Seed
			r.script(r, m)
		}
	}
	c := r.next
	c.State.Objects = slices.Clone(r.objects)
	r.run.Checkpoints = append(r.run.Checkpoints, &c)
	r.next.Span, r.next.Happened, r.next.Unrest = nil, play.Happened{}, nil
}

func (r *recorder) log(e *trace.Entry) *trace.Entry {
	e.Actor, e.Within, e.At = r.actor, r.within, time.Duration(len(r.run.Trace))
	r.run.Trace, r.next.Span = append(r.run.Trace, e), append(r.next.Span, e)
	return e
}

func (r *recorder) index(kind, name string) int {
	return slices.IndexFunc(r.objects, func(o trace.Object) bool { return view.KindAndName(o) == kind+" "+name })
}

func (r *recorder) find(kind, name string) client.Object {
	if i := r.index(kind, name); i >= 0 {
		return r.objects[i].Object
	}
	return nil
}

func (r *recorder) write(verb string, c trace.Change) {
	r.log(&trace.Entry{
		Kind: trace.Request, Verb: verb, Resource: c.Resource.Resource, Namespace: c.GetNamespace(), Name: c.GetName(), Code: http.StatusOK, Changes: []trace.Change{c},
	})
}

// store creates or updates an object, unless it is as it should be.
func (r *recorder) store(o client.Object) {
	if kinds, _, err := native.Scheme.ObjectKinds(o); err == nil {
		o.GetObjectKind().SetGroupVersionKind(kinds[0])
	}
	o.SetNamespace(metav1.NamespaceDefault)
	kind := o.GetObjectKind().GroupVersionKind()
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	i := r.index(kind.Kind, o.GetName())
	if i < 0 {
		o.SetUID(types.UID(rand.Text()))
		r.objects = append(r.objects, trace.Object{Object: o, Resource: plural, Creator: r.actor})
		r.write("create", trace.Change{Type: watch.Added, Object: r.objects[len(r.objects)-1]})
		return
	}
	old := r.objects[i].Object
	if o.SetUID(old.GetUID()); !reflect.DeepEqual(old, o) {
		r.objects[i].Object = o
		r.write("update", trace.Change{Type: watch.Modified, Object: r.objects[i], Old: old})
	}
}

// own stores a child of the resource that is being reconciled.
func (r *recorder) own(o client.Object) {
	o.SetOwnerReferences([]metav1.OwnerReference{{Kind: "Site", Name: r.owner.GetName(), UID: r.owner.GetUID(), Controller: new(true)}})
	r.store(o)
}

func (r *recorder) remove(kind, name string) {
	if i := r.index(kind, name); i >= 0 {
		o := r.objects[i]
		r.objects = slices.Delete(r.objects, i, i+1)
		r.write("delete", trace.Change{Type: watch.Deleted, Object: o, Old: o.Object})
	}
}

func (r *recorder) collect(owner client.Object) {
	r.remove("Site", owner.GetName())
	for _, o := range slices.Clone(r.objects) {
		if metav1.IsControlledBy(o, owner) {
			r.remove(o.GetObjectKind().GroupVersionKind().Kind, o.GetName())
		}
	}
}

// say sets the status of the resource that is being reconciled.
func (r *recorder) say(status map[string]any) {
	site := r.owner.(*unstructured.Unstructured).DeepCopy()
	site.Object["status"] = status
	r.store(site)
}

// reject records a write that the server refuses.
func (r *recorder) reject(resource, name string, err *apierrors.StatusError) {
	r.log(&trace.Entry{
		Kind: trace.Request, Verb: "update", Resource: resource, Namespace: metav1.NamespaceDefault, Name: name,
		Code: int(err.ErrStatus.Code), Message: err.Error(), Status: &err.ErrStatus,
	})
}

// runPod replaces a Pod that differs from the one that is wanted.
func (r *recorder) runPod(pod *corev1.Pod) {
	if old := r.find("Pod", pod.Name); old != nil && fieldpath.Differ(view.Content(old), view.Content(pod)) {
		r.remove("Pod", pod.Name)
	}
	r.own(pod)
}

func podOf(name, image string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image}}},
		Status: corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
	}
}

func configOf(name, value string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"value": value}}
}

// site is the step that applies a resource. Its spec is given in YAML's flow style, without the braces.
func site(name, spec string) scenarios.Step {
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{apiVersion: example.com/v1, kind: Site, metadata: {name: %s}, spec: {%s}}", name, spec))
	o := &unstructured.Unstructured{}
	if err = cmp.Or(err, o.UnmarshalJSON(data)); err != nil {
		panic(err)
	}
	return scenarios.Step{Apply: o}
}

func decide(t *testing.T, settings suite.Suite, s script, steps ...scenarios.Step) result.Result {
	t.Helper()
	crd := &apiextensionsv1.CustomResourceDefinition{}
	crd.Spec.Group, crd.Spec.Names.Kind = "example.com", "Site"
	under := &subject.Subject{Suite: settings, CRDs: []*apiextensionsv1.CustomResourceDefinition{crd}}
	r, err := Decide(&evidence.Case{Source: &recorder{script: s}, Subject: under, Scenario: scenarios.Scenario{Steps: steps}}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	r.RequireEvidence()
	return r
}
