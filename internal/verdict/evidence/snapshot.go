package evidence

import (
	"encoding/base64"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/sim/trace"
)

// Snapshot is a checkpoint of a run, with the children at that moment.
type Snapshot struct {
	*play.Checkpoint
	*view.View
	Run *play.Recording
	// Before is the snapshot before it in its run, or nil.
	Before *Snapshot
}

// Snapshots returns one snapshot for each checkpoint of a run.
func Snapshots(run *play.Recording, effective func(*corev1.Pod)) (all []*Snapshot) {
	var before *Snapshot
	for _, c := range run.Checkpoints {
		before = &Snapshot{Checkpoint: c, View: view.New(c.State, c.Inputs, effective), Run: run, Before: before}
		all = append(all, before)
	}
	return all
}

// Objects are all that exist at s.
func (s *Snapshot) Objects() []trace.Object { return s.Checkpoint.State.Objects }

// ResourceAbove follows o's controllers up to one of the user's resources. It returns nil if there is none.
func (s *Snapshot) ResourceAbove(o metav1.Object) *unstructured.Unstructured {
	// No chain is longer than this, unless it is a cycle.
	for range s.Objects() {
		owner := metav1.GetControllerOfNoCopy(o)
		if owner == nil {
			break
		}
		if i := slices.IndexFunc(s.Custom, func(c *unstructured.Unstructured) bool { return c.GetUID() == owner.UID }); i >= 0 {
			return s.Custom[i]
		}
		i := slices.IndexFunc(s.Objects(), func(other trace.Object) bool { return other.GetUID() == owner.UID })
		if i < 0 {
			break
		}
		o = s.Objects()[i]
	}
	return nil
}

// Edit is one difference in an input since the snapshot before.
type Edit struct {
	fieldpath.Difference
	Object *unstructured.Unstructured
}

// Edits lists how the inputs differ from those of the snapshot before.
func (s *Snapshot) Edits() (all []Edit) {
	for _, now := range s.Inputs {
		if was := s.Before.Input(now); was != nil {
			for _, d := range fieldpath.Diff(was.Object, now.Object) {
				all = append(all, Edit{d, now})
			}
		}
	}
	return all
}

// Input returns the version of an input that s has, if any. s may be nil.
func (s *Snapshot) Input(o client.Object) *unstructured.Unstructured {
	if s != nil {
		for _, in := range s.Inputs {
			if play.Same(in, o) {
				return in
			}
		}
	}
	return nil
}

// EditedPaths are the paths of the edits.
func (s *Snapshot) EditedPaths() (paths []string) {
	for _, e := range s.Edits() {
		paths = append(paths, e.Path.String())
	}
	return paths
}

// Gives reports whether value is a text that the user wrote, as it is or encoded for a Secret.
func (s *Snapshot) Gives(value any) (gives bool) {
	text, _ := value.(string)
	if len(text) < 2 {
		return false
	}
	decoded, _ := base64.StdEncoding.DecodeString(text) // what is not encoded matches nothing
	for _, in := range s.Inputs {
		fieldpath.Walk(in.Object, func(_ fieldpath.Path, v any) { gives = gives || v == text || len(decoded) > 0 && v == string(decoded) })
	}
	return gives
}

// Mentions reports whether the user wrote a value that prints as text.
func (s *Snapshot) Mentions(text string) bool { return s.PlaceOf(text) != nil }

// PlaceOf returns the first place at which the user wrote a value that prints as text, or nil.
func (s *Snapshot) PlaceOf(text string) (place fieldpath.Path) {
	for _, in := range s.Inputs {
		fieldpath.Walk(in.Object, func(path fieldpath.Path, value any) {
			if place == nil && fmt.Sprint(value) == text {
				place = path
			}
		})
	}
	return place
}

// JobsSoFar returns the operator's Jobs up to s, the latest first, with those that are gone again.
func (s *Snapshot) JobsSoFar() (jobs []*view.Child) {
	seen := map[types.UID]bool{}
	for ; s != nil; s = s.Before {
		for _, e := range slices.Backward(s.Span) {
			for _, c := range e.Changes {
				if c.Resource.Resource == "jobs" && c.Creator == trace.Operator && !seen[c.GetUID()] {
					seen[c.GetUID()], jobs = true, append(jobs, view.NewChild(c.Object))
				}
			}
		}
	}
	return jobs
}

// Replaced reports whether a child of the snapshot before is gone for another reason than that its workload shrank.
func (s *Snapshot) Replaced(c *view.Child) bool {
	if s.Has(c) {
		return false
	}
	before, after := s.Before.InSlot(c.Slot), s.InSlot(c.Slot)
	kept := slices.DeleteFunc(slices.Clone(before), func(c *view.Child) bool { return !s.Has(c) })
	return len(kept) < min(len(before), len(after))
}

// Find returns an object by its resource, namespace and name, or nil.
func (s *Snapshot) Find(resource, namespace, name string) client.Object {
	for _, o := range s.Objects() {
		if o.Resource.Resource == resource && o.GetNamespace() == namespace && o.GetName() == name {
			return o.Object
		}
	}
	return nil
}

// Data returns what a ConfigMap or Secret holds. o may be nil.
func Data(o client.Object) map[string]any {
	if o == nil {
		return nil
	}
	content := view.Content(o)
	delete(content, "metadata")
	return content
}
