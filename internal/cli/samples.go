package cli

import (
	"errors"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/play"
	"github.com/settle/settle/internal/subject"
	"github.com/settle/settle/scenarios"
)

// readSamples puts the custom resources of the --sample files, which may be
// reports, in place of the operator's own. They also decide the operator.
func (r *reader) readSamples() error {
	if len(r.samples) == 0 {
		return nil
	}
	files, err := subject.Expand(nil, r.samples)
	if err != nil {
		return err
	}
	var starts []subject.Sample
	var skipped []error
	for _, file := range files {
		cases, err := r.readSample(file)
		if errors.Is(err, scenarios.ErrNoManifest) {
			skipped = append(skipped, err)
			r.note("skipped %v", err)
			continue
		} else if err != nil {
			return err
		}
		for _, c := range cases {
			s, err := r.subjectOf(file, c)
			if err != nil {
				return err
			}
			r.subjects = []*subject.Subject{s}
			first, last := endsOf(c)
			if !reflect.DeepEqual(s.Creation(first).Steps, c.Steps) {
				r.reported = append(r.reported, c)
			}
			for _, objects := range [][]*unstructured.Unstructured{first, last} {
				if slices.ContainsFunc(objects, s.IsCustom) && !slices.ContainsFunc(starts, func(known subject.Sample) bool { return reflect.DeepEqual(known.Objects, objects) }) {
					starts = append(starts, subject.Sample{File: file, Objects: objects})
				}
			}
		}
	}
	switch s := r.chosen(); {
	case len(starts) > 0:
		s.Starts = starts
	case s != nil && len(s.Starts) > 0:
		r.note("--sample gives no custom resource, so the operator's own samples stand in")
	default:
		return errors.Join(append(skipped, errors.New("--sample gives no custom resource: add --operator NAME to start from a reference operator's own"))...)
	}
	return nil
}

// readSample takes a binary's hand-written sample as it is, since the operator may parse what the importer would redact.
func (r *reader) readSample(file string) ([]scenarios.Scenario, error) {
	if r.binary.Active() && isLasting(file) {
		files, err := subject.ReadManifests(nil, []string{file})
		isDump := func(o *unstructured.Unstructured) bool { return o.GetUID() != "" || o.GetResourceVersion() != "" }
		if err == nil && slices.ContainsFunc(files[0].Objects, r.subjects[0].IsCustom) && !slices.ContainsFunc(files[0].Objects, isDump) {
			return []scenarios.Scenario{r.subjects[0].Creation(files[0].Objects)}, nil
		}
	}
	return r.read(file)
}

// endsOf returns the objects of a case as it first and last applies them, without their status.
func endsOf(c scenarios.Scenario) (first, last []*unstructured.Unstructured) {
	for _, step := range c.Steps {
		if step.Apply == nil {
			continue
		}
		o := step.Apply.DeepCopy()
		delete(o.Object, "status")
		if i := slices.IndexFunc(first, func(known *unstructured.Unstructured) bool { return play.Same(known, o) }); i >= 0 {
			last[i] = o
		} else {
			first, last = append(first, o), append(last, o)
		}
	}
	return first, last
}
