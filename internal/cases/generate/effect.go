package generate

import (
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
)

// overwritten are the fields of a template that admission, a controller or an
// earlier default may overrule, so that editing them need not change the Pod.
var overwritten = setOf(`PodSpec.hostname PodSpec.subdomain PodSpec.enableServiceLinks PodSpec.serviceAccount
	PodSpec.automountServiceAccountToken PodSpec.priority PodSpec.preemptionPolicy PodSpec.overhead PodSpec.resources
	PodSpec.nodeName ContainerPort.hostPort`)

func (s *step) effect(paths []fieldpath.Path) Effect {
	var nodes []*node
	for _, path := range paths {
		nodes = append(nodes, s.kind.root.descend(path)...)
	}
	// Under server-side apply, a pull policy that was defaulted for one image stays for the next.
	isPolicy := func(n *node) bool { return n.name == "imagePullPolicy" || n.name == "pullPolicy" }
	if slices.ContainsFunc(nodes, isPolicy) && slices.ContainsFunc(append(slices.Clip(s.history), s.doc), s.kind.hasFloatingImage) {
		return Unknown
	}
	if s.neutral {
		return Neutral
	}
	old, now := s.kind.defaulted(s.old), s.kind.defaulted(s.doc)
	switch {
	case equal(old, now):
		return Neutral
	case len(nodes) == 1 && len(paths) == 1 && nodes[0].replicas:
		if valueAt(old, paths[0]) != nil && valueAt(now, paths[0]) != nil {
			return Scale
		}
		return Unknown // the operator's own default may be the same count
	case s.borrowed || s.collides:
		return Unknown // the operator's value may win
	}
	before, after := s.kind.podFields(old), s.kind.podFields(now)
	for at, was := range before {
		if is, ok := after[at]; ok && !equal(was, is) {
			return Effective
		}
	}
	return Unknown
}

func (k *kind) hasFloatingImage(doc object) (found bool) {
	k.root.walk(doc, nil, func(n *node, v any, _ fieldpath.Path) {
		found = found || (n.key == "Container.image" || n.key == "ImageVolumeSource.reference") && floats(asString(v))
	})
	return found
}

// podFields returns the meaning of each Pod template or look-alike in doc, by path. It alters doc.
func (k *kind) podFields(doc object) map[string]any {
	k.root.fillDefaults(doc)
	pods := map[string]any{}
	k.root.walk(doc, nil, func(n *node, v any, at fieldpath.Path) {
		if !n.inPod && slices.ContainsFunc(n.fields, func(f *node) bool { return f.inPod }) {
			pods[at.String()] = n.meaning(v)
		}
	})
	return pods
}

// meaning reduces v to what certainly matters to a Pod. It errs toward calling two values the same.
func (n *node) meaning(v any) any {
	switch n.shape {
	case objectShape, mapShape:
		o := object{}
		for key, child := range asObject(v) {
			f := n.elem
			if f == nil {
				f = n.field(key)
			}
			if f == nil || !f.inPod || overwritten[f.key] {
				continue
			}
			// The deprecated serviceAccount outlives the removal of serviceAccountName.
			if m := f.meaning(child); m != nil && f.key != "PodSpec.serviceAccountName" {
				o[key] = m
			}
		}
		if n.core == "ResourceRequirements" {
			// A Pod's requests default to its limits.
			for name, limit := range asObject(o["limits"]) {
				if dig(o, "requests", name) == nil {
					_ = fieldpath.Path{}.Key("requests").Key(name).Set(o, limit) // requests is a map or absent
				}
			}
		}
		if len(o) > 0 {
			return o
		}
	case listShape:
		// Operators may sort lists, so only arguments count as ordered.
		elements := object{}
		for i, e := range asList(v) {
			m := n.elem.meaning(e)
			if n.name == "args" || n.name == "command" {
				m = values(i, m)
			}
			elements[jsonText(m)] = true
		}
		if len(elements) > 0 {
			return elements
		}
	case scalarShape:
		if q, ok := quantityOf(v); ok && n.quantity {
			return q.AsApproximateFloat64()
		}
		if n.pointer || v != "" && v != false && v != int64(0) {
			return v
		}
	}
	return nil
}
