package search

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/scenarios"
)

// partsOfLife has a case for each deletion and tampering that the moves string together. A case
// ends at its first failure, so in a campaign, which goes on, one known bug would hide the others.
func (s *Search) partsOfLife() (cases []Case) {
	for i, b := range s.baselines {
		ofNewKinds := tamperings(b, s.baselines[:i])
		if i == 0 || len(ofNewKinds) > 0 {
			deletion := s.Deletion(b.Objects)
			for _, step := range deletion {
				step.Delete.Propagation = metav1.DeletePropagationForeground
			}
			cases = append(cases, s.endingIn(b, deletion...))
		}
		if s.NoFaults {
			continue
		}
		for _, step := range ofNewKinds {
			cases = append(cases, s.endingIn(b, step))
		}
	}
	if d := s.asItIs(nil, s.baselines[0]); d.deleteNamespace() {
		cases = append(cases, d.finish())
	}
	return cases
}

// endingIn creates a sample, and then takes the steps.
func (s *Search) endingIn(b *baseline, steps ...scenarios.Step) Case {
	c := Case{Scenario: s.Creation(b.Objects)}
	c.Steps = append(c.Steps, steps...)
	return c
}
