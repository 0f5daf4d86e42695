package judge

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/view"
)

// standsAlone reports whether c has no owner, or one that is a child and stands alone.
func standsAlone(s *state, c *view.Child) bool {
	c = cmp.Or(c.Workload, c)
	for range len(s.Others) + 1 { // owners can form a cycle
		owners := c.GetOwnerReferences()
		if len(owners) == 0 {
			return true
		}
		i := slices.IndexFunc(s.Others, func(o *view.Child) bool { return o.GetUID() == owners[0].UID })
		if i < 0 || len(owners) > 1 {
			break
		}
		c = s.Others[i]
	}
	return false
}

// isShared reports whether no resource owns c, and resources of other names get the same child, under a name that the user did not give.
func (t *trial) isShared(s *state, c *view.Child) bool {
	if !standsAlone(s, c) || s.Gives(c.GetName()) || s.before != nil && s.before.Gives(c.GetName()) {
		return false
	}
	original := t.runs.CreationOf(s.Snapshot)
	if s.before != nil {
		original.Inputs = s.before.Inputs
	}
	renamed := original
	renamed.Inputs = nil
	for _, in := range original.Inputs {
		if t.IsCustom(in) && (len(s.Deleted) == 0 || s.Input(in) == nil) {
			in = subject.Renamed(in, subject.OtherName(in.GetName()))
		}
		renamed.Inputs = append(renamed.Inputs, in)
	}
	first := t.create(original)
	own, _ := first.Closest(c)
	if own == nil || t.isNamedAtRandom(first, own) {
		return false
	}
	twin, differences := t.runs.Create(renamed).Closest(own)
	return twin != nil && !slices.ContainsFunc(differences, func(d fieldpath.Difference) bool { return !t.varies(first, own, d.Path) })
}

// servesMany reports whether c is shared by resources that each have children of their own, and that could each ask it for
// something else. A resource with only shared children is meant to be the only one, so its edits must reach them.
func (t *trial) servesMany(s *state, c *view.Child) bool {
	return t.isShared(s, cmp.Or(c.Workload, c)) && slices.ContainsFunc(s.Custom, func(custom *unstructured.Unstructured) bool {
		return slices.ContainsFunc(s.Others, func(o *view.Child) bool { return strings.Contains(o.GetName(), custom.GetName()) && !t.isShared(s, o) })
	})
}
