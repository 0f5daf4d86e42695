package judge

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/podrefs"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// checkNeedlessRolls fails if an edit replaced a Pod without cause, or more than once.
func (t *trial) checkNeedlessRolls(s *state) {
	if s.duties == nil || s.Interrupted || !s.before.sound || s.behind {
		return
	}
	othersRoll := slices.Contains(slices.Collect(maps.Values(s.duties)), result.MustRoll)
	for _, pod := range s.before.Pods {
		switch d, ruled := s.duties[pod]; {
		case !ruled || !t.open():
		case d == result.MustStay && s.Replaced(pod):
			t.checkRoll(s, pod, othersRoll)
		case pod.Named() && len(s.Deletions(pod.Object)) > 1:
			// A Pod and its configuration are each a cause, and whether one restart serves both is a race.
			if len(s.Deletions(pod.Object)) > 2 || d != result.MustRoll || !anyConfigChanged(s) ||
				!t.asks(s, suite.SecondRestart, "an edit that changes both %s and its configuration replaces it twice", pod) {
				t.fail(s, explain.RolledTwice(s.Snapshot, pod))
			}
		}
	}
}

// change is what sets a Pod's successor apart from it. Its Path is nil if nothing does.
type change struct {
	fieldpath.Difference
	onlyDigest bool
}

func changeOf(s *state, pod *view.Child) change {
	successor, _ := s.Closest(pod)
	if successor == nil {
		return change{}
	}
	if differences := fieldpath.Diff(pod.Content, successor.Content); len(differences) > 0 {
		return change{Difference: differences[0]}
	}
	if differences := fieldpath.Diff(pod.Digests, successor.Digests); len(differences) > 0 {
		d := differences[0]
		d.Path = fieldpath.MustParse(d.Path[0].Key)
		return change{d, true}
	}
	return change{}
}

func (t *trial) excusesChange(property suite.Property, s *state, pod *view.Child, c change) bool {
	if evidence.IsShuffle(c.Difference) {
		property = suite.Deterministic
	}
	excused := t.excused(property, pod, c.Path)
	if excused {
		t.use(s, result.BySettings)
	}
	return excused
}

// configDigest is the usual name of a digest of configuration.
var configDigest = regexp.MustCompile(`(?i)conf|secret|checksum|\bcm\b`)

// checkRoll judges the replacement of a Pod whose effective spec stayed the same.
func (t *trial) checkRoll(s *state, pod *view.Child, othersRolled bool) {
	c := changeOf(s, pod)
	if t.excusesChange(suite.Rollout, s, pod, c) {
		return
	}
	edit := strings.Join(s.EditedPaths()[:min(1, len(s.Edits()))], "")
	forConfig := func() bool {
		return t.asks(s, suite.RestartForConfig, "editing %s restarts %s", cmp.Or(edit, "the inputs"), pod)
	}
	consumed := changedConfig(s.before.Snapshot, s.Snapshot, pod)
	var allowed bool
	switch {
	case evidence.IsShuffle(c.Difference):
	case isScaling(s):
		// A list of peers may be read only at the start. A digest of something else has no such reason to move.
		allowed = len(consumed) > 0 && (!c.onlyDigest || configDigest.MatchString(c.Path[len(c.Path)-1].Key) ||
			slices.ContainsFunc(consumed, func(r podrefs.Ref) bool { return podrefs.ReadOnce(&pod.Pod().Spec, r) })) && forConfig()
	case c.onlyDigest && actsElsewhere(s):
	case anyConfigChanged(s) || !c.onlyDigest && growsClaims(s):
		allowed = forConfig()
	case c.onlyDigest && !othersRolled:
		allowed = t.asks(s, suite.RestartTrigger, "editing %s changes no Pod, but moves the digest %s and so rolls them", edit, c.Path)
	}
	if !allowed {
		t.fail(s, explain.NeedlessRoll(s.Snapshot, pod, c.Difference, c.onlyDigest))
	}
}

// mayBeRead are the kinds on which a running Pod may depend without naming them.
var mayBeRead = []string{"configmaps", "secrets", "serviceaccounts", "roles", "rolebindings", "clusterroles", "clusterrolebindings"}

func anyConfigChanged(s *state) bool {
	for _, c := range s.OperatorsChanges() {
		if changesConfig(c) || c.Resource.Resource != "configmaps" && c.Resource.Resource != "secrets" && slices.Contains(mayBeRead, c.Resource.Resource) {
			return true
		}
	}
	return false
}

func growsClaims(s *state) bool {
	return slices.ContainsFunc(s.reference.Claims, func(wanted *view.Child) bool {
		was, _ := view.Closest(inSlot(s.before.reference.Claims, wanted.Slot), wanted)
		return was != nil && was.Size().Cmp(*wanted.Size()) < 0
	})
}

// actsElsewhere reports whether the edit is to one part of the spec, and has its own
// effect on a child that no Pod reads: a claim, an autoscaler, a Service.
func actsElsewhere(s *state) bool {
	edits := s.Edits()
	if slices.ContainsFunc(edits, func(e evidence.Edit) bool { return !edits[0].Path[:min(2, len(edits[0].Path))].Covers(e.Path) }) {
		return false // another part may be meant to restart the Pods
	}
	differs := func(from, to *view.View) bool {
		return slices.ContainsFunc(from.Others, func(c *view.Child) bool {
			twin, differences := to.Closest(c)
			return !slices.Contains(mayBeRead, c.Resource.Resource) && (twin == nil || slices.ContainsFunc(differences, func(d fieldpath.Difference) bool {
				_, shuffled := evidence.ShuffleAround(d, twin.Content, c.Content)
				return !shuffled && d.Path[0].Key != "metadata" && !view.TemplatePath.Covers(d.Path) && !passes(d.Path, "partition")
			}))
		})
	}
	return differs(s.before.View, s.View) || differs(s.View, s.before.View) || growsClaims(s)
}

func inSlot(children []*view.Child, slot string) []*view.Child {
	return slices.DeleteFunc(slices.Clone(children), func(c *view.Child) bool { return c.Slot != slot })
}
