package sim

import (
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/trace"
)

// State is the cluster at one moment.
type State struct {
	// Now is the virtual time.
	Now time.Time
	// Objects are all that were written in the run and still exist, oldest first.
	// Built-in kinds have their k8s.io/api types; custom resources are unstructured.
	Objects []trace.Object
}

func (w *world) state() State { return State{Now: time.Now(), Objects: w.store.All()} }

// All returns the objects of type T, such as *corev1.Pod. They must not be modified.
func All[T client.Object](s State) []T {
	var all []T
	for _, o := range s.Objects {
		if typed, ok := o.Object.(T); ok {
			all = append(all, typed)
		}
	}
	return all
}
