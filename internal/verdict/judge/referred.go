package judge

import (
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// keepsOldTemplate asks about a Pod or template that is stale after an edit to another kind of resource than the one
// that it belongs to. That may be a template or a class, which is meant only for what is made from then on.
func (t *trial) keepsOldTemplate(s *state, m view.Mismatch) bool {
	own := s.ResourceAbove(m.Live)
	if own == nil || !m.InPod() && !passes(m.Path, "template", "podTemplate") {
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
