package properties

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle/settle/internal/base/bounded"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/replay"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

// Replay runs each scenario or manifest file in a folder as a subtest. Each must
// pass or, if it states an expected failure, fail in that way.
func Replay(t *testing.T, s Suite, folder string) {
	t.Helper()
	j := judge.New(load(t, s))
	files, err := subject.Expand(nil, []string{folder})
	if err != nil {
		fail(t, err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), func(t *testing.T) {
			replayFile(t, j, file, goTest(t.Name()), false)
		})
	}
}

// replayFile lets a case be inconclusive if a search follows, on which the pass then rests.
// A fix may well leave nothing to judge, as when the operator now refuses the spec.
func replayFile(t TB, j *judge.Judge, file, reproduce string, searchFollows bool) {
	t.Helper()
	data, err := bounded.ReadFile(file)
	if err != nil {
		fail(t, err)
	}
	options := scenarios.ImportOptions{CRDs: j.CRDs}
	for _, sample := range j.Starts {
		options.Samples = append(options.Samples, sample.Objects...)
	}
	imported, err := scenarios.Import(file, data, options)
	if err != nil {
		fail(t, err)
	}
	for _, note := range imported.Notes {
		t.Logf("note: %s", report.Plain(output.Safe(nil, note)))
	}
	cases := output.Restored(output.SecretsOf(j.Subject), imported.Cases)
	own := output.SecretsOf(j.Subject, cases...)
	for _, scenario := range cases {
		r, departure, err := replay.AsExpected(j, scenario)
		if err != nil {
			fail(t, fmt.Errorf("%s: %w", file, err))
		}
		if r.Finding != nil {
			r.Finding.Reproduce = reproduce
		}
		if searchFollows && r.Verdict == result.Inconclusive && !replay.StatesOutcome(scenario) {
			departure = ""
		}
		summary := result.NewSummary()
		if summary.Add(r); departure != "" {
			t.Fatalf("%s: %s\n%s", file, report.Plain(output.Safe(own, departure)), report.Text(output.Safe(own, summary)))
		} else if r.Finding == nil {
			t.Logf("%s\n%s", file, report.Text(output.Safe(own, summary)))
		}
	}
}
