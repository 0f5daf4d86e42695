package scenarios

import (
	"slices"

	"github.com/settle/settle/internal/base/document"
)

// DeepCopy returns a scenario that shares nothing with s.
func (s Scenario) DeepCopy() Scenario {
	s.Profiles, s.Fails, s.Steps = slices.Clone(s.Profiles), clone(s.Fails), slices.Clone(s.Steps)
	for i := range s.Steps {
		step := &s.Steps[i]
		step.Apply, step.Patch, step.Expect = clone(step.Apply), clone(step.Patch), clone(step.Expect)
		step.Delete, step.Fault = clone(step.Delete), clone(step.Fault)
		step.Advance, step.Wait = clone(step.Advance), clone(step.Wait)
		if step.Apply != nil {
			step.Apply.Object = document.Copy(step.Apply.Object)
		}
		if step.Patch != nil {
			step.Patch.Merge, step.Patch.Set = document.Copy(step.Patch.Merge), document.Copy(step.Patch.Set)
		}
		if step.Expect != nil {
			step.Expect.Values = document.Copy(step.Expect.Values)
		}
	}
	return s
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
