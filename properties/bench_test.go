package properties_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/server"
)

// metered is a server that counts its requests and times its resets.
type metered struct {
	server.Server
	requests  int
	resetting time.Duration
}

func (m *metered) Reset(ctx context.Context, setup server.Setup) error {
	defer func(began time.Time) { m.resetting += time.Since(began) }(time.Now())
	return m.Server.Reset(ctx, setup)
}

func (m *metered) Serve(ctx context.Context, request server.Request) (server.Response, error) {
	m.requests++
	return m.Server.Serve(ctx, request)
}

func loadMetered(b *testing.B, name string) (*subject.Subject, *metered) {
	suite := reference(b, name)
	meter := &metered{Server: suite.Server}
	suite.Server = meter
	loaded, err := subject.Load(suite)
	must(b, err)
	return loaded, meter
}

// BenchmarkCases judges generated cases that the process has not seen, with
// profiles and faults on, and says where their time goes. It also times a
// virtual day of the settled sample, in such cases.
func BenchmarkCases(b *testing.B) {
	for _, name := range []string{"rbg", "jenkins", "gitops"} {
		b.Run(name, func(b *testing.B) {
			loaded, meter := loadMetered(b, name)
			engine, err := search.New(loaded)
			must(b, err)
			runs, before, reportShares := engine.Runs, *meter, profile(b)
			for n := 0; b.Loop(); n++ {
				_, err := engine.Run(engine.Case(0, n))
				must(b, err)
			}
			reportShares()
			perCase := b.Elapsed().Seconds() / float64(b.N)
			b.ReportMetric(1/perCase, "cases/s")
			b.ReportMetric(float64(engine.Runs-runs)/float64(b.N), "runs/case")
			b.ReportMetric(float64(meter.requests-before.requests)/float64(b.N), "requests/case")
			b.ReportMetric(100*float64(meter.resetting-before.resetting)/float64(b.Elapsed()), "%reset")

			run, err := sim.Start(sim.Config{Server: loaded.Server, Operator: loaded.Operator, Cluster: cluster.New()})
			must(b, err)
			defer run.Close()
			for _, o := range loaded.Starts[0].Objects {
				must(b, run.Apply(o))
			}
			must(b, run.Settle())
			began := time.Now()
			must(b, run.Advance(24*time.Hour))
			b.ReportMetric(time.Since(began).Seconds()/perCase, "cases/day-at-rest")
		})
	}
}

// size is that of a case in which each group is created, and the first is then given new images.
type size struct{ groups, replicas, edits int }

func (s size) scenario(b *testing.B, sample *unstructured.Unstructured, seed int) scenarios.Scenario {
	scenario := scenarios.Scenario{Seed: uint64(seed)}
	apply := func(group, image int) {
		o := sample.DeepCopy()
		o.SetName(fmt.Sprint("group-", group))
		must(b, fieldpath.MustParse("spec.roles[0].replicas").Set(o.Object, int64(s.replicas)))
		must(b, fieldpath.MustParse("spec.roles[0].template.spec.containers[0].image").Set(o.Object, fmt.Sprintf("example.com/store:%d.%d", seed, image)))
		scenario.Steps = append(scenario.Steps, scenarios.Step{Apply: o})
	}
	for group := range s.groups {
		apply(group, 0)
	}
	for edit := range s.edits {
		apply(0, edit+1)
	}
	return scenario
}

// BenchmarkTenTimes compares a case that has ten times as much of one thing with a small one, in time and in requests.
func BenchmarkTenTimes(b *testing.B) {
	loaded, meter := loadMetered(b, "rbg")
	i := slices.IndexFunc(loaded.Starts, func(s subject.Sample) bool { return s.Objects[0].GetName() == "cache" })
	j, seed := judge.New(loaded), 0
	measure := func(s size) (seconds, requests float64) {
		seed++
		began, before := time.Now(), meter.requests
		r, err := j.Judge(s.scenario(b, loaded.Starts[i].Objects[0], seed), judge.Options{})
		if must(b, err); r.Verdict != result.Pass {
			b.Fatalf("%+v: %s %s", s, r.Verdict, r.Reason)
		}
		return time.Since(began).Seconds(), float64(meter.requests - before)
	}
	measure(size{1, 1, 1}) // starts the server
	for _, large := range []struct {
		name string
		size
	}{{"resources", size{10, 1, 1}}, {"replicas", size{1, 10, 1}}, {"edits", size{1, 1, 10}}} {
		b.Run(large.name, func(b *testing.B) {
			var seconds, requests [2]float64
			for b.Loop() {
				for n, s := range []size{{1, 1, 1}, large.size} {
					took, made := measure(s)
					seconds[n], requests[n] = seconds[n]+took, requests[n]+made
				}
			}
			b.ReportMetric(seconds[1]/seconds[0], "x-time")
			b.ReportMetric(requests[1]/requests[0], "x-requests")
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
