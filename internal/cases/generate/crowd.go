package generate

import (
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/settle/settle/internal/cases/dice"
)

// crowded are the fields of a Pod in which the server has something to fill in or to respell.
var crowded = strings.Fields(`Container.readinessProbe Container.livenessProbe Container.startupProbe Container.resources Container.env
	Container.ports Container.volumeMounts Container.lifecycle PodSpec.volumes PodSpec.tolerations`)

// Crowded creates a sample with all of those fields at once, and then releases a new image. One case so meets most that upsets a comparison.
func (g *Generator) Crowded(sample int) Move {
	return func(t *rapid.T) Case {
		d := g.newDraft(t, g.samples[sample])
		for _, s := range d.subjects {
			for _, key := range crowded {
				if n := s.nearest(key); n != nil && s.distance(n) <= 1 {
					d.try(s, true, touching(n))
				}
			}
			d.try(s, true, (*step).respell)
			d.try(s, true, (*step).spellEmpties)
		}
		d.try(dice.Pick(t, "resource", d.subjects), false, (*step).release)
		return d.result()
	}
}

// nearest returns the closest instance of one of Kubernetes' fields, or nil.
func (r resource) nearest(key string) (nearest *node) {
	r.kind.root.each(func(n *node) {
		if n.key == key && n.rarest() == ordinary && (nearest == nil || r.distance(n) < r.distance(nearest)) {
			nearest = n
		}
	})
	return nearest
}

// respell writes a quantity in a way that the server does not store.
func (s *step) respell() string {
	others := slices.DeleteFunc(s.rewordings()["respell"], func(r rewording) bool {
		q, _ := quantityOf(r.value)
		return r.value == q.String()
	})
	if len(others) == 0 {
		return ""
	}
	r := dice.Pick(s.t, "spelling", others)
	return s.put(r.at, r.value, "respell")
}

// LongName creates a sample under as long a name as the operator takes, and edits it once.
func (g *Generator) LongName(sample int) Move {
	return func(t *rapid.T) Case {
		d := g.newDraft(t, g.samples[sample])
		s := dice.Pick(t, "resource", d.subjects)
		if slices.ContainsFunc([]int{63, 54, 44}, func(length int) bool { return d.try(s, true, func(s *step) string { return s.lengthenNameTo(length) }) }) {
			d.try(s, false, (*step).release)
		}
		return d.result()
	}
}
