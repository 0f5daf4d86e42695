//go:build linux

package external

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/replay"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/trace"
)

var (
	ownSettings = flag.String("settings", "", "a settings file with main, to measure in place of the reference operator rbg")
	ownExec     = flag.String("exec", "", "the command that runs the same operator as a binary")
	ownBug      = flag.String("bug", "", "a scenario in which that operator fails")
)

// measured returns the operator to measure as a main package or as a binary.
func measured(b *testing.B, asBinary bool, defects string) *subject.Subject {
	f := &Flags{Settings: *ownSettings}
	var crds, samples []string
	if f.Settings == "" {
		const folder = "../../../operator/rbg"
		f.Main, crds, samples = folder+"/cmd "+defects, []string{folder + "/config/crd"}, []string{folder + "/config/samples"}
	}
	if asBinary && f.Settings == "" {
		f.Main, f.Exec = "", report.Command(referenceBinary(b, "rbg"))+" "+defects
	} else if asBinary {
		f.Exec = *ownExec
	}
	return must(f.Load(embedded.New, crds, nil, samples))
}

// judgeInTurn has each subject judge the same generated cases, one after the other, and returns the time that each took.
func judgeInTurn(b *testing.B, subjects ...*subject.Subject) []time.Duration {
	engine, took := must(search.New(subjects[0])), make([]time.Duration, len(subjects))
	var judges []*search.Search
	for _, s := range subjects {
		s.Server = subjects[0].Server
		judges = append(judges, &search.Search{Judge: judge.New(s)})
	}
	for n := 0; b.Loop(); n++ {
		c := engine.Case(0, n)
		for i, j := range judges {
			began := time.Now()
			must(j.Run(c))
			took[i] += time.Since(began)
		}
	}
	b.ReportMetric(float64(b.N)/took[0].Minutes(), "cases/min")
	return took
}

func BenchmarkLockstepAgainstExec(b *testing.B) {
	took := judgeInTurn(b, measured(b, false, ""), measured(b, true, ""))
	b.ReportMetric(float64(took[1])/float64(took[0]), "x-exec")
}

func BenchmarkLockstepAgainstInProcess(b *testing.B) {
	for _, operator := range catalogue.Operators() {
		b.Run(operator.Name, func(b *testing.B) {
			inProcess := must(operator.Load(must(operator.Suite(embedded.New))))
			inProcess.Previous = nil
			asMain := *inProcess
			asMain.Operator = sim.Operator{Main: &sim.Main{Dir: "../../../operator/" + operator.Name + "/cmd"}}
			took := judgeInTurn(b, &asMain, inProcess)
			b.ReportMetric(float64(took[1])/float64(took[0]), "x-in-process")
		})
	}
}

// BenchmarkLockstepReplay replays and confirms a bug both ways.
func BenchmarkLockstepReplay(b *testing.B) {
	file := *ownBug
	if file == "" {
		file = "../../../testdata/reports/rbg-probe.yaml"
	}
	scenario := must(scenarios.Parse(file, must(os.ReadFile(file))))
	subjects := []*subject.Subject{measured(b, false, "--defect probe-defaults"), measured(b, true, "--defect probe-defaults")}
	subjects[1].Server = subjects[0].Server
	must(play.Play(subjects[0], scenarios.Scenario{}, play.Options{})) // starts the server
	var took [2]time.Duration
	for b.Loop() {
		for i, s := range subjects {
			began := time.Now()
			if r := must(replay.Run(judge.New(s), scenario)); r.Finding == nil {
				b.Fatalf("the bug did not show: %s %s", r.Verdict, r.Reason)
			}
			took[i] += time.Since(began)
		}
	}
	b.ReportMetric(took[0].Seconds()/float64(b.N), "s/replay")
	b.ReportMetric(float64(took[1])/float64(took[0]), "x-exec")
}

// BenchmarkLockstepRepeats plays generated cases five times each, with random faults added, and fails if two traces differ.
func BenchmarkLockstepRepeats(b *testing.B) {
	const runs = 5
	s := measured(b, false, "")
	engine, distinct := must(search.New(s)), map[string]bool{}
	for seed := uint64(0); b.Loop(); seed++ {
		c := engine.Case(seed, 0).Scenario
		c.Seed, c.Steps = seed, append([]scenarios.Step{{Fault: &fault.Fault{Kind: fault.Random, Count: 4}}}, c.Steps...)
		first := must(play.Play(s, c, play.Options{})).Trace
		for range runs - 1 {
			if again := must(play.Play(s, c, play.Options{})).Trace; again.Hash() != first.Hash() {
				b.Errorf("seed %d gave two traces: %s", seed, firstDifference(first, again))
			}
		}
		distinct[first.Hash()] = true
	}
	b.ReportMetric(float64(len(distinct)), "traces")
}

func firstDifference(a, b trace.Trace) string {
	for i := range min(len(a), len(b)) {
		if a[i].String() != b[i].String() {
			return fmt.Sprintf("after %v, entry %d is %q or %q", a[max(0, i-3):i], i, a[i], b[i])
		}
	}
	return "their entries agree as far as both go"
}
