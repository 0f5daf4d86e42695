package sim

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/internal/endpoints"
	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

// State is the cluster at one moment.
type State struct {
	// Now is the virtual time.
	Now time.Time
	// Objects are all that were written in the run and still exist, oldest first.
	// The ConfigMap kube-root-ca.crt of each namespace is left out.
	// Built-in kinds have their k8s.io/api types; custom resources are unstructured.
	Objects []trace.Object
}

func (w *world) state() State {
	return State{Now: time.Now(), Objects: slices.DeleteFunc(w.store.All(), func(o trace.Object) bool {
		return o.Resource.Resource == "configmaps" && o.GetName() == guest.RootCA
	})}
}

// PodAt returns the Pod that a call to host reaches, or nil. The host is an
// address or a name, of a Pod or of a Service, without a port.
func (s State) PodAt(host string) *corev1.Pod {
	if pods := endpoints.Find(s.Objects, host).Pods; len(pods) > 0 {
		return pods[0]
	}
	return nil
}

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
