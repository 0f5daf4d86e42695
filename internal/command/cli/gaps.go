package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/replay"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

const tryMain = "to test the real operator, name its main package with --main"

func inconclusive(reason string, notes []result.Note) result.Result {
	return result.Result{Verdict: result.Inconclusive, Reason: reason, Notes: notes, Counts: result.Counts{Inconclusive: 1}}
}

// findGaps records what a case asks of a reference operator that only the real one does.
func (r *reader) findGaps(in *input) {
	o, err := catalogue.Named(in.subject.Name)
	if err != nil || replay.StatesOutcome(in.Scenario) {
		return
	}
	gaps := o.Gaps(in.Scenario, in.subject.ImportOptions().Samples)
	if len(gaps.Ignored) > 0 {
		r.note("%s: not implemented by the reference operator %s, and so without effect: %s", in.label, o.Name, strings.Join(gaps.Ignored, ", "))
	}
	if gaps.Reason != "" {
		in.gap, in.cannotRun = gaps.Reason+"; "+tryMain, gaps.Version
	} else if in.gap != "" {
		in.gap += "; " + tryMain
	}
}

// unserved returns the input for a file that is about another version or kind than a reference operator has, if err says so.
func (r *reader) unserved(file string, err error) (input, bool) {
	lack, is := errors.AsType[*object.UnservedError](err)
	for _, s := range r.subjects {
		o, named := catalogue.Named(s.Name)
		if is && named == nil && slices.ContainsFunc(s.CRDs, func(c *crd) bool { return c.Spec.Names.Kind == o.Kind && c.Spec.Group == lack.Kind.Group }) {
			gap := fmt.Sprintf("%s, and line %d has %s %s; %s", o.ImplementsOnly(), lack.Line, lack.Kind.Kind, lack.Kind.Version, tryMain)
			return input{subject: s, file: file, label: displayName(file), gap: gap, cannotRun: true}, true
		}
	}
	return input{}, false
}

// misfit says why a finding is the fault of a CRD from --crd, or returns "". A reference operator with no
// defect is correct under its own CRD, so it is the other CRD that makes it fail where its own does not.
func (p *replayer) misfit(s *subject.Subject, c scenarios.Scenario) (string, error) {
	if s.Name == "" || len(p.crds) == 0 || replay.StatesOutcome(c) {
		return "", nil
	}
	findingUnder := func(crds []string) (*result.Finding, error) {
		correct := *p.target
		correct.defects, correct.crds = nil, crds
		s, err := correct.load(s.Name, p.newServer)
		if err != nil {
			return nil, err
		}
		r, _, err := replay.WithStandIns(judge.New(s), c)
		return r.Finding, err
	}
	f, err := findingUnder(p.crds)
	if f == nil || err != nil {
		return "", err
	}
	if own, _ := findingUnder(nil); own != nil { // its own CRD may well reject the case
		return "", nil
	}
	p.note("with no defect switched on, %s fails %s under the CRD from --crd: %s", s.Name, f.Property, f.Summary)
	return fmt.Sprintf("the reference operator %s does not fit the CRD from --crd; %s", s.Name, tryMain), nil
}
