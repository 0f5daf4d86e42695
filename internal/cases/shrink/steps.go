package shrink

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
)

// fewerEdits gets a long chain of edits down to the one that matters: it cuts off the end, and then starts later.
func fewerEdits(s scenarios.Scenario) iter.Seq2[string, scenarios.Scenario] {
	return func(yield func(string, scenarios.Scenario) bool) {
		const short = 3
		all := versions(s, len(s.Steps)-1)
		if len(all) <= short {
			return
		}
		for _, keep := range []int{2, len(all) / 2, len(all) * 3 / 4, len(all) - 1} {
			head, tail := s, s
			head.Steps = s.Steps[:all[keep-1]+1]
			tail.Steps = slices.Concat(s.Steps[:all[0]], s.Steps[all[len(all)-keep]:])
			if !yield(fmt.Sprint("head ", keep, " of ", len(all)), head) || !yield(fmt.Sprint("tail ", keep, " of ", len(all)), tail) {
				return
			}
		}
	}
}

// fewerSteps drops whole steps: all but the last version of each object, and then one at a time.
func fewerSteps(s scenarios.Scenario) iter.Seq2[string, scenarios.Scenario] {
	return func(yield func(string, scenarios.Scenario) bool) {
		merged := s
		merged.Steps = nil
		for i, step := range s.Steps {
			if step.Apply == nil || !slices.ContainsFunc(s.Steps[i+1:], func(later scenarios.Step) bool { return later.Apply != nil && play.Same(later.Apply, step.Apply) }) {
				merged.Steps = append(merged.Steps, step)
			}
		}
		if len(merged.Steps) < len(s.Steps)-1 && !yield("edits", merged) {
			return
		}
		for i, step := range slices.Backward(s.Steps) {
			shorter := s
			shorter.Steps = slices.Delete(slices.Clone(s.Steps), i, i+1)
			name, _ := json.Marshal(step) // plain data always encodes
			if !yield(fmt.Sprint(len(s.Steps)-i, string(name)), shorter) {
				return
			}
		}
	}
}

func fewerProfiles(s scenarios.Scenario) iter.Seq2[string, scenarios.Scenario] {
	return func(yield func(string, scenarios.Scenario) bool) {
		plain := s
		if plain.Profiles = nil; len(s.Profiles) > 2 && !yield("", plain) {
			return
		}
		for i, name := range s.Profiles {
			fewer := s
			fewer.Profiles = slices.Delete(slices.Clone(s.Profiles), i, i+1)
			if !yield(name, fewer) {
				return
			}
		}
	}
}

// plainerSteps puts the schedule, the namespace, names, waits and the details of faults back to their defaults.
func plainerSteps(s scenarios.Scenario) iter.Seq2[string, scenarios.Scenario] {
	return func(yield func(string, scenarios.Scenario) bool) {
		propose := func(name string, change func(*scenarios.Scenario)) bool {
			plainer := s.DeepCopy()
			change(&plainer)
			was, _ := json.Marshal(s) // plain data always encodes
			now, _ := json.Marshal(plainer)
			return string(was) == string(now) || yield(name, plainer)
		}
		if !propose("seed", func(s *scenarios.Scenario) { s.Seed = 0 }) || !propose("namespace", intoDefaultNamespace) || !propose("image", mendImage) {
			return
		}
		for i, step := range s.Steps {
			if step.Apply != nil && !propose(fmt.Sprint("name", i), func(s *scenarios.Scenario) { shortenName(s, step.Apply.GetKind(), step.Apply.GetName()) }) {
				return
			}
			if !propose(fmt.Sprint("wait", i), func(s *scenarios.Scenario) { s.Steps[i].Wait = nil }) {
				return
			}
			if step.Delete != nil && !propose(fmt.Sprint("policy", i), func(s *scenarios.Scenario) { s.Steps[i].Delete.Propagation = "" }) {
				return
			}
			for n, plainer := range plainerFaults {
				if step.Fault != nil && !propose(fmt.Sprint("fault", i, n), func(s *scenarios.Scenario) { plainer(s.Steps[i].Fault) }) {
					return
				}
			}
		}
	}
}

// MissingImage is the image that the search sets to keep Pods from starting.
const MissingImage = "example.com/does-not-exist:1"

// mendImage puts an image that can be pulled in its place, so that it stays only in a case that needs it.
func mendImage(s *scenarios.Scenario) {
	for _, step := range s.Steps {
		if step.Apply == nil {
			continue
		}
		fieldpath.Walk(step.Apply.Object, func(path fieldpath.Path, value any) {
			if value == MissingImage {
				_ = path.Set(step.Apply.Object, "example.com/other:1") // the path was just found
			}
		})
	}
}

var plainerFaults = []func(*fault.Fault){
	func(f *fault.Fault) { f.Skip = 0 },
	func(f *fault.Fault) { f.Count = 0 },
	func(f *fault.Fault) { f.Applied = false },
	func(f *fault.Fault) { f.Error = "" },
	func(f *fault.Fault) { f.For.Duration = 0 },
}

// eachRef applies change to every object that the steps name.
func eachRef(s *scenarios.Scenario, change func(*scenarios.Ref)) {
	for _, step := range s.Steps {
		switch {
		case step.Apply != nil:
			ref := scenarios.Ref{Kind: step.Apply.GetKind(), Namespace: step.Apply.GetNamespace(), Name: step.Apply.GetName()}
			change(&ref)
			step.Apply.SetNamespace(ref.Namespace)
			step.Apply.SetName(ref.Name)
		case step.Patch != nil:
			change(&step.Patch.Ref)
		case step.Delete != nil:
			change(&step.Delete.Ref)
		case step.Expect != nil:
			change(&step.Expect.Ref)
		}
	}
}

func intoDefaultNamespace(s *scenarios.Scenario) {
	eachRef(s, func(ref *scenarios.Ref) { ref.Namespace = "" })
}

// shortenName cuts a long name down to its first word.
func shortenName(s *scenarios.Scenario, kind, name string) {
	const long = 30
	eachRef(s, func(ref *scenarios.Ref) {
		if ref.Kind == kind && ref.Name == name && len(name) > long {
			ref.Name, _, _ = strings.Cut(name, "-")
		}
	})
}
