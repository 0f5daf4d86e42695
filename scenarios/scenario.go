package scenarios

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/sim/fault"
)

// Version is the version of the file format that this package writes.
const Version = 1

// Scenario is one case as plain data: the same value is generated, shrunk,
// saved, replayed and read by a person.
type Scenario struct {
	// Version is the file format's. Its key also marks a file as a scenario.
	Version     int    `json:"settle"`
	Description string `json:"description,omitempty"`
	// Operator names a reference operator. Other operators leave it out.
	Operator string   `json:"operator,omitempty"`
	Profiles []string `json:"profiles,omitempty"`
	// Seed decides the schedule.
	Seed uint64 `json:"seed,omitempty"`
	// Fails states a bug that is not yet fixed: a test of the scenario then
	// passes only if it fails in this way.
	Fails *Failure `json:"fails,omitempty"`
	Steps []Step   `json:"steps"`
}

// Failure names a finding.
type Failure struct {
	Property string `json:"property"`
	// Field, if set, must be part of one of the paths that the finding blames.
	Field string `json:"field,omitempty"`
}

// Step does exactly one thing. The cluster then settles, except after a fault
// that waits for later requests, and while no custom resource exists yet.
type Step struct {
	// Apply acts as kubectl apply does. If the object is new and has a status,
	// that is restored too, so the run resumes from a dump.
	Apply   *unstructured.Unstructured `json:"apply,omitempty"`
	Patch   *Patch                     `json:"patch,omitempty"`
	Delete  *Delete                    `json:"delete,omitempty"`
	Advance *metav1.Duration           `json:"advance,omitempty"`
	Fault   *fault.Fault               `json:"fault,omitempty"`
	// Restart replaces the operator by a new process of the same build.
	Restart bool `json:"restart,omitempty"`
	// Upgrade replaces the operator by its next build.
	Upgrade bool    `json:"upgrade,omitempty"`
	Settle  bool    `json:"settle,omitempty"`
	Expect  *Expect `json:"expect,omitempty"`

	// Wait, if set, replaces settling: the next step comes after this much
	// virtual time, in the middle of whatever this one started.
	Wait *metav1.Duration `json:"wait,omitempty"`
}

// Ref names an object. APIVersion may be left out where the kind is
// unambiguous, and Namespace where it is "default".
type Ref struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// Patch changes part of an object, by exactly one of Merge and Set.
type Patch struct {
	Ref
	// Merge is a JSON merge patch.
	Merge map[string]any `json:"merge,omitempty"`
	// Set gives new values by path, such as "spec.roles[0].replicas". Null removes.
	Set map[string]any `json:"set,omitempty"`
}

// Delete deletes an object.
type Delete struct {
	Ref
	// Propagation is Background (the default), Foreground or Orphan.
	Propagation metav1.DeletionPropagation `json:"propagation,omitempty"`
}

// Expect checks an object: that it is absent, or that it exists with Values.
type Expect struct {
	Ref
	Absent bool `json:"absent,omitempty"`
	// Values are what the object holds, by path. Null means unset.
	Values map[string]any `json:"values,omitempty"`
}
