package explain

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/view"
)

// maxProbes bounds the edits that are tried on one set of inputs.
const maxProbes = 3

// probe is an edit to a text that shows in a child's Pods.
type probe struct {
	inputs []*unstructured.Unstructured
	edited *unstructured.Unstructured
	path   fieldpath.Path
	value  string
}

// neverUpdated tells one bug from many. It tries other edits, and returns their
// fields if a creation shows them in target's Pods and yet none gets there by an edit.
func neverUpdated(runs *evidence.Case, s *evidence.Snapshot, target *view.Child) (fields []string) {
	if s.Before == nil {
		return nil
	}
	// The samples come first, since their runs are remembered from case to case.
	for _, inputs := range append(samplesLike(runs, s), s.Before.Inputs) {
		for _, p := range probesOf(runs, inputs, target) {
			field := Field(p.path)
			if slices.Contains(fields, field) {
				continue
			}
			if showsIn(runs.Try(p.inputs, p.edited), target, p.value) {
				return nil
			}
			created := slices.Clone(p.inputs)
			created[slices.IndexFunc(created, func(in *unstructured.Unstructured) bool { return play.Same(in, p.edited) })] = p.edited
			if showsIn(runs.Try(created), target, p.value) {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// samplesLike returns the samples of one resource, under the name of s's first of that kind, so that their children have the same names.
func samplesLike(runs *evidence.Case, s *evidence.Snapshot) (all [][]*unstructured.Unstructured) {
	for _, sample := range runs.Subject.Starts[:min(len(runs.Subject.Starts), maxProbes)] {
		objects := slices.Clone(sample.Objects)
		i := slices.IndexFunc(objects, runs.Subject.IsCustom)
		if k := slices.IndexFunc(s.Inputs, func(in *unstructured.Unstructured) bool { return in.GetKind() == objects[i].GetKind() }); k >= 0 {
			objects[i] = subject.Renamed(objects[i], s.Inputs[k].GetName())
			all = append(all, objects)
		}
	}
	return all
}

func probesOf(runs *evidence.Case, inputs []*unstructured.Unstructured, target *view.Child) (probes []probe) {
	created := runs.Try(inputs)
	for _, in := range inputs {
		fieldpath.Walk(in.Object, func(path fieldpath.Path, value any) {
			text, _ := value.(string)
			// Names identify, and a capital marks one of a fixed few.
			if !runs.Subject.IsCustom(in) || path[0].Key != "spec" || len(text) < 3 || path[len(path)-1].Key == "name" || unicode.IsUpper(rune(text[0])) ||
				!showsIn(created, target, text) {
				return
			}
			p := probe{inputs, in.DeepCopy(), path, text + "2"}
			_ = path.Set(p.edited.Object, p.value) // the path was just found
			// An image takes any ending, so it goes first.
			if probes = append(probes, p); path[len(path)-1].Key == "image" {
				probes[0], probes[len(probes)-1] = p, probes[0]
			}
		})
	}
	return probes[:min(len(probes), maxProbes)]
}

// showsIn reports whether a child of target's kind and name has a text in its Pod or template.
func showsIn(s *evidence.Snapshot, target *view.Child, text string) bool {
	isTarget := func(c *view.Child) bool { return c.String() == target.String() }
	if !slices.ContainsFunc(s.All(), isTarget) {
		isTarget = func(c *view.Child) bool { return c.Kind == target.Kind && c.Workload == nil } // its name may be random
	}
	return slices.ContainsFunc(s.All(), func(c *view.Child) bool {
		return isTarget(c) && strings.Contains(fmt.Sprint(c.Content["spec"]), text)
	})
}
