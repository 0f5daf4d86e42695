package main

import (
	"cmp"
	"errors"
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

// row is what has been measured of one defect, or of a correct operator.
type row struct {
	Operator, Defect string
	// Now and Released have a search for each seed. The two take turns, so that they meet the same load.
	Now, Released []attempt
	// The rest is about the shrunk case of the first seed that found it.
	Property      string
	Steps, Values int
	FakeSeesIt    bool
	// Shrinking is the runs that it took to shrink and confirm.
	Shrinking int
}

type attempt struct {
	outcome
	Found bool
}

func attemptOf(o outcome) attempt {
	found := o.Failed != nil
	o.Failed = nil
	return attempt{o, found}
}

// newerThanTheRelease are the defects that it cannot be asked about.
var newerThanTheRelease = []string{"jenkins/server-defaults"}

func load(operator catalogue.Operator, server catalogue.NewServer, defects ...string) (*subject.Subject, error) {
	suite, err := operator.Suite(server, defects...)
	if err != nil {
		return nil, err
	}
	return operator.Load(suite)
}

func (r *row) measure(operator catalogue.Operator, p probes) error {
	names, wanted, limit := []string{r.Operator, r.Defect}, *seeds, *patience
	if r.Defect == correct {
		names, wanted, limit = names[:1], 1, time.Hour
	}
	for seed := len(r.Now); seed < wanted; seed++ {
		now, err := probe(p.current, seed, time.Hour, names...)
		if err == nil && now.Failed != nil {
			err = r.check(operator, *now.Failed)
		}
		if err != nil {
			return err
		}
		if r.Now = append(r.Now, attemptOf(now)); slices.Contains(newerThanTheRelease, r.Operator+"/"+r.Defect) {
			continue
		}
		released, err := probe(p.released, seed, limit, names...)
		// The release may take the order of a map for leaked state, and give up.
		for try := 0; try < 4 && err != nil; try++ {
			released, err = probe(p.released, seed, limit, names...)
		}
		if err != nil {
			return err
		}
		r.Released = append(r.Released, attemptOf(released))
	}
	return nil
}

// check makes sure that the defect is the cause of a failure, and keeps the first one, shrunk.
func (r *row) check(operator catalogue.Operator, failed scenarios.Scenario) error {
	sound, err := load(operator, embedded.New)
	if err != nil {
		return err
	}
	if err := passes(sound, failed); err != nil || r.Property != "" {
		return err
	}
	faulty, err := load(operator, embedded.New, r.Defect)
	if err != nil {
		return err
	}
	engine := &search.Search{Judge: judge.New(faulty)}
	var again result.Result
	// The order of a map may hide it from one run.
	for try := 0; try < 5 && err == nil && again.Finding == nil; try++ {
		again, err = engine.Judge.Judge(failed, judge.Options{Generated: true})
	}
	runs := engine.Runs
	if err == nil {
		again, err = engine.Finish(again)
	}
	if err != nil || again.Finding == nil {
		return cmp.Or(err, errors.New("the finding did not show again"))
	}
	r.Shrinking = engine.Runs - runs
	if err := passes(sound, again.Finding.Scenario); err != nil {
		return fmt.Errorf("once shrunk, %w", err)
	}
	return errors.Join(r.keep(again.Finding), r.tryOnFake(operator))
}

func passes(sound *subject.Subject, scenario scenarios.Scenario) error {
	r, err := judge.New(sound).Judge(scenario, judge.Options{Generated: true})
	if err == nil && r.Finding != nil {
		err = fmt.Errorf("the case fails without the defect too: %s", r.Finding.Summary)
	}
	return err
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
