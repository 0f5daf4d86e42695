package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/replay"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/server/fake"
)

// notFound stands in Cases for a search that gave up.
const notFound = -1

// row is what has been measured of one defect.
type row struct {
	Operator, Defect string
	// Cases is how many each seed took.
	Cases []int
	// The rest is about the shrunk case of the first seed that found it.
	Property      string
	Steps, Values int
	FakeSeesIt    bool
	// Shrinking is the time that it took to shrink and confirm, in cases of the correct operator.
	Shrinking int
}

func load(operator catalogue.Operator, server catalogue.NewServer, defects ...string) (*subject.Subject, error) {
	suite, err := operator.Suite(server, defects...)
	if err != nil {
		return nil, err
	}
	return operator.Load(suite)
}

func (r *row) measure(operator catalogue.Operator, seeds, limit int) error {
	faulty, err := load(operator, embedded.New, r.Defect)
	if err != nil {
		return err
	}
	engine, err := search.New(faulty)
	if err != nil {
		return err
	}
	for seed := len(r.Cases); seed < seeds; seed++ {
		cases, failed, err := find(engine, uint64(seed), limit)
		if err != nil {
			return err
		}
		if failed.Finding != nil {
			if err := r.check(operator, engine, failed); err != nil {
				return err
			}
		}
		r.Cases = append(r.Cases, cases)
	}
	if r.Property == "" {
		return nil
	}
	return r.tryOnFake(operator)
}

func find(engine *search.Search, seed uint64, limit int) (cases int, failed result.Result, _ error) {
	for c := range engine.Cases(seed, limit) {
		cases++
		failed, err := engine.Run(c)
		if err != nil || failed.Finding != nil {
			return cases, failed, err
		}
	}
	return notFound, failed, nil
}

// check makes sure that the defect is the cause of a finding, and keeps the first one, shrunk.
func (r *row) check(operator catalogue.Operator, engine *search.Search, failed result.Result) (err error) {
	first := r.Property == ""
	if first {
		summary, began := failed.Finding.Summary, time.Now()
		if failed, err = engine.Finish(failed); err != nil {
			return err
		}
		if failed.Finding == nil {
			return fmt.Errorf("the finding did not show again: %s", summary)
		}
		took := time.Since(began)
		unit, err := caseTime(operator)
		if err != nil {
			return err
		}
		r.Shrinking = int((took + unit - 1) / unit)
	}
	f := failed.Finding
	if first {
		if err := r.keep(f); err != nil {
			return err
		}
	}
	correct, err := load(operator, embedded.New)
	if err != nil {
		return err
	}
	without, err := judge.New(correct).Judge(f.Scenario, judge.Options{Generated: true})
	if err == nil && without.Finding != nil {
		err = fmt.Errorf("the case fails without the defect too: %s", without.Finding.Summary)
	}
	return err
}

var caseTimes = map[string]time.Duration{}

// caseTime is how long this process takes over a generated case of the correct operator.
func caseTime(operator catalogue.Operator) (time.Duration, error) {
	if known, ok := caseTimes[operator.Name]; ok {
		return known, nil
	}
	correct, err := load(operator, embedded.New)
	if err != nil {
		return 0, err
	}
	engine, err := search.New(correct)
	if err != nil {
		return 0, err
	}
	const cases = 30
	began := time.Now()
	for n := range cases {
		if _, err := engine.Run(engine.Case(0, n)); err != nil {
			return 0, err
		}
	}
	caseTimes[operator.Name] = time.Since(began) / cases
	return caseTimes[operator.Name], nil
}

func (r *row) keep(f *result.Finding) error {
	scenario := f.Scenario
	scenario.Description, scenario.Fails = f.Summary, &scenarios.Failure{Property: string(f.Property)}
	r.Property, r.Steps, r.Values = string(f.Property), len(scenario.Steps), values(scenario)
	data, err := scenario.Marshal()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(r.file()), 0o755); err != nil {
		return err
	}
	return os.WriteFile(r.file(), data, 0o644)
}

func (r *row) file() string {
	return filepath.Join("testdata", "defects", r.Operator, r.Defect+".yaml")
}

// tryOnFake counts the defect as seen if its case fails with it and not without.
func (r *row) tryOnFake(operator catalogue.Operator) error {
	data, err := os.ReadFile(r.file())
	if err != nil {
		return err
	}
	scenario, err := scenarios.Parse(r.file(), data)
	if err != nil {
		return err
	}
	var fails []bool
	for _, defects := range [][]string{{r.Defect}, nil} {
		onFake, err := load(operator, fake.New, defects...)
		if err != nil {
			return err
		}
		outcome, _, err := replay.AsExpected(judge.New(onFake), scenario)
		if err != nil {
			return fmt.Errorf("on the fake: %w", err)
		}
		fails = append(fails, outcome.Finding != nil)
	}
	r.FakeSeesIt = slices.Equal(fails, []bool{true, false})
	return nil
}

// values counts the plain values in the spec of the last object that a scenario applies.
func values(scenario scenarios.Scenario) (n int) {
	for _, step := range scenario.Steps {
		if step.Apply == nil {
			continue
		}
		n = 0
		fieldpath.Walk(step.Apply.Object["spec"], func(_ fieldpath.Path, value any) {
			switch value.(type) {
			case map[string]any, []any:
			default:
				n++
			}
		})
	}
	return n
}
