package selftest

import (
	"flag"
	"path/filepath"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/settle/settle/internal/cases/generate"
	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
)

var acceptanceEdits = flag.Int("edits", 100, "generated edits to send to the server for each reference operator's CRD")

func TestTheServerAcceptsGeneratedEdits(t *testing.T) {
	for _, o := range catalogue.Operators() {
		t.Run(o.Name, func(t *testing.T) {
			server := embedded.New(&envtest.Environment{CRDs: must(o.CRDs())})
			files := []string{filepath.Join("../../operator", o.Name, "config/samples")}
			config := generate.Config{CRDs: must(server.CRDs())}
			for _, sample := range must(subject.ReadManifests(nil, files)) {
				config.Samples = append(config.Samples, sample.Objects)
			}
			generator := must(generate.New(config))
			sent, accepted := 0, 0
			for n := 0; sent < *acceptanceEdits; n++ {
				c := generator.Case(n).Example(n)
				run := must(sim.Start(sim.Config{Server: server, Operator: idleOperator}))
				for _, o := range c.Objects {
					_ = run.Apply(o) // an edit that follows a failure creates the object, or fails too
				}
				for _, edit := range c.Edits {
					sent++
					if err := run.Apply(edit.Object); err != nil {
						t.Log(err)
					} else {
						accepted++
					}
				}
				run.Close()
			}
			t.Logf("the server accepted %d of %d edits", accepted, sent)
			if 100*accepted < 95*sent {
				t.Error("that is under 95%")
			}
		})
	}
}
