package judge

import (
	"slices"

	"github.com/settle/settle/internal/view"
	"github.com/settle/settle/sim/trace"
)

// isStickyPolicy recognises a pull policy that was defaulted for an earlier
// image. The server keeps it under apply or a patch, whatever the new tag.
func isStickyPolicy(r *reference, m mismatch) bool {
	return m.lastKey() == "imagePullPolicy" && m.New != "Never" && isLeftOut(r, m)
}

// isStickyAccount recognises a template's earlier ServiceAccount. The server copies it to
// the deprecated field serviceAccount, and back once serviceAccountName is removed.
func isStickyAccount(r *reference, m mismatch) bool {
	if key := m.lastKey(); key != "serviceAccount" && key != "serviceAccountName" {
		return false
	}
	inTemplate, _ := m.Path.Get(m.live.Template())
	if !templatePath.Covers(m.Path) && differ(inTemplate, m.New) {
		return false
	}
	m.Path = m.Path[:len(m.Path)-1].Key("serviceAccountName")
	return isLeftOut(r, m)
}

func (m mismatch) lastKey() string {
	if len(m.Path) == 0 {
		return ""
	}
	return m.Path[len(m.Path)-1].Key
}

// isLeftOut reports whether the operator, when it starts afresh, leaves m's field to the server.
func isLeftOut(r *reference, m mismatch) bool {
	source, path := m.wanted, m.Path
	if source.Workload != nil {
		source, path = source.Workload, slices.Concat(templatePath, path)
	}
	create := firstWrite(r.state, source)
	if create == nil {
		return false
	}
	_, spelled := path.Get(decode(create.Body).Object)
	return !spelled
}

// firstWrite returns the request that created c.
func firstWrite(s *state, c *view.Child) *trace.Entry {
	for _, e := range s.run.Trace {
		if len(e.Changes) > 0 && e.Changes[0].GetUID() == c.GetUID() {
			return e
		}
	}
	return nil
}
