package judge

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// keepsOldTemplate asks about a Pod, a template or a custom child that is stale after an edit to another kind of resource than the one
// that it belongs to. That may be a template or a class, which is meant only for what is made from then on.
func (t *trial) keepsOldTemplate(s *state, m view.Mismatch) bool {
	own := s.ResourceAbove(m.Live)
	if own == nil || !m.InPod() && !passes(m.Path, "template", "podTemplate") && native.Scheme.IsGroupRegistered(m.Live.Resource.Group) {
		return false
	}
	for at := s; at.before != nil && at.before.Has(m.Live); at = at.before {
		for _, e := range at.Edits() {
			if t.IsCustom(e.Object) && e.Object.GetKind() != own.GetKind() {
				return t.asks(s, suite.KeptTemplate, "editing a %s leaves the Pods of a %s as they were", e.Object.GetKind(), own.GetKind())
			}
		}
	}
	return false
}

// keepsOldChildren asks about a resource that has too many or too few children since another kind of resource was edited or deleted.
func (t *trial) keepsOldChildren(s *state, odd view.Imbalance) bool {
	holder := s.Snapshot
	if !odd.Extra() {
		holder = s.reference.Snapshot
	}
	own := holder.ResourceAbove(odd.Child)
	if own == nil {
		return false
	}
	count := func(v *view.View) int {
		return len(slices.DeleteFunc(v.All(), func(c *view.Child) bool { return c.Kind != odd.Kind }))
	}
	began := s
	for began.before != nil && began.before.reference != nil && count(began.before.View) != count(began.before.reference.View) {
		began = began.before
	}
	written := slices.Clone(began.Deleted)
	for _, e := range began.Edits() {
		written = append(written, e.Object)
	}
	if len(written) == 0 || slices.ContainsFunc(written, func(o *unstructured.Unstructured) bool { return !t.IsCustom(o) || o.GetKind() == own.GetKind() }) {
		return false
	}
	// A resource that adds itself to another, as a rule does to a server, is no template.
	if !slices.ContainsFunc(written, func(o *unstructured.Unstructured) bool { return refersTo(own, o) }) {
		return false
	}
	return t.asks(s, suite.KeptTemplate, "editing or deleting a %s leaves the children of a %s as they were", written[0].GetKind(), own.GetKind())
}

// refersTo reports whether one resource has the other's name in its spec.
func refersTo(resource, other *unstructured.Unstructured) (named bool) {
	fieldpath.Walk(resource.Object["spec"], func(_ fieldpath.Path, value any) { named = named || value == other.GetName() })
	return named
}
