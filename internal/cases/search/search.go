// Package search makes cases for an operator: the generator's edits, with
// profiles, faults, upgrades and deletions around them.
package search

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/utils/lru"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/generate"
	"github.com/settle/settle/internal/cases/shrink"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

// Search makes and judges the cases of one subject. Its cases depend on the subject, the seed
// and their number, and not on which others have run. Only a Guide looks at those.
type Search struct {
	*judge.Judge
	// Notes say which samples and profiles are left out, and why.
	Notes []result.Note
	// BeforeProbe, if set, is told of each scenario that is run in order to draw a case. That too may end the process.
	BeforeProbe func(scenarios.Scenario)
	// fatal is what such a run found, if no other can follow it. It is the result of the next case.
	fatal *result.Finding
	// err is why such a run could not be made.
	err       error
	baselines []*baseline
	generator *generate.Generator
	moves     []func(seed uint64) move
	// results and surveys only spare runs that would give the same again.
	results *lru.Cache
	surveys map[uint64]*survey
	// reached are the blocks of the leads so far.
	reached map[int]bool
	// fixed are the paths in whose values the user has a say.
	fixed []fieldpath.Path
}

const rememberedResults = 128

// Case is a scenario with what is known of it by construction.
type Case struct {
	scenarios.Scenario
	// Edits are the generator's, by the index of their step.
	Edits map[int]generate.Edit
}

// New runs the guards and prepares the generator. The error wraps ErrUnhealthy
// or ErrLeak if no search can be trusted.
func New(s *subject.Subject) (*Search, error) {
	search := &Search{Judge: judge.New(s), results: lru.New(rememberedResults), surveys: map[uint64]*survey{}}
	for _, skipped := range s.Skipped {
		search.note("%s", skipped)
	}
	if len(s.Starts) == 0 {
		return nil, errors.New("no sample holds a custom resource of a kind that has a CRD")
	}
	if err := search.guard(); err != nil {
		return nil, err
	}
	config, err := search.generatorConfig()
	if err != nil {
		return nil, err
	}
	search.fixed = slices.Concat(config.Pin, config.Exclude, config.CreateOnly)
	for _, v := range config.Values {
		search.fixed = append(search.fixed, v.Path)
	}
	if search.generator, err = generate.New(config); err == nil {
		search.moves = search.listMoves()
	}
	return search, err
}

func (s *Search) note(format string, args ...any) {
	s.Notes = append(s.Notes, result.Note{Summary: fmt.Sprintf(format, args...)})
}

func (s *Search) generatorConfig() (generate.Config, error) {
	config := generate.Config{CRDs: s.CRDs, Refuses: s.refuses}
	for _, b := range s.baselines {
		config.Samples, config.Observed = append(config.Samples, b.Objects), append(config.Observed, b.Children)
	}
	var errs [4]error
	config.Pin, errs[0] = subject.ParsePaths("Pin", s.Pin)
	config.Exclude, errs[1] = subject.ParsePaths("Exclude", s.Exclude)
	config.CreateOnly, errs[2] = subject.ParsePaths("CreateOnly", s.CreateOnly)
	config.GrowOnly, errs[3] = subject.ParsePaths("GrowOnly", s.GrowOnly)
	for _, text := range slices.Sorted(maps.Keys(s.Values)) {
		path, err := fieldpath.Parse(text)
		if err != nil {
			return config, fmt.Errorf("the setting Values: %w", err)
		}
		config.Values = append(config.Values, generate.Values{Path: path, From: s.Values[text]})
	}
	return config, errors.Join(errs[:]...)
}

// Leaves returns the general paths of the fields that edits can touch.
func (s *Search) Leaves() []string { return s.generator.Leaves() }

// Opening returns a campaign's cases that need no luck: each sample as it is, the parts of its life, the sample beside a copy, and the sweeps.
func (s *Search) Opening() ([]Case, error) {
	cases := slices.Concat(s.plain(), s.partsOfLife(), s.pairs(), s.sweeps())
	return cases, s.Complete()
}

func (s *Search) plain() (cases []Case) {
	for _, b := range s.baselines {
		scenario := s.Creation(b.Objects)
		scenario.Steps = append(scenario.Steps, s.Deletion(b.Objects)...)
		cases = append(cases, Case{Scenario: scenario})
	}
	return cases
}

// Run judges a case, without shrinking.
func (s *Search) Run(c Case) (result.Result, error) {
	if s.fatal != nil {
		return result.Result{Verdict: result.Fail, Finding: s.fatal, Counts: result.Counts{Judged: 1}}, nil
	}
	if s.err != nil {
		return result.Result{}, s.err
	}
	r, err := s.Judge.Judge(c.Scenario, c.Options())
	if err == nil {
		s.remember(c, r)
	}
	return r, err
}

// Options tell the judge what is known of c's edits.
func (c Case) Options() judge.Options {
	options := judge.Options{Generated: true}
	for step, edit := range c.Edits {
		if edit.IsRewording() {
			options.Rewordings = append(options.Rewordings, step)
		}
		if edit.Own {
			options.Separable = append(options.Separable, step)
		}
	}
	return options
}

// Finish shrinks a failed case and confirms it without short cuts. If neither
// the small case nor the original fails again, the result has no finding.
func (s *Search) Finish(failed result.Result) (result.Result, error) {
	if failed.Finding == nil || failed.Finding.Fatal {
		return failed, nil
	}
	small, err := shrink.Finding(s.Judge, failed.Finding)
	if err != nil {
		return failed, err
	}
	confirmed, err := s.Confirm(small, judge.Options{Generated: true})
	if err == nil && confirmed.Finding == nil && small != failed.Finding {
		confirmed, err = s.Confirm(failed.Finding, judge.Options{Generated: true})
	}
	if failed.Finding = confirmed.Finding; failed.Finding == nil {
		return confirmed, err
	}
	return failed, err
}
