package judge

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/podrefs"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/trace"
)

type duty int

const (
	mustStay duty = iota
	mayRoll
	mustRoll
)

// checkNeedlessRolls rules on each Pod that was there before an edit, and fails
// if one was replaced without cause or more than once.
func (t *trial) checkNeedlessRolls(s *state) {
	if s.before == nil || s.before.reference == nil || len(s.Deleted) > 0 || s.Orphaned {
		return
	}
	ruling := result.Ruling{Step: s.Step}
	duties := map[*view.Child]duty{}
	for _, pod := range s.before.Pods {
		if len(s.reference.InSlot(pod.Slot)) == 0 || pod.GetDeletionTimestamp() != nil {
			continue // scaled away
		}
		duties[pod] = t.duty(s, pod)
	}
	freeGroups(duties)
	for _, d := range duties {
		switch d {
		case mustStay:
			ruling.MustStay++
		case mayRoll:
			ruling.MayRoll++
		case mustRoll:
			ruling.MustRoll++
		}
	}
	t.Rulings = append(t.Rulings, ruling)
	if s.Interrupted || !s.before.sound || !s.sound {
		return
	}
	for _, pod := range s.before.Pods {
		switch d, ruled := duties[pod]; {
		case !ruled || !t.open():
		case d == mustStay && replaced(s, pod):
			t.needlessRoll(s, pod, ruling.MustRoll > 0)
		case pod.Named() && len(deletions(s.Span, pod)) == 2 && d == mustRoll && !t.Strict && t.configChanged(s, pod):
			// Each is a cause of its own, and whether one restart serves both is a race.
			t.note(suite.Rollout, s.Step, "an edit that changes both a Pod and its configuration replaces the Pod twice")
		case pod.Named() && len(deletions(s.Span, pod)) > 1:
			f := &result.Finding{
				Property: suite.Rollout, Summary: fmt.Sprintf("one edit replaced %s %d times", pod, len(deletions(s.Span, pod))),
				Fields: editedPaths(s), Remedy: "Write the whole change to the template at once.",
				Mechanism: "one edit replaces a Pod more than once",
			}
			t.citeReplacement(f, s, pod)
			t.fail(s, f)
		}
	}
}

// freeGroups lets a Pod roll with the others of its group: a Pod that owns a
// workload and that workload's Pods, as a leader and its workers, go together.
func freeGroups(duties map[*view.Child]duty) {
	leader := func(pod *view.Child) types.UID {
		for _, c := range []*view.Child{pod.Workload, pod} {
			if c != nil {
				if owner := metav1.GetControllerOfNoCopy(c); owner != nil && owner.Kind == "Pod" {
					return owner.UID
				}
			}
		}
		return pod.GetUID()
	}
	rolling := map[types.UID]bool{}
	for pod, d := range duties {
		rolling[leader(pod)] = rolling[leader(pod)] || d != mustStay
	}
	for pod, d := range duties {
		if d == mustStay && rolling[leader(pod)] {
			duties[pod] = mayRoll
		}
	}
}

func (t *trial) duty(s *state, pod *view.Child) duty {
	was, _ := s.before.reference.Closest(pod)
	wanted, fromLive := s.reference.Closest(pod)
	if was == nil {
		return mayRoll
	}
	// Looking for noise takes another run, which a value that the user just gave does not need.
	matter := func(in *view.Child, differences []fieldpath.Difference) []fieldpath.Difference {
		return slices.DeleteFunc(differences, func(d fieldpath.Difference) bool {
			return d.Old != nil && d.New != nil && !isGiven(s, d.New) && t.varies(s.reference, in, d.Path)
		})
	}
	if differences := matter(wanted, fieldpath.Diff(was.Content, wanted.Content)); len(differences) > 0 {
		if t.holdAt(s).covers(pod) || !slices.ContainsFunc(differences, func(d fieldpath.Difference) bool { return !t.Excused(suite.Rollout, "Pod", d.Path) }) {
			return mayRoll
		}
		return mustRoll
	}
	// The Pod or its template may be catching up with an earlier edit, or with a sticky default.
	if len(matter(wanted, fromLive)) > 0 {
		return mayRoll
	}
	for _, other := range []*view.Child{was, pod, asFirstSeen(s.before, pod)} {
		differences := fieldpath.Diff(other.Template(), wanted.Template())
		for i := range differences {
			differences[i].Path = slices.Concat(templatePath, differences[i].Path)
		}
		if len(differences) > 0 && (wanted.Workload == nil || len(matter(wanted.Workload, differences)) > 0) {
			return mayRoll
		}
	}
	if remadeForImmutableField(s, pod, was, wanted) {
		return mayRoll
	}
	if t.configChanged(s, pod) && (!t.Strict || !isScaling(s)) {
		return mayRoll
	}
	return mustStay
}

// asFirstSeen returns pod at its first checkpoint, where its workload has the template that it was made from.
func asFirstSeen(s *state, pod *view.Child) *view.Child {
	for ; s != nil; s = s.before {
		i := slices.IndexFunc(s.Pods, func(c *view.Child) bool { return c.GetUID() == pod.GetUID() })
		if i < 0 {
			break
		}
		pod = s.Pods[i]
	}
	return pod
}

// remadeForImmutableField reports whether pod's workload had to be deleted and
// created again, which takes its Pods with it.
func remadeForImmutableField(s *state, pod, was, wanted *view.Child) bool {
	if pod.Workload == nil || was.Workload == nil || wanted.Workload == nil || s.Has(pod.Workload) {
		return false
	}
	return slices.ContainsFunc(fieldpath.Diff(was.Workload.Content["spec"], wanted.Workload.Content["spec"]), func(d fieldpath.Difference) bool {
		return d.Path[0].Key != "replicas"
	})
}

