package properties

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle/settle/internal/bounded"
	"github.com/settle/settle/internal/judge"
	"github.com/settle/settle/internal/replay"
	"github.com/settle/settle/internal/report"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/subject"
	"github.com/settle/settle/scenarios"
)

// Replay runs each scenario or manifest file in a folder as a subtest. Each must
// pass or, if it states an expected failure, fail in that way.
func Replay(t *testing.T, s Suite, folder string) {
	t.Helper()
	j := judge.New(load(t, s))
	files, err := subject.Expand(nil, []string{folder})
	if err != nil {
		t.Fatalf("settle: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), func(t *testing.T) {
			replayFile(t, j, file, goTest(t.Name()))
		})
	}
}

func replayFile(t TB, j *judge.Judge, file, reproduce string) {
	t.Helper()
	data, err := bounded.ReadFile(file)
	if err != nil {
		t.Fatalf("settle: %v", err)
	}
	options := scenarios.ImportOptions{CRDs: j.CRDs}
	for _, sample := range j.Starts {
		options.Samples = append(options.Samples, sample.Objects...)
	}
	imported, err := scenarios.Import(file, data, options)
	if err != nil {
		t.Fatalf("settle: %v", err)
	}
	for _, note := range imported.Notes {
		t.Logf("note: %s", report.Plain(note))
	}
	for _, scenario := range imported.Cases {
		r, departure, err := replay.AsExpected(j, scenario)
		if err != nil {
			t.Fatalf("settle: %s: %v", file, err)
		}
		if r.Finding != nil {
			r.Finding.Reproduce = reproduce
		}
		if departure != "" {
			summary := result.NewSummary()
			summary.Add(r)
			t.Fatalf("%s: %s\n%s", file, report.Plain(departure), report.Text(summary))
		}
	}
}
