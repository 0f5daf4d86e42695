package cli

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/scenarios"
)

// input is one case to replay.
type input struct {
	scenarios.Scenario
	subject *subject.Subject
	file    string
	// label names the case in messages.
	label string
	// standIn is true for a sample that stands in for the manifest that file lacks.
	standIn bool
	// gap, if set, says why a pass would show nothing about the file. With cannotRun, the case is not even tried.
	gap       string
	cannotRun bool
}

// source is a file to replay.
type source struct {
	file string
	data []byte
	// optional is true for a text file in a folder, which need not be a report.
	optional bool
}

// inputs reads every file before any is run, so that bad input is refused at once.
func (r *reader) inputs(names []string) (inputs []input, _ error) {
	sources, err := r.sources(names)
	if err == nil {
		sources, err = r.installCompanions(sources)
	}
	if err != nil {
		return nil, err
	}
	for _, from := range sources {
		more, err := r.inputsOf(from)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, more...)
	}
	if len(inputs) == 0 {
		return nil, fmt.Errorf("%s holds no scenario, custom resource or report", names[0])
	}
	var subjects []*subject.Subject
	for _, in := range inputs {
		for _, name := range in.Profiles {
			if _, err := in.subject.ProfilesNamed([]string{name}); err != nil {
				return nil, fmt.Errorf("%s: %w", in.label, checkName("profile", name, profileNames()))
			}
		}
		for _, skipped := range in.subject.Skipped {
			r.note("%s", skipped)
		}
		subjects = append(subjects, in.subject)
	}
	return inputs, r.checkDefectsOf(subjects...)
}

// sources reads files, and the manifests and text files in folders.
func (r *reader) sources(names []string) (sources []source, err error) {
	for _, name := range names {
		files := []string{name}
		if name != "-" && isFolder(name) {
			if files, err = subject.Expand(nil, files, ".txt"); err != nil {
				return nil, err
			}
		}
		for _, file := range files {
			from := source{file: file, optional: file != name && filepath.Ext(file) == ".txt"}
			if from.data, err = r.content(file); err != nil && from.optional {
				r.note("skipped a file: %v", err)
			} else if err != nil {
				return nil, err
			} else {
				sources = append(sources, from)
			}
		}
	}
	return sources, nil
}

// installCompanions treats the files that hold only what custom resources need as if --install named them, and returns the others.
func (r *reader) installCompanions(sources []source) (others []source, err error) {
	var companions []subject.Sample
	var files []string
	for _, from := range sources {
		companion, is := subject.Companion(displayName(from.file), from.data, r.importOptions().CRDs)
		if !is || r.otherOperator(from.file, from.data) != nil {
			others = append(others, from)
			continue
		}
		companions, files = append(companions, companion), append(files, from.file)
		if len(sources) > 1 && !isLasting(from.file) {
			files[len(files)-1] = "-"
			if files, err = subject.KeepStdin(files, bytes.NewReader(from.data)); err != nil {
				return nil, err
			}
		}
	}
	if len(others) == 0 || len(companions) == 0 {
		return sources, nil
	}
	for _, s := range r.subjects {
		if _, err := s.AddInstallation(companions); err != nil {
			return nil, err
		}
	}
	for _, companion := range companions {
		r.note("%s holds no custom resource, so its objects are present in every case, as with --install", companion.File)
	}
	r.installs = slices.Concat(r.installs, files)
	return others, nil
}

func (r *reader) inputsOf(from source) (inputs []input, _ error) {
	file := from.file
	imported, err := r.read(file, from.data)
	in, unserved := r.unserved(file, err)
	switch s, noManifest := r.chosen(), errors.Is(err, scenarios.ErrNoManifest); {
	case noManifest && from.optional && !unserved:
		r.note("skipped %v", err)
		return nil, nil
	case noManifest && r.each && s != nil && len(s.Starts) > 0:
		r.note("%s holds no manifest, so the samples stand in", displayName(file))
		for _, sample := range s.Starts {
			inputs = append(inputs, input{Scenario: r.adjust(s.Creation(sample.Objects)), subject: s, file: file, label: sample.File, standIn: true})
		}
		return inputs, nil
	case unserved:
		return []input{in}, nil
	case err != nil:
		return nil, r.whatToTry(file, err)
	}
	for i, c := range imported.Cases {
		in := input{Scenario: r.adjust(c), file: file, label: displayName(file), gap: imported.Incomplete[i]}
		if in.subject, err = r.subjectOf(file, c); err != nil {
			return nil, err
		}
		if len(imported.Cases) > 1 {
			in.label += fmt.Sprintf(", case %d", i+1)
		}
		r.findGaps(&in)
		inputs = append(inputs, in)
	}
	return inputs, nil
}