func isGiven(s *state, value any) bool {
	return slices.ContainsFunc(edits(s), func(e edit) bool { return !differ(e.New, value) })
}

// configChanged reports whether a ConfigMap or Secret changed that pod consumes.
// Short of strictness any counts, since an application may read one through the API.
func (t *trial) configChanged(s *state, pod *view.Child) bool {
	consumed := podrefs.Of(&pod.Pod().Spec)
	for _, e := range s.Span {
		for _, c := range e.Changes {
			resource := c.Resource.Resource
			if resource != "configmaps" && resource != "secrets" || c.Old != nil && c.Type != watch.Deleted && !differ(data(c.Old), data(c.Object.Object)) {
				continue
			}
			if !t.Strict || e.Actor == trace.User || slices.ContainsFunc(consumed, func(r podrefs.Ref) bool { return r.Resource == resource && r.Name == c.GetName() }) {
				return true
			}
		}
	}
	return false
}

func data(o client.Object) map[string]any {
	content := view.Content(o)
	delete(content, "metadata")
	return content
}

// replaced reports whether pod is gone for another reason than that its workload shrank.
func replaced(s *state, pod *view.Child) bool {
	if s.Has(pod) {
		return false
	}
	before, after := s.before.InSlot(pod.Slot), s.InSlot(pod.Slot)
	kept := slices.DeleteFunc(slices.Clone(before), func(c *view.Child) bool { return !s.Has(c) })
	return len(kept) < min(len(before), len(after))
}

// deletions returns the requests that began the deletion of a child of c's name.
func deletions(span trace.Trace, c *view.Child) (requests []*trace.Entry) {
	for _, e := range span {
		for _, change := range e.Changes {
			begun := change.Old != nil && change.Old.GetDeletionTimestamp() == nil && (change.Type == watch.Deleted || change.GetDeletionTimestamp() != nil)
			if begun && change.Resource == c.Resource && change.GetName() == c.GetName() && change.GetNamespace() == c.GetNamespace() {
				requests = append(requests, e)
			}
		}
	}
	return requests
}

func (t *trial) needlessRoll(s *state, pod *view.Child, othersRolled bool) {
	f := &result.Finding{
		Property: suite.Rollout, Summary: fmt.Sprintf("%s was replaced, though its effective spec did not change", pod),
		Fields: editedPaths(s), Remedy: "Compare specs after filling in the server's defaults, and quantities by value.",
	}
	moved := t.describeReplacement(f, s, pod)
	if moved && !t.Strict && !isScaling(s) && !othersRolled {
		t.note(suite.Rollout, s.Step, "an edit that changes no Pod moves the digest %s, and so rolls them", f.Fields[0])
		return
	}
	if moved {
		f.Remedy = "Hash only what ends up in this Pod, after filling in the server's defaults."
	}
	if f.Property == suite.Deterministic || len(f.Blame) == 0 || !t.Excused(suite.Rollout, "Pod", fieldpath.MustParse(f.Blame[0].Path)) {
		t.fail(s, f)
	}
}

// describeReplacement blames what sets pod's successor apart from it, and
// reports whether that is no more than a digest.
func (t *trial) describeReplacement(f *result.Finding, s *state, pod *view.Child) (digestMoved bool) {
	t.citeReplacement(f, s, pod)
	successor, _ := s.Closest(pod)
	if successor == nil {
		return false
	}
	differences := fieldpath.Diff(pod.Content, successor.Content)
	if digestMoved = len(differences) == 0; digestMoved {
		for _, d := range fieldpath.Diff(pod.Digests, successor.Digests) {
			differences = append(differences, fieldpath.Difference{Path: fieldpath.MustParse(d.Path[0].Key), Old: d.Old, New: d.New})
		}
	}
	if len(differences) == 0 {
		return false
	}
	d := differences[0]
	f.Fields = append([]string{d.Path.String()}, f.Fields...)
	f.Blame = []result.Blame{blame(pod.String(), d, "the operator, before", "the operator, now")}
	if isShuffle(d) {
		blameOrder(f, d)
	}
	return digestMoved
}

func (t *trial) citeReplacement(f *result.Finding, s *state, pod *view.Child) {
	if pod.Workload != nil {
		pod = pod.Workload
	} else if requests := deletions(s.Span, pod); len(requests) > 0 {
		t.cite(s, f, requests[len(requests)-1])
		return
	}
	if e := lastWrite(s, pod); e != nil {
		t.cite(s, f, e)
	}
}

// checkUnedited judges a span in which the inputs stayed as they were.
func (t *trial) checkUnedited(s *state) {
	property, occasion := suite.Converges, "as time passed"
	switch {
	case s.Upgraded:
		property, occasion = suite.Upgrade, "when the operator was upgraded"
	case s.Restarted:
		occasion = "when the operator restarted"
	case s.Resynced:
		occasion = "at a resync"
	}
	for _, pod := range s.before.Pods {
		if s.sound && replaced(s, pod) {
			f := &result.Finding{
				Property: property, Summary: fmt.Sprintf("%s was replaced %s, with no edit", pod, occasion),
				Remedy: "Build Pods from the CR alone, and hash only what ends up in them.",
			}
			t.describeReplacement(f, s, pod)
			if len(f.Blame) == 0 || !t.Excused(property, "Pod", fieldpath.MustParse(f.Blame[0].Path)) {
				t.fail(s, f)
			}
			return
		}
	}
	if s.Resynced {
		t.checkQuiet(s)
	}
}
