package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/bounded"
	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

// reader turns files into cases, and finds the operator of each.
type reader struct {
	*target
	// subjects are the operators that the flags leave possible.
	subjects []*subject.Subject
	// reported are the cases in --sample files that do more than create objects.
	reported []scenarios.Scenario
	// foreign are those of kinds that no reference operator has.
	foreign []subject.SampleCase
	notes   []result.Note
}

// open checks the flags and reads the files that they name.
func (t *target) open() (_ *reader, err error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	if t.installs, err = subject.KeepStdin(t.installs, t.stdin); err != nil {
		return nil, err
	}
	r := &reader{target: t}
	for _, o := range t.candidates() {
		s, err := t.load(o.Name, t.newServer)
		if err != nil {
			return nil, err
		}
		if r.subjects = append(r.subjects, s); t.binary.Active() {
			break
		}
	}
	err = r.readSamples()
	for _, s := range r.subjects {
		r.secretsOf(s) // from here on, messages hide them
	}
	return r, err
}

// openOne is open for a command that has no file to tell the operator by.
func (t *target) openOne(ctx context.Context) (*reader, *subject.Subject, error) {
	r, err := interruptible(ctx, t.open)
	if err != nil {
		return nil, nil, err
	}
	s := r.chosen()
	if len(r.foreign) > 0 {
		_, err := r.subjectOf(r.foreign[0].File, r.foreign[0].Scenario)
		return nil, nil, err
	} else if s == nil {
		return nil, nil, fmt.Errorf("name what to test: your operator with --main or --exec, one of --operator %s, or a --sample", strings.Join(operatorNames(), "|"))
	}
	r.supplySamples(s)
	return r, s, r.checkDefectsOf(s)
}

func (r *reader) note(format string, args ...any) {
	if n := (result.Note{Summary: fmt.Sprintf(format, args...)}); !slices.Contains(r.notes, n) {
		r.notes = append(r.notes, n)
	}
}

func displayName(file string) string {
	if file == "-" {
		return "standard input"
	}
	return file
}

func (r *reader) content(file string) (data []byte, err error) {
	if file == "-" {
		data, err = bounded.Read(displayName(file), r.stdin)
	} else {
		data, err = bounded.ReadFile(file)
	}
	if err == nil && len(bytes.TrimSpace(data)) == 0 {
		err = fmt.Errorf("%s is empty", displayName(file))
	}
	return data, err
}

func (r *reader) importOptions() (options scenarios.ImportOptions) {
	for _, c := range r.foreign {
		for _, step := range c.Steps {
			if step.Apply != nil {
				options.Samples = append(options.Samples, step.Apply)
			}
		}
	}
	for _, s := range r.subjects {
		own := s.ImportOptions()
		options.CRDs, options.Samples = overlay(options.CRDs, own.CRDs), append(options.Samples, own.Samples...)
	}
	return options
}

// read imports one file. The error wraps scenarios.ErrNoManifest if it holds no operator's resource.
func (r *reader) read(file string, data []byte) (scenarios.Imported, error) {
	imported, err := scenarios.Import(displayName(file), data, r.importOptions())
	if errors.Is(err, scenarios.ErrNoManifest) {
		err = cmp.Or(r.otherOperator(file, data), err)
	}
	for _, note := range imported.Notes {
		r.notes = append(r.notes, result.Note{Summary: note})
	}
	return imported, err
}

// otherOperator returns an error if a file that has nothing for --operator is for another, and so is no report without a manifest.
func (r *reader) otherOperator(file string, data []byte) error {
	if r.operator == "" {
		return nil
	}
	for _, o := range catalogue.Operators() {
		crds, _ := o.CRDs() // they are embedded
		if _, err := scenarios.Import(file, data, scenarios.ImportOptions{CRDs: crds}); err == nil {
			return r.mismatch(file, o.Name)
		}
	}
	return nil
}

func (r *reader) mismatch(file, operator string) error {
	return fmt.Errorf("%s is for the operator %s, and not for %s", displayName(file), operator, r.subjects[0].Name)
}

// operatorsOf names the reference operators that a case states or has resources of.
func operatorsOf(c scenarios.Scenario) (names []string) {
	if c.Operator != "" {
		names = append(names, c.Operator)
	}
	for _, o := range catalogue.Operators() {
		if slices.ContainsFunc(c.Steps, func(step scenarios.Step) bool { return step.Apply != nil && step.Apply.GetKind() == o.Kind }) {
			names = union(names, o.Name)
		}
	}
	return names
}

// subjectOf returns the operator that a case is for.
func (r *reader) subjectOf(file string, c scenarios.Scenario) (*subject.Subject, error) {
	if r.binary.Active() {
		return r.subjects[0], nil
	}
	if c.Operator != "" {
		if err := checkName("operator", c.Operator, operatorNames()); err != nil {
			return nil, fmt.Errorf("%s: %w", displayName(file), err)
		}
	}
	names := operatorsOf(c)
	switch {
	case len(names) > 1:
		return nil, fmt.Errorf("%s is for %s at once, but a case runs one operator: split it", displayName(file), strings.Join(names, " and "))
	case len(names) == 0 && r.operator != "":
		return r.subjects[0], nil
	case len(names) == 0:
		return nil, fmt.Errorf("%s holds no resource of a reference operator: name the operator with --operator, --main or --exec", displayName(file))
	}
	for _, s := range r.subjects {
		if s.Name == names[0] {
			return s, nil
		}
	}
	return nil, r.mismatch(file, names[0])
}

// chosen returns the one operator that --operator, --exec or --sample names, or nil.
func (r *reader) chosen() *subject.Subject {
	if len(r.subjects) == 1 {
		return r.subjects[0]
	}
	return nil
}

// adjust applies --profile and --seed to a case.
func (r *reader) adjust(c scenarios.Scenario) scenarios.Scenario {
	c.Profiles = union(c.Profiles, r.profiles...)
	if r.flags.Changed("seed") {
		c.Seed = r.seed
	}
	return c
}

// checkDefectsOf requires each defect to be one of an operator that will run.
func (r *reader) checkDefectsOf(subjects ...*subject.Subject) error {
	return r.checkDefects(slices.DeleteFunc(catalogue.Operators(), func(o catalogue.Operator) bool {
		return !slices.ContainsFunc(subjects, func(s *subject.Subject) bool { return s.Name == o.Name })
	}))
}
