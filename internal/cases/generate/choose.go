package generate

import (
	"slices"
	"strings"

	"github.com/settle/settle/internal/cases/dice"
)

// theme is something that people edit, and the nodes at which a CRD offers it.
type theme struct {
	odds  odds
	nodes []*node
	// grows says that the edit adds an element to a list.
	grows bool
}

// odds are a theme's weights before creation and in an edit. A bug tends to
// need a feature that is there from the start, and then an everyday edit.
type odds struct{ creating, editing int }

var coreThemes = []struct {
	odds odds
	keys string
}{
	{odds{2, 26}, "Container.image"},
	{odds{28, 9}, "Container.readinessProbe Container.livenessProbe Container.startupProbe"},
	{odds{7, 4}, "Container.imagePullPolicy"},
	{odds{5, 12}, "Container.securityContext"},
	{odds{4, 5}, "PodSpec.securityContext"},
	{odds{15, 9}, "Container.env"},
	{odds{7, 7}, "Container.resources"},
	{odds{13, 13}, "Container.volumeMounts"},
	{odds{4, 3}, "PodSpec.volumes"},
	{odds{4, 4}, "Container.ports"},
	{odds{4, 5}, "PodSpec.tolerations"},
	{odds{4, 4}, "PodSpec.nodeSelector"},
	{odds{4, 4}, "Container.args Container.command Container.envFrom Container.lifecycle Container.workingDir"},
	{odds{4, 5}, `PodSpec.priorityClassName PodSpec.serviceAccountName PodSpec.imagePullSecrets PodSpec.affinity
		PodSpec.hostAliases PodSpec.terminationGracePeriodSeconds PodSpec.topologySpreadConstraints`},
}

func (k *kind) findThemes(supplied []Values) {
	add := func(o odds, grows bool, wanted func(*node) bool) {
		t := theme{odds: o, grows: grows}
		k.root.each(func(n *node) {
			if n.parent != nil && !n.isElement() && n.rarest() == ordinary && wanted(n) {
				t.nodes = append(t.nodes, n)
			}
		})
		if t.nodes != nil {
			k.themes = append(k.themes, t)
		}
	}
	for _, t := range coreThemes {
		keys := setOf(t.keys)
		add(t.odds, false, func(n *node) bool {
			return keys[n.key] || keys["Container.image"] && n.key == "" && n.schema.Type == "string" && imageName.MatchString(n.name)
		})
	}
	isMetadata := func(n *node) bool {
		name := strings.ToLower(n.name)
		return n.shape == mapShape && name != "matchlabels" && (strings.HasSuffix(name, "labels") || strings.HasSuffix(name, "annotations"))
	}
	add(odds{8, 8}, false, func(n *node) bool { return isMetadata(n) && n.path[0].Key != "metadata" })
	add(odds{6, 10}, false, func(n *node) bool { return isMetadata(n) && n.path[0].Key == "metadata" })
	add(odds{2, 9}, false, func(n *node) bool { return n.replicas })
	add(odds{10, 7}, true, func(n *node) bool { return n.elem != nil && n.elem.core == "Container" })
	add(odds{20, 30}, false, func(n *node) bool {
		return slices.ContainsFunc(supplied, func(v Values) bool { return slices.Contains(k.root.descend(v.Path), n) })
	})
	add(odds{20, 24}, false, func(n *node) bool { return len(n.path) == 1 && n.name != "metadata" })
}

// weight says how likely a field is to be chosen among its siblings.
func (n *node) weight() int {
	switch {
	case n.rarity != ordinary:
		return 0
	case n.isIdentity() && n.parent.holds("Container"):
		return 0
	case n.isIdentity() || n.isOpaque() || n.shape == listShape && n.elem.isOpaque() || n.shape == freeShape:
		return 1
	case n.parent.core == "" && (n.key != "" || n.core == "PodTemplateSpec"):
		return 2 // these have themes of their own
	}
	return 8
}

// isOpaque reports whether a made-up value for n is likely to be refused: nothing
// hints at its form, or it points at something outside the cluster.
func (n *node) isOpaque() bool {
	if n.key != "" || len(n.guesses) == 0 {
		return false
	}
	multiline := slices.ContainsFunc(n.seen, func(v any) bool { return strings.Contains(asString(v), "\n") })
	return n.vague && !multiline || contains(slices.Concat(urls, hosts, directories), n.guesses[0])
}

// themed makes an edit of the sort that people make.
func (s *step) themed() string {
	t := dice.Weighted(s.t, "theme", s.kind.themes, func(t theme) int {
		if s.creating {
			return t.odds.creating
		}
		return t.odds.editing
	})
	n := dice.Weighted(s.t, "field", t.nodes, s.closeness)
	if n == nil {
		return ""
	}
	if t.grows {
		if at := dice.Pick(s.t, "list", expand(n.path, s.doc, nil)); at != nil {
			return s.appendTo(n, at)
		}
	}
	return s.touch(n)
}

// closeness favours the nodes whose parents exist, so that edits go to existing containers.
func (s *step) closeness(n *node) int {
	switch {
	case len(expand(n.parent.path, s.doc, nil)) > 0:
		return 40
	case n.parent.core == "ObjectMeta" && len(expand(n.parent.parent.path, s.doc, nil)) > 0:
		return 40
	case n.parent.parent != nil && !n.parent.isElement() && len(expand(n.parent.parent.path, s.doc, nil)) > 0:
		return 8
	}
	return 1
}

// followUp changes or removes what an earlier step added.
func (s *step) followUp() string {
	p := dice.Pick(s.t, "earlier edit", s.touched)
	if p.node == nil || valueAt(s.doc, p.at) == nil {
		return ""
	}
	s.removal = 60
	return s.edit(p.node, p.at)
}

// revert goes back to an earlier state, most often the last.
func (s *step) revert() string {
	earlier := s.history[:len(s.history)-1]
	if len(earlier) == 0 {
		return ""
	}
	if dice.Chance(s.t, "last state", 70) {
		earlier = earlier[len(earlier)-1:]
	}
	s.doc = clone(dice.Pick(s.t, "state", earlier))
	return "revert"
}

// lengthenName picks a name near the lengths at which derived names and labels overflow.
func (s *step) lengthenName() string {
	return s.lengthenNameTo(dice.Pick(s.t, "length", []int{36, 44, 50, 54, 58, 63}))
}

func (s *step) lengthenNameTo(length int) string {
	name := asString(valueAt(s.doc, namePath))
	if s.named || name == "" || len(name) >= length {
		return ""
	}
	long := (name + strings.Repeat("-with-a-long-name", 4))[:length-1] + "x"
	rename := func(s *step) string { return s.put(namePath, long, "change") }
	if s.refused(long, rename) {
		return ""
	}
	return rename(s)
}
