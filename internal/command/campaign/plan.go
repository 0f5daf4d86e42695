package campaign

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/settle/settle/internal/base/coverage"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

// stride is how many cases there are for each given one, so that a short
// campaign is not all opening and corpus.
const stride = 4

// plan is what a campaign decides once, and keeps when it resumes.
type plan struct {
	// Given are the cases that are not generated.
	Given []given `json:"given"`
	// Leaves are the fields that edits can touch.
	Leaves []string      `json:"leaves" output:"verbatim"`
	Notes  []result.Note `json:"notes,omitempty"`
	// Blocks are the operator's statements, if they are counted.
	Blocks []coverage.Block `json:"blocks,omitempty" output:"verbatim"`
	// Obstacle, if set, says why no case can be generated.
	Obstacle string `json:"obstacle,omitempty"`
}

type given struct {
	Scenario scenarios.Scenario `json:"scenario"`
	// File is its name in the corpus, if it comes from there.
	File string `json:"file,omitempty" output:"verbatim"`
}

// at returns the given case with this number, or else which generated one it is.
// The given one moves through its stride, so that every shard gets some.
func (p *plan) at(number int) (_ *given, generated int) {
	if p.Obstacle != "" {
		return &p.Given[number], 0
	}
	block := number / stride
	switch place := number%stride - block%stride; {
	case block >= len(p.Given):
		return nil, number - len(p.Given)
	case place == 0:
		return &p.Given[block], 0
	case place < 0:
		return nil, number - block
	}
	return nil, number - block - 1
}

func (f *folder) makePlan(ctx context.Context, w *worker, config Config) error {
	findings, others, notes, err := readCorpus(config)
	if err != nil {
		return err
	}
	r, err := w.ask(ctx, task{Plan: true})
	var d *death
	if errors.As(err, &d) && ctx.Err() == nil {
		r, err = w.ask(ctx, task{Plan: true})
	}
	p := r.Plan
	switch {
	case errors.As(err, &d):
		// Each sample as a case of its own will show which one kills the process.
		p = &plan{Obstacle: "no case could be generated, because trying the samples ended the worker: " + d.summary()}
		for _, sample := range config.Subject.Starts {
			p.Given = append(p.Given, given{Scenario: config.Subject.Creation(sample.Objects)})
		}
	case err != nil:
		return err
	case p.Obstacle == "":
		var first []given
		for _, c := range config.Given {
			first = append(first, given{Scenario: c})
		}
		p.Given = alternate(p.Given, slices.Concat(first, findings, others))
	}
	for _, text := range slices.Concat(config.Notes, notes) {
		p.Notes = append(p.Notes, result.Note{Summary: text})
	}
	p = output.Safe(f.secrets, p)
	if err := errors.Join(f.inherit(p), f.writeJSON(planFile, p)); err != nil {
		return fmt.Errorf("saving the plan: %w", err)
	}
	f.plan = p
	return nil
}

func alternate(a, b []given) (all []given) {
	for i := range max(len(a), len(b)) {
		for _, list := range [][]given{b, a} {
			if i < len(list) {
				all = append(all, list[i])
			}
		}
	}
	return all
}
