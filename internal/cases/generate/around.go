package generate

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// Around draws cases that start from what an earlier case made of a sample, and go on near the field that it edited.
type Around struct {
	generator *Generator
	origin
	// near are the fields in the edited one, and then those beside it.
	near []*node
}

// Around returns nil unless edited is one of the samples' resources, by its kind and name. before is its version before the edit, or nil for the sample.
func (g *Generator) Around(before, edited *unstructured.Unstructured) *Around {
	decoded, _ := plain(edited.Object) // the server has taken it
	doc := asObject(decoded)
	for _, s := range g.samples {
		i := slices.IndexFunc(s.resources, func(r resource) bool {
			was := unstructured.Unstructured{Object: r.doc}
			return r.kind.gvk == edited.GroupVersionKind() && was.GetName() == edited.GetName() && was.GetNamespace() == edited.GetNamespace()
		})
		if i < 0 {
			continue
		}
		old := s.resources[i].doc
		if before != nil {
			decoded, _ = plain(before.Object)
			old = asObject(decoded)
		}
		variant := *s
		variant.resources, variant.variant = slices.Clone(s.resources), jsonText(doc)
		variant.resources[i].doc = doc
		if near := s.resources[i].kind.near(differences(old, doc, nil)); len(near) > 0 {
			return &Around{g, origin{&variant, i}, near}
		}
	}
	return nil
}

// near returns the fields that belong with some values: all below the innermost of the operator's own objects that holds each.
func (k *kind) near(paths []fieldpath.Path) (near []*node) {
	for _, path := range paths {
		for _, edited := range k.root.descend(path) {
			holder := edited.nearest(func(n *node) bool { return n.shape == objectShape && n.core == "" && len(n.fields) > 1 })
			if holder == nil || holder == k.root {
				holder = edited
			}
			holder.each(func(n *node) {
				if n != holder && k.isWalked(n) && !slices.Contains(near, n) {
					near = append(near, n)
				}
			})
		}
	}
	return near
}

// Objects are those to create.
func (a *Around) Objects() []*unstructured.Unstructured {
	return a.generator.newDraft(nil, a.sample).objects()
}

// Sample is the index of the sample that was edited.
func (a *Around) Sample() int { return a.sample.index }

// Chain is a chain through some of the near fields.
func (a *Around) Chain(t *rapid.T) Case {
	near := slices.Clone(a.near)
	dice.Shuffle(t, "near fields", near)
	l := leg{origin: a.origin}
	for _, n := range near[:min(len(near), stopsPerLeg+sweptPerChain)] {
		l.stops = append(l.stops, stop{field: n, move: touching(n)})
	}
	return a.generator.chain(t, l, nil)
}

// Case is a case with one edit to a near field.
func (a *Around) Case(t *rapid.T) Case {
	return a.generator.drawFrom(t, a.sample, dice.Pick(t, "near field", a.near))
}
