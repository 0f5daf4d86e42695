package search

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/scenarios"
)

// partsOfLife has a case for each deletion and tampering that the moves string together. A case
// ends at its first failure, so in a campaign, which goes on, one known bug would hide the others.
func (s *Search) partsOfLife() (cases []Case) {
	for i, b := range s.baselines {
		var endings [][]scenarios.Step
		ofNewKinds := tamperings(b, s.baselines[:i])
		if i == 0 || len(ofNewKinds) > 0 {
			deletion := s.Deletion(b.Objects)
			for _, step := range deletion {
				step.Delete.Propagation = metav1.DeletePropagationForeground
			}
			endings = append(endings, deletion)
		}
		for _, step := range ofNewKinds {
			if !s.NoFaults {
				endings = append(endings, []scenarios.Step{step})
			}
		}
		for _, ending := range endings {
			c := Case{Scenario: s.Creation(b.Objects)}
			c.Steps = append(c.Steps, ending...)
			cases = append(cases, c)
		}
	}
	if d := s.asItIs(nil, s.baselines[0]); d.deleteNamespace() {
		cases = append(cases, d.finish())
	}
	return cases
}
