package sim

import "sigs.k8s.io/controller-runtime/pkg/client"

// Cause says why a run did not come to rest.
type Cause string

// The causes of unrest.
const (
	// Restless means that one object passed the bound on reconciles.
	Restless Cause = "restless"
	// Blocked means that a reconcile did not return within the horizon.
	Blocked Cause = "blocked"
	// Stuck means that the run made no step in real time. It cannot go on.
	Stuck Cause = "stuck"
	// Busy means that the cluster kept changing, though no object passed the bound.
	Busy Cause = "busy"
	// Panicked means that a reconcile, a webhook or Setup panicked.
	Panicked Cause = "panicked"
	// Exited means that Setup failed or the Manager stopped.
	Exited Cause = "exited"
	// InvariantBroken means that Config.Invariant returned an error.
	InvariantBroken Cause = "invariant broken"
)

// Unrest is the error of a run that did not come to rest.
type Unrest struct {
	Cause Cause
	// Object is the one being reconciled, where there is one.
	Object client.ObjectKey
	// Detail explains. Its first line is a summary; stacks may follow.
	Detail string
	// Contained is true if what was stuck was a process of the operator's own, which has been ended. Further runs are safe.
	Contained bool
}

func (u *Unrest) Error() string { return u.Detail }
