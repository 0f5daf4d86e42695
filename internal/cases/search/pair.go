package search

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
)

// maxNameLength leaves room for what an operator adds to a name.
const maxNameLength = 40

// namesForCopy returns the names under which a copy of a sample's resource may run beside it: those that
// make a child of one meet a child of the other, or else the sample's own name with a suffix that the
// operator uses. It returns none if the two are not meant to run together.
func (s *Search) namesForCopy(b *baseline) (names []string, _ error) {
	customs := slices.DeleteFunc(slices.Clone(b.Objects), func(o *unstructured.Unstructured) bool { return !s.IsCustom(o) })
	if len(customs) != 1 || b.Broken || len(customs[0].GetName()) > maxNameLength/2 {
		return nil, nil
	}
	name := customs[0].GetName()
	copied := subject.Renamed(customs[0], subject.OtherName(name))
	alone := slices.Clone(b.Objects)
	alone[slices.Index(alone, customs[0])] = copied
	creation := s.Creation(alone)
	creation.Seed = 1 // or a random name would be the same for both
	other, err := s.probe(creation)
	if err != nil || other.Obstacle != "" || !slices.Equal(other.Kinds, b.Kinds) {
		return nil, err
	}
	contested := contestedChildren(b.Children, other.Children)
	if len(contested) > 0 {
		// What the operator makes with no resource at all is neither one's.
		idle, _ := s.probe(s.Creation(nil))
		contested = slices.DeleteFunc(contested, func(c *unstructured.Unstructured) bool {
			return slices.ContainsFunc(idle.Children, func(own *unstructured.Unstructured) bool { return play.Same(own, c) })
		})
	}
	if len(contested) > 0 {
		s.note("%s is not tried twice in one namespace, where both would want the %s %s", b.File, contested[0].GetKind(), contested[0].GetName())
		return nil, nil
	}
	// The server may have only one of something that the sample asks for, such as a node port.
	both, err := s.probe(s.Creation(append(slices.Clip(b.Objects), copied)))
	if err != nil || both.Obstacle != "" && (!both.Broken || both.Property == suite.Valid) {
		return nil, err
	}
	return collidingNames(name, b.Children), nil
}

// contestedChildren returns those that two resources each want in their own way.
func contestedChildren(first, second []*unstructured.Unstructured) (contested []*unstructured.Unstructured) {
	sameOwner := func(a, b metav1.OwnerReference) bool { return a.Kind == b.Kind && a.Name == b.Name }
	for _, a := range first {
		for _, b := range second {
			// A Pod follows its workload, and a Secret may be random.
			if !play.Same(a, b) || a.GetKind() == "Pod" {
				continue
			}
			if !slices.EqualFunc(a.GetOwnerReferences(), b.GetOwnerReferences(), sameOwner) || a.GetKind() != "Secret" && fieldpath.Differ(view.Content(a), view.Content(b)) {
				contested = append(contested, a)
			}
		}
	}
	return contested
}

func collidingNames(name string, children []*unstructured.Unstructured) []string {
	var colliding, suffixed []string
	for _, a := range children {
		prefix, suffix, found := strings.Cut(a.GetName(), name)
		if !found || a.GetGenerateName() != "" {
			continue
		}
		if suffix != "" {
			suffixed = append(suffixed, name+suffix)
		}
		for _, b := range children {
			rest, hasPrefix := strings.CutPrefix(b.GetName(), prefix)
			if other, hasSuffix := strings.CutSuffix(rest, suffix); hasPrefix && hasSuffix && a.GetKind() == b.GetKind() && b.GetGenerateName() == "" {
				colliding = append(colliding, other)
			}
		}
	}
	for _, names := range [][]string{colliding, suffixed} {
		names = slices.DeleteFunc(names, func(other string) bool {
			return other == name || !strings.Contains(other, name) || len(other) > maxNameLength || len(validation.IsDNS1035Label(other)) > 0
		})
		if len(names) > 0 {
			return slices.Compact(slices.Sorted(slices.Values(names)))
		}
	}
	return []string{name + "-b"}
}

// pairs creates each sample beside a copy of itself, and then deletes one of the two.
func (s *Search) pairs() (cases []Case) {
	for _, b := range s.baselines {
		for _, name := range b.pairNames()[:min(len(b.pairNames()), 2)] {
			scenario := s.Creation(append(slices.Clip(b.Objects), b.copyNamed(s, name)))
			scenario.Steps = append(scenario.Steps, s.Deletion(b.Objects)...)
			cases = append(cases, Case{Scenario: scenario})
		}
	}
	return cases
}

func (b *baseline) copyNamed(s *Search, name string) *unstructured.Unstructured {
	return subject.Renamed(b.Objects[slices.IndexFunc(b.Objects, s.IsCustom)], name)
}

// addSecond creates a copy of the sample's resource just before or after the first. The other steps pass it by.
func (d *draft) addSecond() {
	at := slices.IndexFunc(d.steps, func(s step) bool { return d.IsCustom(s.Apply) })
	second := d.copyNamed(d.Search, pick(d, "name of the second", d.pairNames()...))
	second.SetNamespace(d.steps[at].Apply.GetNamespace())
	if !slices.ContainsFunc(d.steps, func(s step) bool { return s.Apply != nil && play.Same(s.Apply, second) }) {
		d.insert(at+dice.Below(d.t, "second comes after", 2), scenarios.Step{Apply: second})
	}
}
