package subject

import "github.com/settle/settle/sim"

// Traits say what a search may count on, wherever the operator runs.
type Traits struct {
	sim.Traits
	// Restarts is false if the operator cannot start a second time in one run.
	Restarts bool
}

// Traits returns those of the operator's host. Isolate runs that host in a new
// process for each run, and package variables would outlive a restart there.
func (s *Subject) Traits() Traits { return Traits{s.Operator.Traits(), !s.Isolate} }
