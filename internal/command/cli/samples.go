package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/settle/settle/internal/input/standin"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/replay"
)

// readSamples puts the custom resources of the --sample files, which may be
// reports, in place of the operator's own. They also decide the operator.
func (r *reader) readSamples() error {
	samples := subject.SampleReader{Options: r.importOptions(), Reference: !r.binary.Active()}
	if len(r.samples) == 0 {
		if samples.Reference {
			return nil
		}
		// The subject has the starts and the notes of its settings' samples already.
		s := r.subjects[0]
		samples.Options.Samples = nil
		err := samples.Read(s.Samples)
		_, r.reported = s.StartsOf(samples.Cases)
		return err
	}
	if err := samples.Read(r.samples); err != nil {
		return err
	}
	for _, note := range samples.Notes {
		r.note("%s", note)
	}
	for _, c := range samples.Cases {
		if samples.Reference && len(operatorsOf(c.Scenario)) == 0 && r.operator == "" {
			// Its kind is known only from --crd. That is enough to import a report.
			r.foreign = append(r.foreign, c)
			continue
		}
		s, err := r.subjectOf(c.File, c.Scenario)
		if err != nil {
			return err
		}
		r.subjects = []*subject.Subject{s}
	}
	var starts []subject.Sample
	s := r.chosen()
	if s != nil {
		starts, r.reported = s.StartsOf(samples.Cases)
	}
	switch {
	case len(starts) > 0:
		s.Starts = starts
	case len(r.foreign) > 0:
	case s != nil && len(s.Starts) > 0:
		for _, file := range r.samples {
			if data, err := r.content(file); err == nil && r.otherOperator(file, data) != nil {
				return r.otherOperator(file, data)
			}
		}
		r.note("--sample gives no custom resource, so the operator's own samples stand in")
	default:
		const advice = "--sample gives no custom resource: add --operator NAME to start from a reference operator's own"
		return errors.New(strings.Join(append(samples.Notes, advice), "\n"))
	}
	return nil
}

// supplySamples adds stand-ins for what the reports given to a reference operator name and do not include.
func (r *reader) supplySamples(s *subject.Subject) {
	if s.Name == "" || len(r.samples) == 0 {
		return
	}
	for i, start := range s.Starts {
		if len(standin.For(start.Objects)) == 0 {
			continue // spares a run
		}
		missing, notes := replay.Missing(s, s.Creation(start.Objects))
		s.Starts[i].Objects = slices.Concat(missing, start.Objects)
		for _, note := range notes {
			r.note("%s: %s", start.File, note)
		}
	}
	for i, c := range r.reported {
		if !replay.StatesOutcome(c) {
			missing, _ := replay.Missing(s, c)
			r.reported[i].Steps = slices.Concat(s.Creation(missing).Steps, c.Steps)
		}
	}
}
