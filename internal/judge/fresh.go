package judge

import (
	"fmt"
	"slices"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/view"
	"github.com/settle/settle/properties/suite"
)

// checkFresh fails if editing, or resuming from a dump, did not end like creating.
func (t *trial) checkFresh(s *state) {
	if !s.sound || s.Orphaned {
		return
	}
	property, instead := suite.Fresh, "creating the same resources anew"
	if len(s.Deleted) > 0 {
		property, instead = suite.CleansUp, "never having had what was deleted"
	}
	if !t.applies(property, s) {
		s.sound = false
		return
	}
	for _, pick := range []func(*view.View) []*view.Child{others, pods} {
		if odd, extra := t.imbalance(property, s.reference, s.View, pick); odd != nil && t.isTheOperatorsDoing(s, odd, extra) {
			f := imbalanceFinding(property, odd, extra, instead)
			f.Fields = append(f.Fields, editedPaths(s)...)
			t.citeLastReconcile(f, s)
			t.fail(s, f)
			return
		}
	}
	for _, child := range s.Others {
		if child.Kind == "PersistentVolumeClaim" {
			continue // nearly all of one is immutable
		}
		for _, m := range t.mismatches(suite.Fresh, s.reference, child) {
			if !t.isStale(s, child, m.Difference) || isImmutable(m) {
				t.noteHistory(s, m)
				continue
			}
			f := &result.Finding{
				Property: suite.Fresh, Summary: fmt.Sprintf("an edit never reached %s: %s is still %s", child, m.Path, show(m.New)),
				Fields: append([]string{m.Path.String()}, editedPaths(s)...), Blame: []result.Blame{m.blame("the operator, before the edit")},
				Remedy: "Update the child when it differs, removals included, or write it with server-side apply.",
			}
			if e := lastWrite(s, child); e != nil {
				t.cite(s, f, e)
			}
			t.fail(s, f)
			return
		}
	}
	if why := t.unhealthy(s); why != "" {
		f := &result.Finding{Property: suite.Fresh, Summary: why + ", unlike after " + instead, Fields: editedPaths(s)}
		t.citeLastReconcile(f, s)
		s.sound = t.fail(s, f)
		return
	}
	t.noteIgnored(s)
}

// isTheOperatorsDoing is false for a leftover that no inputs ever called for,
// such as a backup made during a roll.
func (t *trial) isTheOperatorsDoing(s *state, odd *view.Child, extra bool) bool {
	if !extra || len(s.Deleted) > 0 || odd.Kind == "Pod" || slices.ContainsFunc(t.earlier(s), func(r *reference) bool { return len(r.InSlot(odd.Slot)) > 0 }) {
		return true
	}
	t.note(suite.Fresh, s.Step, "an edit leaves a %s that creating anew does not make", odd.Kind)
	return false
}

func imbalanceFinding(property suite.Property, odd *view.Child, extra bool, instead string) *result.Finding {
	f := &result.Finding{Property: property, Fields: []string{odd.Kind}}
	if extra {
		f.Summary = fmt.Sprintf("%s is left over, unlike after %s", odd, instead)
		f.Remedy = "Give each child an owner reference, and delete those that the spec no longer calls for."
	} else {
		f.Summary = fmt.Sprintf("%s is missing, unlike after %s", odd, instead)
		f.Remedy = "Check each child on every pass, watch its kind, and retry for as long as it is missing."
	}
	return f
}

// immutablePaths cannot be updated, so an operator that leaves them does what it can.
var immutablePaths = map[string][]fieldpath.Path{
	"StatefulSet": {fieldpath.MustParse("spec.volumeClaimTemplates"), fieldpath.MustParse("spec.podManagementPolicy"), fieldpath.MustParse("spec.serviceName")},
	// The server fills these in by the Service's type, and keeps them when that changes.
	"Service": {
		fieldpath.MustParse("spec.ports[*].nodePort"), fieldpath.MustParse("spec.ipFamilies"), fieldpath.MustParse("spec.ipFamilyPolicy"),
		fieldpath.MustParse("spec.internalTrafficPolicy"),
	},
}

func isImmutable(m mismatch) bool {
	return slices.ContainsFunc(immutablePaths[m.live.Kind], func(p fieldpath.Path) bool { return p.Covers(m.Path) })
}

// noteIgnored advises of an edit that makes no difference to any child.
func (t *trial) noteIgnored(s *state) {
	all := edits(s)
	if len(all) != 1 || all[0].Old == nil && !isGivenScalar(all[0].New) || all[0].Path[0].Key != "spec" || !s.before.sound || len(s.Others)+len(s.Pods) == 0 {
		return
	}
	was := s.before.reference.View
	if len(was.All()) == len(s.reference.All()) && !slices.ContainsFunc(s.reference.All(), func(c *view.Child) bool {
		twin, differences := was.Closest(c)
		return twin == nil || len(differences) > 0 && c.Kind != "Secret"
	}) && !s.Changed() {
		t.note(suite.IgnoredField, s.Step, "editing %s changes nothing", all[0].Path.General())
	}
}

func isGivenScalar(value any) bool {
	_, isMap := value.(map[string]any)
	return value != nil && !isMap
}

// checkDeletion fails if something that the user deleted is still there.
func (t *trial) checkDeletion(s *state) {
	for _, deleted := range s.Deleted {
		for _, o := range s.Checkpoint.State.Objects {
			if o.GetUID() != deleted.GetUID() && (deleted.GetKind() != "Namespace" || o.GetNamespace() != deleted.GetName() || len(o.GetFinalizers()) == 0) {
				continue
			}
			if deleted.GetKind() == "Namespace" && o.GetUID() == deleted.GetUID() {
				continue // what holds it up says more
			}
			if deleted.GetKind() != "Namespace" && len(s.Inputs) > 0 && (!t.IsCustom(deleted) || len(s.Custom) > 1) {
				// It may be in use by what remains.
				t.note(suite.CleansUp, s.Step, "deleting %s waits while other resources remain", kindAndName(o))
				t.refused, s.Orphaned = true, true
				return
			}
			f := &result.Finding{
				Property: suite.CleansUp, Summary: fmt.Sprintf("%s is never deleted: it keeps the finalizers %v", kindAndName(o), o.GetFinalizers()),
				Fields: []string{"metadata.finalizers"}, Remedy: "Remove the finalizer even when what it cleans up, or needs, is already gone.",
			}
			t.citeLastReconcile(f, s)
			t.fail(s, f)
			return
		}
	}
}
