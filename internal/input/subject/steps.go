package subject

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/scenarios"
)

// Creation returns the scenario that applies objects in order.
func (s *Subject) Creation(objects []*unstructured.Unstructured) scenarios.Scenario {
	scenario := scenarios.Scenario{Version: scenarios.Version, Operator: s.Name}
	for _, o := range objects {
		scenario.Steps = append(scenario.Steps, scenarios.Step{Apply: o})
	}
	return scenario
}

// Deletion returns the steps that delete the custom resources among objects, the last first.
func (s *Subject) Deletion(objects []*unstructured.Unstructured) (steps []scenarios.Step) {
	for _, o := range slices.Backward(objects) {
		if s.IsCustom(o) {
			steps = append(steps, scenarios.Step{Delete: &scenarios.Delete{Ref: RefTo(o)}})
		}
	}
	return steps
}

// RefTo names o in a step.
func RefTo(o *unstructured.Unstructured) scenarios.Ref {
	return scenarios.Ref{Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}
}

// Renamed returns a copy of o under another name.
func Renamed(o *unstructured.Unstructured, name string) *unstructured.Unstructured {
	o = o.DeepCopy()
	o.SetName(name)
	return o
}

// OtherName returns a name of the same length, which differs even when it is cut short.
func OtherName(name string) string {
	if name[0] == 'z' {
		return "y" + name[1:]
	}
	return "z" + name[1:]
}

// Size is the length of the sample as JSON.
func (s Sample) Size() (n int) {
	for _, o := range s.Objects {
		data, _ := o.MarshalJSON() // it holds only JSON values
		n += len(data)
	}
	return n
}
