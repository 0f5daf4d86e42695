package external

import (
	"slices"
	"testing"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/replay"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/trace"
)

func TestEachReferenceBinaryBecomesHealthy(t *testing.T) {
	for name, sample := range map[string]string{"rbg": "single.yaml", "jenkins": "plain.yaml", "gitops": "directory.yaml"} {
		s := reference(t, name, "", sample)
		scenario := scenarios.Scenario{Version: scenarios.Version}
		for _, o := range s.Starts[0].Objects {
			scenario.Steps = append(scenario.Steps, scenarios.Step{Apply: o})
		}
		if outcome := must(judge.New(s).Try(scenario)); outcome.Obstacle != "" || !slices.Contains(outcome.Kinds, "Pod") {
			t.Errorf("%s: obstacle %q, children %v", name, outcome.Obstacle, outcome.Kinds)
		}
	}
}

// editRole creates the sample, takes the steps between, and sets a field of its container.
func editRole(t *testing.T, s *subject.Subject, field string, value any, between ...scenarios.Step) scenarios.Scenario {
	t.Helper()
	edited := sampleOf(s)
	if err := fieldpath.MustParse("spec.roles[0].template.spec.containers[0]."+field).Set(edited.Object, value); err != nil {
		t.Fatal(err)
	}
	return scenarios.Scenario{Version: scenarios.Version, Steps: slices.Concat([]scenarios.Step{{Apply: sampleOf(s)}}, between, []scenarios.Step{{Apply: edited}})}
}

// The defect stalls a roll under every schedule. A lost wake-up would not do: in real time it is a race.
func TestADefectiveBinaryFails(t *testing.T) {
	s := reference(t, "rbg", "--defect probe-defaults", "single.yaml")
	r := must(replay.Run(judge.New(s), editRole(t, s, "readinessProbe.tcpSocket.port", int64(8080))))
	if r.Finding == nil || r.Finding.Property != suite.Rollout {
		t.Fatalf("got %s (%s), want a failure of rollout", r.Verdict, r.Reason)
	}
	wantText(t, report.Finding(r.Finding), "readinessProbe")
}

func TestACorrectBinarySurvivesAnUpgradeAndFaults(t *testing.T) {
	s := reference(t, "rbg", "--leader-elect", "single.yaml")
	scenario := editRole(t, s, "securityContext.runAsUser", int64(7),
		scenarios.Step{Upgrade: true},
		scenarios.Step{Fault: &fault.Fault{Kind: fault.APIError, Verb: "write", Count: 2}},
		scenarios.Step{Fault: &fault.Fault{Kind: fault.Crash, Resource: "statefulsets"}})
	scenario.Steps = append(scenario.Steps,
		scenarios.Step{Fault: &fault.Fault{Kind: fault.BrokenWatch, Resource: "services"}},
		scenarios.Step{Fault: &fault.Fault{Kind: fault.Remove, Resource: "services"}})
	r := must(replay.Run(judge.New(s), scenario))
	if r.Finding != nil {
		t.Fatal(report.Finding(r.Finding))
	}
	if r.Verdict != result.Pass || r.Counts.MustRoll != 1 || !slices.Contains(r.Notes, result.Note{Summary: notRepeatable}) {
		t.Errorf("got %s (%s) with %+v and the notes %v", r.Verdict, r.Reason, r.Counts, r.Notes)
	}
	starts, injected, watches := 0, 0, 0
	for _, e := range r.Trace {
		switch {
		case e.Kind == trace.Start:
			starts++
		case e.Injected:
			injected++
		case e.Verb == "watch" && e.Resource == "services":
			watches++
		}
	}
	if starts != 3 || injected != 2 || watches != starts+1 {
		t.Errorf("%d starts, %d injected errors and %d watches of Services; want 3, 2 and 4", starts, injected, watches)
	}
}
