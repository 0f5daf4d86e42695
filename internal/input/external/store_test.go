//go:build unix

package external

import (
	"slices"
	"testing"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/server/embedded"
)

const storeProject = "../../../examples/store"

func store(t *testing.T, flags string) *subject.Subject {
	t.Helper()
	goCommand(t, storeProject, "build", "-o", t.TempDir(), "./standin") // so that go run finds it compiled
	return must((&Flags{Settings: storeProject + "/settle.yaml", Main: storeProject + "/cmd " + flags}).Load(embedded.New, nil, nil, nil))
}

func TestAnOperatorThatElectsOverTCPPasses(t *testing.T) {
	summary := must(must(search.New(store(t, ""))).First(0, 8))
	if summary.Verdict != result.Pass || summary.Counts.MustRoll == 0 {
		t.Error(report.Text(summary))
	}
}

func TestOnlyALostAnswerShowsAHastyFailover(t *testing.T) {
	summary := must(must(search.New(store(t, "--hasty-failover"))).First(0, 1))
	if len(summary.Findings) != 1 || summary.Findings[0].Property != suite.Recovers {
		t.Fatal(report.Text(summary))
	}
	f := summary.Findings[0]
	wantText(t, report.Finding(f), "are the primary")
	if !slices.ContainsFunc(f.Scenario.Steps, func(step scenarios.Step) bool {
		return step.Fault != nil && step.Fault.Kind == fault.ApplicationError && step.Fault.Applied
	}) {
		t.Errorf("it fails with no lost answer:\n%s", report.Finding(f))
	}
}
