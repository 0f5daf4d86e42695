// Package generate draws test cases for any custom resource from its CRD and a few samples.
//
// New compiles each CRD into a tree of nodes and marks the Kubernetes core
// types that it recognises by shape. A case is then a series of steps. Each
// step picks a target, edits a copy of the object, mends what depends on the
// edit, and is drawn again unless the CRD and the user's hints accept it.
package generate

import (
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// Config says what to generate from. Its paths are patterns.
type Config struct {
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Samples are groups of related objects, each with at least one custom resource.
	Samples [][]*unstructured.Unstructured
	// Pin keeps the sample's value, and no edit above it removes it.
	Pin []fieldpath.Path
	// Exclude is never generated or edited.
	Exclude []fieldpath.Path
	// CreateOnly varies before creation and is not edited afterwards.
	CreateOnly []fieldpath.Path
	// GrowOnly is a number or quantity that no edit lowers, or a list or map that none takes from.
	GrowOnly []fieldpath.Path
	Values   []Values
	// Observed holds, per sample, the children of one baseline run. Names that
	// the operator added there are reused now and then, to provoke collisions.
	Observed [][]*unstructured.Unstructured
	// Refuses, if set, creates objects and reports whether the operator declines them. It is asked about
	// samples with one change, each once and one at a time. What it refuses is no longer drawn at random.
	Refuses func([]*unstructured.Unstructured) bool
}

// Values is the user's own generator for a path. What it draws must marshal to JSON.
type Values struct {
	Path fieldpath.Path
	From *rapid.Generator[any]
}

// Case is a set of objects to create and the edits to make to them.
type Case struct {
	// Sample is the index of the sample that the case starts from.
	Sample int
	// Objects are in creation order. They include all that later edits name.
	Objects []*unstructured.Unstructured
	Edits   []Edit
}

// Edit is one change to a custom resource.
type Edit struct {
	// Object is the whole resource after the edit, as kubectl apply would send it.
	Object *unstructured.Unstructured
	// Op is set, change, remove, append, reorder, revert, scale, spell-default,
	// drop-default, respell or empty.
	Op string
	// Paths are the innermost values that were added, changed or removed.
	Paths  []fieldpath.Path
	Effect Effect
	// Own is true if they are all in fields that Kubernetes does not define.
	Own bool
}

// Effect is what an edit is known to do, by construction.
type Effect int

const (
	// Unknown promises nothing.
	Unknown Effect = iota
	// Neutral edits keep the meaning.
	Neutral
	// Effective edits change a recognised Pod template in a way that survives defaulting.
	Effective
	// Scale edits change a replica count and nothing else.
	Scale
)

func (e Effect) String() string {
	return [...]string{"unknown", "neutral", "effective", "scale"}[e]
}

// Generator draws cases. It is safe for concurrent use.
type Generator struct {
	config  Config
	kinds   []*kind
	samples []*sample
	// sweep is a fixed permutation of the leaves that can be edited.
	sweep []*node
	// tour is what the chains go through.
	tour     []leg
	feedback *feedback
}

// New compiles the CRDs that the samples use, and checks the hints against them.
func New(config Config) (*Generator, error) {
	if len(config.Samples) == 0 {
		return nil, errors.New("no sample: give at least one custom resource to start from")
	}
	g := &Generator{config: config}
	for i := range config.Samples {
		s, err := g.readSample(i)
		if err != nil {
			return nil, fmt.Errorf("sample %d: %w", i+1, err)
		}
		g.samples = append(g.samples, s)
	}
	if err := g.applyHints(); err != nil {
		return nil, err
	}
	for _, k := range g.kinds {
		k.findThemes(config.Values)
		for _, leaf := range k.leaves {
			if leaf.rarest() != never {
				g.sweep = append(g.sweep, leaf)
			}
		}
	}
	g.sweep, g.tour = rapid.Permutation(g.sweep).Example(0), g.planTour()
	for i := range g.samples {
		editable := rapid.Custom(func(t *rapid.T) bool { return len(g.draw(t, plan{sample: g.samples[i], edits: 1}).Edits) > 0 })
		if !slices.ContainsFunc([]int{1, 2, 3, 4}, func(seed int) bool { return editable.Example(seed) }) {
			return nil, fmt.Errorf("sample %d: its schema and the hints leave nothing to edit", i+1)
		}
	}
	if config.Refuses != nil {
		g.feedback = &feedback{refuses: config.Refuses, answers: map[string]bool{}}
	}
	return g, nil
}

// Case returns a generator of cases that do not depend on earlier ones. Unless focus is negative,
// one edit goes to the leaf with that number, so that consecutive numbers sweep the schema.
func (g *Generator) Case(focus int) *rapid.Generator[Case] {
	var leaf *node
	if focus >= 0 && len(g.sweep) > 0 {
		leaf = g.sweep[focus%len(g.sweep)]
	}
	eligible := slices.DeleteFunc(slices.Clone(g.samples), func(s *sample) bool {
		return leaf != nil && !slices.ContainsFunc(s.resources, func(r resource) bool { return r.kind.root == leaf.root() })
	})
	return rapid.Custom(func(t *rapid.T) Case {
		c := g.drawFrom(t, dice.Pick(t, "sample", eligible), leaf)
		if len(c.Edits) == 0 {
			t.Skip("no edit was accepted")
		}
		return c
	})
}

func (g *Generator) drawFrom(t *rapid.T, s *sample, focus *node) Case {
	return g.draw(t, plan{sample: s, focus: focus, variations: dice.Index(t, "variations", 1, 4, 6, 4, 1), edits: 1 + dice.Index(t, "edits", 1, 5, 20, 6)})
}

// Leaves returns the general paths of the specs' leaf fields, sorted. A list or
// map of plain values is one leaf.
func (g *Generator) Leaves() []string {
	return g.leaves(func(*node) bool { return true })
}

// Skipped returns those of the Leaves that are never generated: what the hints
// fix, and what has no valid value in a workload, such as ephemeral containers.
func (g *Generator) Skipped() []string {
	return g.leaves(func(n *node) bool { return n.rarest() == never })
}

func (g *Generator) leaves(wanted func(*node) bool) []string {
	var paths []string
	for _, k := range g.kinds {
		for _, leaf := range k.leaves {
			if wanted(leaf) {
				paths = append(paths, leaf.path.String())
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
