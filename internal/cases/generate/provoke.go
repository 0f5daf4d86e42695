package generate

import (
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// These moves aim at kinds of bug that an edit of one random field seldom reaches.

// collisionLists are those to which operators add entries of their own.
var collisionLists = []string{"Container.volumeMounts", "Container.volumeMounts", "Container.volumeMounts", "Container.ports", "Container.env", "PodSpec.volumes"}

// collide appends an entry that reuses one of the operator's own names, paths or ports.
func (s *step) collide() string {
	key := dice.Pick(s.t, "kind of list", collisionLists)
	var lists []place
	s.kind.root.walk(s.doc, nil, func(n *node, _ any, at fieldpath.Path) {
		for _, f := range n.fields {
			if f.key == key && f.rarest() == ordinary {
				lists = append(lists, place{f, at.Key(f.name)})
			}
		}
	})
	if len(lists) == 0 || len(s.learned.names) == 0 {
		return s.themed()
	}
	s.colliding = true
	list := dice.Pick(s.t, "list", lists)
	return s.appendTo(list.node, list.at)
}

// release changes the image of a container that has a probe, so that the roll
// has to wait for readiness.
func (s *step) release() string {
	var images []place
	s.kind.root.walk(s.doc, nil, func(n *node, v any, at fieldpath.Path) {
		probed := slices.ContainsFunc(n.fields, func(f *node) bool { return f.core == "Probe" && asObject(v)[f.name] != nil })
		if image := n.field("image"); n.core == "Container" && image != nil && probed {
			images = append(images, place{image, at.Key("image")})
		}
	})
	if len(images) == 0 {
		return s.themed()
	}
	image := dice.Pick(s.t, "image", images)
	return s.edit(image.node, image.at)
}

// swap exchanges two elements of some list.
func (s *step) swap() string {
	var lists []place
	s.kind.root.walk(s.doc, nil, func(n *node, v any, at fieldpath.Path) {
		if n.isReorderable(v, at) {
			lists = append(lists, place{n, at})
		}
	})
	if len(lists) == 0 {
		return s.themed()
	}
	return s.swapIn(dice.Pick(s.t, "list", lists))
}

// isReorderable is false for containers, since operators give the first a meaning of its own.
func (n *node) isReorderable(v any, at fieldpath.Path) bool {
	return n.shape == listShape && len(asList(v)) > 1 && n.elem.core != "Container" && !n.isCommand() && at[0].Key == "spec"
}

func (s *step) swapIn(p place) string {
	s.aim = p
	list := asList(valueAt(s.doc, p.at))
	if len(list) < 2 {
		return ""
	}
	i := dice.Below(s.t, "element", len(list)-1)
	list[i], list[i+1] = list[i+1], list[i]
	return "reorder"
}

// spellEmpties writes out the absent lists and maps of Pods and containers, as Helm charts do.
func (s *step) spellEmpties() string {
	empties := slices.DeleteFunc(s.rewordings()["empty"], func(r rewording) bool {
		return r.value == nil || r.node.key == "" || r.node.parent.core != "Container" && r.node.key != "PodSpec."+r.node.name
	})
	if len(empties) == 0 {
		return s.reword()
	}
	for _, r := range empties {
		s.put(r.at, clone(r.value), "empty")
	}
	return "empty"
}
