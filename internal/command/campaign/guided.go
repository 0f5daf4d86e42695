package campaign

import "github.com/settle/settle/internal/cases/search"

// guided reports whether a generated case follows a lead, and its number among those that do or do not.
// There are leads only where the operator's statements are counted.
func (p *plan) guided(generated int) (is bool, number int) {
	if len(p.Blocks) == 0 {
		return false, generated
	}
	return search.Guided(generated)
}

// advance moves to the next case that has not run, and has the guide choose for it. It is false
// while that has to wait for an earlier case. The guide chooses for finished ones too, so that a resumed campaign goes on alike.
func (s *schedule) advance() (ready bool) {
	for {
		if s.chosen <= s.number && s.plan.Obstacle == "" {
			s.visit = nil
			g, generated := s.plan.at(s.number)
			if guided, _ := s.plan.guided(generated); g == nil && guided {
				if s.visit, ready = s.guide.Next(s.number / s.Shard.Count); !ready {
					return false
				}
			}
			s.chosen = s.number + 1
		}
		if !s.done[s.number] {
			return true
		}
		s.number += s.Shard.Count
	}
}
