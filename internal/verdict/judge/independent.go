package judge

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// maxSiblings bounds the runs that it takes to create each resource of a kind alone.
const maxSiblings = 4

// checkEachGetsItsOwn fails if a resource lacks a child that it would have were it the only one of its kind.
func (t *trial) checkEachGetsItsOwn(s *state) {
	for _, added := range s.Inputs {
		all := t.siblings(s, added)
		if len(all) < 2 || len(all) > maxSiblings || s.Before.Input(added) != nil || s.Orphaned || s.Resumed || t.undeleted || t.isHeldBySettings(s) {
			continue
		}
		var alone []*reference
		for _, one := range all {
			creation := s.reference.creation
			creation.Inputs = slices.DeleteFunc(slices.Clone(s.Inputs), func(in *unstructured.Unstructured) bool { return in != one && slices.Contains(all, in) })
			r := t.create(creation)
			if t.unfinished(r.Snapshot) != "" || t.reported(r.Snapshot) != "" {
				return // it needs the others, or is refused by itself
			}
			alone = append(alone, r)
		}
		if t.checkNamesApart(s, all, alone); !t.entangled && t.reported(s.Snapshot) == "" {
			t.checkHasAll(s, all, alone)
		}
	}
}

// siblings returns the inputs of one's kind, unless one of them refers to another.
func (t *trial) siblings(s *state, one *unstructured.Unstructured) []*unstructured.Unstructured {
	all := slices.DeleteFunc(slices.Clone(s.Inputs), func(in *unstructured.Unstructured) bool { return !t.IsCustom(in) || in.GetKind() != one.GetKind() })
	for _, a := range all {
		if slices.ContainsFunc(all, func(b *unstructured.Unstructured) bool {
			return a != b && specHas(a, b.GetName()) && !specHas(b, b.GetName())
		}) {
			return nil
		}
	}
	return all
}

func specHas(o *unstructured.Unstructured, text string) (has bool) {
	fieldpath.Walk(o.Object["spec"], func(_ fieldpath.Path, value any) { has = has || value == text })
	return has
}

// checkNamesApart looks for a child that two resources both want.
func (t *trial) checkNamesApart(s *state, all []*unstructured.Unstructured, alone []*reference) {
	for i := range all {
		for k := range i {
			for _, c := range alone[i].All() {
				rival, differences := alone[k].Closest(c)
				if rival == nil || c.Workload != nil || !c.Named() || t.isNamedAtRandom(alone[i], c) {
					continue
				}
				if !isNamedAfterBoth(c, all[k], all[i]) && !slices.ContainsFunc(differences, func(d fieldpath.Difference) bool { return !t.varies(alone[i], c, d.Path) }) {
					continue // they share it
				}
				t.contest(s, c, all[k], all[i])
				return
			}
		}
	}
}

func isNamedAfterBoth(c *view.Child, first, second *unstructured.Unstructured) bool {
	return first.GetName() != second.GetName() && strings.Contains(c.GetName(), first.GetName()) && strings.Contains(c.GetName(), second.GetName())
}

// contest fails if two resources want c, and the operator does not say so.
func (t *trial) contest(s *state, c *view.Child, first, second *unstructured.Unstructured) {
	// Even with an excuse, one of them goes without, and that would fail other properties.
	if t.entangled = true; t.excused(suite.Independent, c, nil) {
		return
	}
	tells := slices.ContainsFunc(t.complaints(s.Snapshot), func(said evidence.Signal) bool { return said.Channel != evidence.ReconcileError })
	if !tells && (isNamedAfterBoth(c, first, second) ||
		!t.asks(s, suite.OnePerNamespace, "%s and %s each want their own %s", first.GetName(), second.GetName(), c)) {
		t.fail(s, explain.ContestedChild(s.Snapshot, c, first, second))
	}
}

