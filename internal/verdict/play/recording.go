// Package play runs a scenario and records the cluster each time it settles.
package play

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

// Recording is what one run of a scenario did.
type Recording struct {
	Scenario    scenarios.Scenario
	Checkpoints []*Checkpoint
	Trace       trace.Trace
	// Rejected are the steps that the server would not accept.
	Rejected []Rejection
}

// Rejection is a step that changed nothing because the server said no.
type Rejection struct {
	Step int
	Err  error
	// ByWebhook is true if that was the operator's own decision.
	ByWebhook bool
}

// StepError is a step that cannot be carried out.
type StepError struct {
	Step int
	Err  error
}

func (e *StepError) Error() string { return fmt.Sprintf("step %d: %v", e.Step+1, e.Err) }
func (e *StepError) Unwrap() error { return e.Err }

// Checkpoint is the cluster after some steps: at rest, or when it failed to come to rest.
type Checkpoint struct {
	// Step is the index of the last step before it.
	Step int
	// Span is the trace since the checkpoint before.
	Span   trace.Trace
	State  sim.State
	Unrest *sim.Unrest
	// Inputs are the user's objects as the user last stated them, oldest first.
	Inputs []*unstructured.Unstructured
	// Blocks are those of the operator's statements, if they are counted, that its process first ran in the span.
	Blocks []int
	// Unmet says which expect steps did not hold here.
	Unmet []Unmet
	// Previous is true while the operator's previous build runs.
	Previous bool
	// Pristine is true if all that has happened so far is the creation of Inputs.
	Pristine bool
	// Orphaned is true once a deletion has asked to leave children behind.
	Orphaned bool
	Happened
}

// Happened says what the steps since the checkpoint before did.
type Happened struct {
	// Writes counts the user's writes to Inputs.
	Writes int
	// Deleted are the inputs that the user deleted.
	Deleted []*unstructured.Unstructured
	// Interrupted is true if a step came before the one before it had settled.
	Interrupted bool
	// Resumed is true if an object was created with a status.
	Resumed bool
	// Tampered is true if somebody else changed or deleted a child.
	Tampered                      bool
	Restarted, Upgraded, Resynced bool
}

// Unmet is an expectation that did not hold.
type Unmet struct {
	Path, Message string
}

// Last returns the final checkpoint.
func (r *Recording) Last() *Checkpoint { return r.Checkpoints[len(r.Checkpoints)-1] }

// Changed reports whether the operator changed anything in the span.
func (c *Checkpoint) Changed() bool {
	for _, e := range c.Span {
		for _, change := range e.Changes {
			if e.Actor == trace.Operator && !change.Idle {
				return true
			}
		}
	}
	return false
}
