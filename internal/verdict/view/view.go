// Package view reduces a cluster's state to what can be compared between runs:
// the operator's children and their Pods, less what Kubernetes makes up anew
// each time.
package view

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubectl/pkg/util/podutils"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

// Child is an object that the operator wrote, or a Pod made from one.
type Child struct {
	trace.Object
	Kind string
	// Slot names its place, the same in every run. Children with generated names share one.
	Slot string
	// Content is its labels, annotations and spec or data.
	Content map[string]any
	// Digests are the labels and annotations, of it or its template, that hold a hash.
	Digests map[string]any
	// Workload is the operator's child from which Kubernetes made this Pod, if it did.
	Workload *Child
}

// View is the children at one moment.
type View struct {
	// Pods are those meant to keep running. Others is everything else.
	Pods, Others []*Child
	// Jobs are the operator's. They come and go, so they are in neither of those.
	Jobs []*Child
	// Claims are those that the operator made, which are among Others too, and those that Kubernetes made for it.
	Claims []*Child
	// Custom are the user's custom resources, live.
	Custom []*unstructured.Unstructured
	State  sim.State
}

// history are the kinds that record the past, so that two runs never agree on them.
var history = []string{"Event", "Lease", "ControllerRevision", "Job"}

// New builds the view of a state. A hash among the inputs' values is the
// user's, and so no digest. effective, if set, edits a copy of each Pod.
func New(state sim.State, inputs []*unstructured.Unstructured, effective func(*corev1.Pod)) *View {
	v := &View{State: state}
	given := map[string]bool{}
	for _, in := range inputs {
		fieldpath.Walk(in.Object, func(_ fieldpath.Path, value any) {
			if text, ok := value.(string); ok {
				given[text] = true
			}
		})
	}
	byUID, children := map[types.UID]trace.Object{}, map[types.UID]*Child{}
	for _, o := range state.Objects {
		byUID[o.GetUID()] = o
		kind := o.GetObjectKind().GroupVersionKind().Kind
		if custom, ok := o.Object.(*unstructured.Unstructured); ok && o.Creator == trace.User && kind != "CustomResourceDefinition" {
			v.Custom = append(v.Custom, custom)
		}
		if kind == "PersistentVolumeClaim" && o.Creator != trace.User && o.Creator != trace.Server {
			v.Claims = append(v.Claims, newChild(o, given, nil))
		}
		if o.Creator == trace.Operator && kind == "Job" {
			v.Jobs = append(v.Jobs, newChild(o, given, nil))
		}
		if o.Creator == trace.Operator && kind != "Pod" && !slices.Contains(history, kind) {
			c := newChild(o, given, nil)
			v.Others, children[o.GetUID()] = append(v.Others, c), c
		}
	}
	for _, o := range state.Objects {
		if _, isPod := o.Object.(*corev1.Pod); !isPod {
			continue
		}
		workload := children[maker(o, byUID).GetUID()]
		if o.Creator != trace.Operator && (workload == nil || workload.Kind == "CronJob") || isEvicted(o) {
			continue
		}
		pod := newChild(o, given, effective)
		if pod.Workload = workload; workload != nil && !pod.Named() {
			pod.Slot = "Pod of " + workload.Slot
		}
		v.Pods = append(v.Pods, pod)
	}
	return v
}

// isEvicted is true for what the kubelet leaves of a Pod. It may stay, as it does under a ReplicaSet, but it counts for nothing.
func isEvicted(o trace.Object) bool { return o.Object.(*corev1.Pod).Status.Reason == "Evicted" }

// maker follows controller references up to the first object that the operator created.
func maker(o trace.Object, byUID map[types.UID]trace.Object) trace.Object {
	for range 10 { // owners can form a cycle
		owner := metav1.GetControllerOfNoCopy(o)
		if o.Creator == trace.Operator || owner == nil || byUID[owner.UID].Object == nil {
			break
		}
		o = byUID[owner.UID]
	}
	return o
}

// Named reports whether c's name was chosen, and not generated. A StatefulSet's Pods have both.
func (c *Child) Named() bool {
	owner := metav1.GetControllerOfNoCopy(c)
	return c.GetGenerateName() == "" || c.Kind == "Pod" && owner != nil && owner.Kind == "StatefulSet"
}

var numbers = regexp.MustCompile(`\d+`)

// Family is the slot without its numbers. Operators that number their Pods may
// end at other numbers after an edit.
func (c *Child) Family() string { return numbers.ReplaceAllString(c.Slot, "#") }

func (c *Child) String() string {
	if c.Kind == "Pod" && !c.Named() && c.Workload != nil {
		return "a Pod of " + c.Workload.String()
	}
	if !c.Named() {
		return c.Kind + " " + c.GetGenerateName() + "*"
	}
	return c.Kind + " " + c.GetName()
}

// KindAndName names any object in a report.
func KindAndName(o trace.Object) string {
	return o.GetObjectKind().GroupVersionKind().Kind + " " + o.GetName()
}

// At returns the value at path in c's content. c may be nil.
func (c *Child) At(path fieldpath.Path) any {
	if c == nil {
		return nil
	}
	value, _ := path.Get(c.Content)
	return value
}

// Pod returns c as a Pod, which it must be.
func (c *Child) Pod() *corev1.Pod { return c.Object.Object.(*corev1.Pod) }

// Ready reports whether a Pod is ready or has done its work.
func (c *Child) Ready() bool {
	pod := c.Pod()
	return pod.DeletionTimestamp == nil && (pod.Status.Phase == corev1.PodSucceeded || podutils.IsPodReady(pod))
}

// Template returns the Pod template from which c was made, as its workload has it now.
func (c *Child) Template() any {
	return c.Workload.At(TemplatePath)
}

// Partition returns the ordinal below which a StatefulSet does not roll. It is 0 for any other child.
func (c *Child) Partition() int64 {
	partition, _ := c.At(fieldpath.MustParse("spec.updateStrategy.rollingUpdate.partition")).(int64)
	return partition
}

// Size returns the storage that c, which must be a claim, asks for.
func (c *Child) Size() *resource.Quantity {
	return c.Object.Object.(*corev1.PersistentVolumeClaim).Spec.Resources.Requests.Storage()
}

// All returns the other children and then the Pods.
func (v *View) All() []*Child { return slices.Concat(v.Others, v.Pods) }

// IsEmpty reports whether the operator has made nothing.
func (v *View) IsEmpty() bool { return len(v.Others)+len(v.Pods)+len(v.Jobs) == 0 }

// InSlot returns the children in a slot.
func (v *View) InSlot(slot string) []*Child {
	from := v.Others
	if strings.HasPrefix(slot, "Pod ") {
		from = v.Pods
	}
	return slices.DeleteFunc(slices.Clone(from), func(c *Child) bool { return c.Slot != slot })
}

// Closest returns the child in c's slot that is most like it, and how c differs
// from that: each difference's Old is that child's and New is c's.
func (v *View) Closest(c *Child) (closest *Child, differences []fieldpath.Difference) {
	return Closest(v.InSlot(c.Slot), c)
}

// Closest is View.Closest among any children.
func Closest(among []*Child, c *Child) (closest *Child, differences []fieldpath.Difference) {
	for _, other := range among {
		if d := fieldpath.Diff(other.Content, c.Content); closest == nil || len(d) < len(differences) {
			if closest, differences = other, d; len(d) == 0 {
				break
			}
		}
	}
	return closest, differences
}

// Has reports whether the very object c is in v.
func (v *View) Has(c *Child) bool {
	return slices.ContainsFunc(v.State.Objects, func(o trace.Object) bool { return o.GetUID() == c.GetUID() })
}
