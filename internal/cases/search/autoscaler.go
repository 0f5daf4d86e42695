package search

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
)

// Two profiles do not suit every operator.
const autoscaler, restricted = judge.Autoscaler, "pod-security-restricted"

// staysUnsized reports whether the operator leaves the size of its workloads to others after each of a
// case's edits. Only then would somebody point an autoscaler at them.
func (d *draft) staysUnsized() bool {
	var inputs []*unstructured.Unstructured
	for _, s := range d.steps {
		if at := slices.IndexFunc(inputs, func(o *unstructured.Unstructured) bool { return play.Same(o, s.Apply) }); at >= 0 {
			inputs[at] = s.Apply
		} else {
			inputs = append(inputs, s.Apply)
		}
		if s.edit == nil || !d.IsCustom(s.Apply) {
			continue
		}
		// The case itself will meet any error again.
		if o, err := d.probe(d.Creation(inputs)); err != nil || !o.Unsized {
			return false
		}
	}
	return true
}

// autoscaled creates a sample beside an autoscaler.
func (s *Search) autoscaled(b *baseline) move {
	return func(t *rapid.T) Case {
		if !slices.Contains(b.profiles(), autoscaler) {
			return Case{}
		}
		d := s.asItIs(t, b)
		d.chosen = []string{autoscaler}
		return d.finish()
	}
}
