package properties_test

import (
	"testing"
	"time"

	"github.com/settle/settle/internal/search"
	"github.com/settle/settle/internal/subject"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
)

// BenchmarkCases judges generated cases that the process has not seen, with
// profiles and faults on. It also times, as shares of one such case, starting
// an empty run and a virtual day of the settled sample.
func BenchmarkCases(b *testing.B) {
	for _, name := range []string{"rbg", "jenkins", "gitops"} {
		b.Run(name, func(b *testing.B) {
			loaded, err := subject.Load(reference(b, name))
			must(b, err)
			engine, err := search.New(loaded)
			must(b, err)
			runs := engine.Runs
			for n := 0; b.Loop(); n++ {
				_, err := engine.Run(engine.Case(0, n))
				must(b, err)
			}
			perCase := b.Elapsed().Seconds() / float64(b.N)
			b.ReportMetric(1/perCase, "cases/s")
			b.ReportMetric(float64(engine.Runs-runs)/float64(b.N), "runs/case")

			began := time.Now()
			run, err := sim.Start(sim.Config{Server: loaded.Server, Operator: loaded.Operator, Cluster: cluster.New()})
			must(b, err)
			defer run.Close()
			b.ReportMetric(time.Since(began).Seconds()/perCase, "start/case")
			for _, o := range loaded.Starts[0].Objects {
				must(b, run.Apply(o))
			}
			must(b, run.Settle())
			began = time.Now()
			must(b, run.Advance(24*time.Hour))
			b.ReportMetric(time.Since(began).Seconds()/perCase, "day/case")
		})
	}
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
