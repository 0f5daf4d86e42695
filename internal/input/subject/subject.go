// Package subject is a suite with its files read and its settings checked.
package subject

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
)

// Subject is the operator under test.
type Subject struct {
	suite.Suite
	// Name is a reference operator's, and empty for any other.
	Name string
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Starts are the samples that hold a custom resource.
	Starts    []Sample
	Installed []*unstructured.Unstructured
	// Skipped says which sample files are not used, and why.
	Skipped []string
	// Baseline, if set, is an earlier revision of the operator. A finding that it shares is known.
	Baseline *Subject
	// Remarks, if set, gives notes for the report on a run's last state.
	Remarks func(sim.State) []string
	// Elsewhere, if set, has a new process pass a request to play.Answer. If
	// that process ends first, the error is a *sim.Unrest.
	Elsewhere func(request []byte) ([]byte, error)
	// TestFailed, if set, reports whether the suite's own functions have failed the test that they belong to.
	TestFailed func() bool

	excuses    map[suite.Property][]excuse
	createOnly []fieldpath.Path
}

// Sample is the objects of one file.
type Sample struct {
	File    string
	Objects []*unstructured.Unstructured
	// With are the other files from which it has objects that it needs.
	With []string
}

type excuse struct {
	// name is a pattern.
	kind, name string
	path       fieldpath.Path
}

// Load reads and checks s. It starts no server.
func Load(s suite.Suite) (*Subject, error) {
	if s.Server == nil {
		return nil, errors.New("the Suite has no Server: use embedded.New")
	}
	sub := &Subject{Suite: s, excuses: map[suite.Property][]excuse{}}
	var err error
	if sub.CRDs, err = s.Server.CRDs(); err != nil {
		return nil, err
	}
	if len(sub.CRDs) == 0 {
		return nil, errors.New("the server has no CRD: name the operator's CRD files")
	}
	if sub.createOnly, err = ParsePaths("CreateOnly", s.CreateOnly); err != nil {
		return nil, err
	}
	if err := errors.Join(sub.readFiles(), sub.readExcuses()); err != nil {
		return nil, err
	}
	for _, p := range s.Off {
		err = errors.Join(err, sub.checkKnown(p))
	}
	for p := range s.Exempt {
		err = errors.Join(err, sub.checkKnown(p))
	}
	for _, q := range slices.Concat(s.Accept, s.Require) {
		if q.Text() == "" {
			err = errors.Join(err, fmt.Errorf("unknown question %q: choose from %v", q, suite.Questions()))
		}
	}
	for _, q := range s.Accept {
		if slices.Contains(s.Require, q) {
			err = errors.Join(err, fmt.Errorf("the question %s is both accepted and required", q))
		}
	}
	return sub, err
}

// ParsePaths parses the paths of one setting.
func ParsePaths(setting string, texts []string) ([]fieldpath.Path, error) {
	var paths []fieldpath.Path
	for _, text := range texts {
		path, err := fieldpath.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting, err)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func (s *Subject) checkKnown(p suite.Property) error {
	if p.Meaning() == "" && !slices.ContainsFunc(s.Invariants, func(i suite.Invariant) bool { return i.Name == p }) {
		return fmt.Errorf("unknown property %q: choose from %v", p, suite.Properties())
	}
	return nil
}

func (s *Subject) readExcuses() error {
	for property, texts := range s.Excuse {
		if err := s.checkKnown(property); err != nil {
			return err
		}
		for _, text := range texts {
			var e excuse
			if text != "" && text[0] >= 'A' && text[0] <= 'Z' {
				e.kind, text, _ = strings.Cut(text, ":")
				e.kind, e.name, _ = strings.Cut(e.kind, "/")
				if _, err := path.Match(e.name, ""); err != nil {
					return fmt.Errorf("excuse for %s: the name %q: %w", property, e.name, err)
				}
			}
			if text != "" || e.kind == "" {
				var err error
				if e.path, err = fieldpath.Parse(text); err != nil {
					return fmt.Errorf("excuse for %s: %w", property, err)
				}
			}
			s.excuses[property] = append(s.excuses[property], e)
		}
	}
	return nil
}

// Excused reports whether property ignores a field in the child of this kind and
// name. An empty field stands for the child's existence.
func (s *Subject) Excused(property suite.Property, kind, name string, field fieldpath.Path) bool {
	return slices.ContainsFunc(s.excuses[property], func(e excuse) bool {
		named, _ := path.Match(e.name, name) // Load has checked the pattern
		return (e.kind == "" || e.kind == kind) && (e.name == "" || named) && e.path.Covers(field)
	})
}

// IsCreateOnly reports whether the operator is not meant to act on edits of path.
func (s *Subject) IsCreateOnly(path fieldpath.Path) bool {
	return slices.ContainsFunc(s.createOnly, func(p fieldpath.Path) bool { return p.Covers(path) })
}

// IsCustom reports whether o, which may be nil, is of a kind that has one of the subject's CRDs.
func (s *Subject) IsCustom(o *unstructured.Unstructured) bool {
	return o != nil && s.hasCRD(o.GroupVersionKind().GroupKind())
}

func (s *Subject) hasCRD(kind schema.GroupKind) bool {
	return slices.ContainsFunc(s.CRDs, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Group == kind.Group && crd.Spec.Names.Kind == kind.Kind
	})
}

// ProfilesNamed finds profiles among the suite's own and the built-in ones.
func (s *Subject) ProfilesNamed(names []string) ([]cluster.Profile, error) {
	var profiles []cluster.Profile
	for _, name := range names {
		if i := slices.IndexFunc(s.Profiles, func(p cluster.Profile) bool { return p.Name == name }); i >= 0 {
			profiles = append(profiles, s.Profiles[i])
			continue
		}
		p, err := cluster.Named(name)
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, p)
	}
	return profiles, nil
}
