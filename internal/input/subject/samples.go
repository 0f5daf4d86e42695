package subject

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/shape"
	"github.com/settle/settle/internal/base/suggest"
	"github.com/settle/settle/scenarios"
)

// SampleReader reads samples, whether a flag, a settings file or a Suite names them.
// A hand-written manifest is taken as it is, since the operator may parse what the
// importer would redact. Dumps, reports and scenarios go through the importer.
type SampleReader struct {
	// FS is nil for the disk.
	FS      fs.FS
	Options scenarios.ImportOptions
	// Reference is set for the reference operators. They parse no secret, and have samples of their own to fall back on.
	Reference bool

	// Cases are what the files hold, and Notes say what was mended or skipped.
	Cases []SampleCase
	Notes []string
}

// SampleCase is one case in a file of samples.
type SampleCase struct {
	File string
	scenarios.Scenario
	// With is as in Sample.
	With []string
}

// Read reads files and folders. A file that cannot be read is an error if it is named, and is
// skipped if it lies in a folder, since folders of samples also hold templates and patches.
func (r *SampleReader) Read(roots []string) error {
	var companions []Sample
	for _, root := range roots {
		files, err := Expand(r.FS, []string{root})
		if err != nil {
			return err
		}
		for _, file := range files {
			data, err := readFile(r.FS, file)
			if companion, is := Companion(file, data, r.Options.CRDs); is {
				companions = append(companions, companion)
				continue
			} else if err == nil {
				err = r.add(file, data)
			}
			isProse := errors.Is(err, scenarios.ErrNoManifest) && (r.Reference || !isManifestName(file))
			if err != nil && file == root && !isProse {
				return err
			} else if err != nil {
				r.Notes = append(r.Notes, fmt.Sprintf("%s is skipped: %v", file, err))
			}
		}
	}
	r.addReferents()
	for _, companion := range slices.Backward(companions) {
		r.accompany(companion, slices.Contains(roots, companion.File))
	}
	return nil
}

func (r *SampleReader) add(file string, data []byte) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return fmt.Errorf("%s is empty", file)
	}
	catalog := shape.NewCatalog(r.Options.CRDs)
	objects, _ := scenarios.Manifests(file, data) // the importer has more to say about an error
	needsMending := func(o *unstructured.Unstructured) bool {
		return o.GetUID() != "" || o.GetResourceVersion() != "" || catalog.Respell(o.GetKind()) != o.GetKind()
	}
	isCustom := func(o *unstructured.Unstructured) bool { return catalog.IsCustom(o.GroupVersionKind()) }
	if !r.Reference && slices.ContainsFunc(objects, isCustom) && !slices.ContainsFunc(objects, needsMending) {
		r.Cases = append(r.Cases, SampleCase{File: file, Scenario: new(Subject).Creation(objects)})
		return nil
	}
	imported, err := scenarios.Import(file, data, r.Options)
	for _, c := range imported.Cases {
		r.Cases = append(r.Cases, SampleCase{File: file, Scenario: c})
	}
	r.Notes = append(r.Notes, imported.Notes...)
	return err
}

// accompany puts the built-in objects of a file before each sample that names them or, if all is set, before every sample.
func (r *SampleReader) accompany(companion Sample, all bool) {
	used := false
	for _, o := range slices.Backward(companion.Objects) {
		if !native.Scheme.Recognizes(o.GroupVersionKind()) || len(o.GetOwnerReferences()) > 0 {
			continue
		}
		o = undumped(o)
		for i, c := range r.Cases {
			wanted, present := all, false
			for _, step := range c.Steps {
				if step.Apply != nil {
					present = present || object.New(step.Apply.Object, 0).ID() == object.New(o.Object, 0).ID()
					wanted = wanted || names(step.Apply, o.GetName())
				}
			}
			if wanted && !present {
				r.Cases[i].Steps, used = slices.Insert(c.Steps, 0, scenarios.Step{Apply: o.DeepCopy()}), true
				r.Cases[i].With = append(slices.Clip(c.With), companion.File)
			}
		}
	}
	if !used {
		r.Notes = append(r.Notes, companion.File+" is skipped: it holds no custom resource of a known kind, and nothing that a sample names")
	}
}