// checkRejectedForAnother looks into a write that is rejected because the child of that name is another resource's.
func (t *trial) checkRejectedForAnother(s *state) {
	if c, holder, wanter := rivals(s, s.PendingRejection()); c != nil && !t.entangled {
		t.contest(s, c, holder, wanter)
	}
}

// rivals returns the child that a rejected write was about, if one resource holds it and another of its kind wants it.
func rivals(s *state, r *evidence.Rejection) (c *view.Child, holder, wanter *unstructured.Unstructured) {
	if r == nil || !r.IsInvalid() {
		return nil, nil, nil
	}
	if c = r.Target(s.View); c == nil {
		return nil, nil, nil
	}
	holder, wanter = s.ResourceAbove(c), s.ResourceAbove(evidence.Sent(r.Entry))
	if holder == nil || wanter == nil || holder == wanter || holder.GetKind() != wanter.GetKind() {
		return nil, nil, nil
	}
	return c, holder, wanter
}

func (t *trial) checkHasAll(s *state, all []*unstructured.Unstructured, alone []*reference) {
	for i, r := range alone {
		for _, c := range r.Others {
			// The creation of them all, unlike the live state, has no history.
			live, differences := s.reference.Closest(c)
			if t.excused(suite.Independent, c, nil) || !t.open() {
				continue
			}
			if live == nil && !t.isNamedAtRandom(r, c) {
				t.fail(s, explain.LostToAnother(s.Snapshot, c, all[i]))
			}
			isOwn := !slices.ContainsFunc(alone, func(other *reference) bool { return other != r && len(other.InSlot(c.Slot)) > 0 })
			for _, d := range differences {
				// Old is the value beside the others, and New the one alone.
				text, _ := d.Old.(string)
				isOthers := slices.ContainsFunc(all, func(other *unstructured.Unstructured) bool { return other != all[i] && specHas(other, text) })
				if isOwn && len(text) > 1 && isOthers && !specHas(all[i], text) && !t.excused(suite.Independent, c, d.Path) && !t.varies(r, c, d.Path) {
					m := view.Mismatch{Difference: fieldpath.Difference{Path: d.Path, Old: d.New, New: d.Old}, Live: live, Wanted: c}
					t.fail(s, explain.LeakedFromAnother(s.Snapshot, m, all[i]))
				}
			}
		}
		for _, pod := range r.Pods {
			if len(s.reference.InSlot(pod.Slot)) == 0 && !t.isNamedAtRandom(r, pod) && !t.excused(suite.Independent, pod, nil) {
				t.fail(s, explain.LostToAnother(s.Snapshot, pod, all[i]))
			}
		}
	}
}

// checkOthersLeftAlone fails if editing or deleting one resource made the operator delete a child of another of its kind.
func (t *trial) checkOthersLeftAlone(s *state) {
	written := slices.Clone(s.Deleted)
	for _, e := range s.Edits() {
		written = append(written, e.Object)
	}
	if len(written) == 0 || s.Writes > 1 || !s.before.isSound() {
		return
	}
	all := t.siblings(s.before, written[0])
	for _, c := range s.before.Others {
		owner := metav1.GetControllerOfNoCopy(c)
		if owner == nil || owner.Name == written[0].GetName() || len(s.OperatorsDeletions(c.Object)) == 0 || t.excused(suite.Independent, c, nil) {
			continue
		}
		i := slices.IndexFunc(all, func(o *unstructured.Unstructured) bool { return o.GetKind() == owner.Kind && o.GetName() == owner.Name })
		was, _ := s.before.reference.Closest(c)
		wanted, _ := s.reference.Closest(c)
		if i >= 0 && was != nil && wanted != nil && !slices.ContainsFunc(fieldpath.Diff(was.Content, wanted.Content), func(d fieldpath.Difference) bool {
			return !t.varies(s.reference, wanted, d.Path)
		}) {
			t.fail(s, explain.DeletedForAnother(s.Snapshot, c, all[i], written[0]))
			return
		}
	}
}