// names reports whether a value outside o's metadata is name.
func names(o *unstructured.Unstructured, name string) (found bool) {
	fieldpath.Walk(o.Object, func(path fieldpath.Path, value any) { found = found || value == name && path[0].Key != "metadata" })
	return found
}

// Companion returns the objects of a file of well-formed manifests, if none is or resembles a
// custom resource of crds. Such a file holds what the resources in other files need.
func Companion(file string, data []byte, crds []*apiextensionsv1.CustomResourceDefinition) (Sample, bool) {
	objects, _ := scenarios.Manifests(file, data) // then it is no companion
	return Sample{File: file, Objects: objects}, len(objects) > 0 && !slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool {
		return slices.ContainsFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
			group, kind := o.GroupVersionKind().Group, crd.Spec.Names.Kind
			return group == crd.Spec.Group && suggest.Nearest(o.GetKind(), []string{kind}) != "" ||
				o.GetKind() == kind && !native.Scheme.Recognizes(o.GroupVersionKind())
		})
	})
}

// InstallCompanions installs the companions in a folder of cases, and returns its other files.
func (s *Subject) InstallCompanions(folder string) (others []string, _ error) {
	files, err := Expand(nil, []string{folder})
	if err != nil {
		return nil, err
	}
	var companions []Sample
	for _, file := range files {
		data, _ := readFile(nil, file) // whoever reads it as a case reports the error
		if companion, is := Companion(file, data, s.CRDs); is {
			companions = append(companions, companion)
		} else {
			others = append(others, file)
		}
	}
	if len(others) == 0 {
		return nil, fmt.Errorf("%s holds no scenario and no custom resource", folder)
	}
	_, err = s.AddInstallation(companions)
	return others, err
}

// StartsOf returns each case's objects as it first and last applies them, and the cases that do more than create objects.
func (s *Subject) StartsOf(cases []SampleCase) (starts []Sample, reported []scenarios.Scenario) {
	for _, c := range cases {
		first, last := endsOf(c.Scenario)
		if !reflect.DeepEqual(s.Creation(first).Steps, c.Steps) {
			reported = append(reported, c.Scenario)
		}
		for _, objects := range [][]*unstructured.Unstructured{first, last} {
			known := slices.ContainsFunc(starts, func(start Sample) bool { return reflect.DeepEqual(start.Objects, objects) })
			if !known && slices.ContainsFunc(objects, s.IsCustom) {
				starts = append(starts, Sample{c.File, objects, c.With})
			}
		}
	}
	return starts, reported
}

// endsOf returns the objects of a case as it first and last applies them, without their status.
func endsOf(c scenarios.Scenario) (first, last []*unstructured.Unstructured) {
	at := map[object.ID]int{}
	for _, step := range c.Steps {
		if step.Apply == nil {
			continue
		}
		o := step.Apply.DeepCopy()
		delete(o.Object, "status")
		id := object.New(o.Object, 0).ID()
		if i, seen := at[id]; seen {
			last[i] = o
		} else {
			at[id], first, last = len(first), append(first, o), append(last, o)
		}
	}
	return first, last
}

// ImportOptions returns the kinds that the subject's cluster has, and its samples.
func (s *Subject) ImportOptions() scenarios.ImportOptions {
	installed, _ := CRDsIn([]Sample{{Objects: s.Installed}}) // the server reports a bad one
	options := scenarios.ImportOptions{CRDs: slices.Concat(s.CRDs, installed)}
	for _, sample := range s.Starts {
		options.Samples = append(options.Samples, sample.Objects...)
	}
	return options
}
