package embedded_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/server/envtest"
)

func onBoth(b *testing.B, benchmark func(*testing.B, server.Server)) {
	for _, s := range []server.Server{embeddedServer, envtestServer} {
		b.Run(s.Name(), func(b *testing.B) { benchmark(b, need(b, s)) })
	}
}

// BenchmarkStart times the first Reset of a new process, with one CRD.
func BenchmarkStart(b *testing.B) {
	if name := os.Getenv(childVariable); name != "" {
		api := map[string]server.Server{"embedded": embedded.New(widgetEnvironment()), "envtest": envtest.New(widgetEnvironment())}[name]
		began := time.Now()
		begin(b, api, server.Setup{})
		fmt.Fprintln(os.Stderr, time.Since(began))
		if err := api.Close(); err != nil {
			b.Fatal(err)
		}
		return
	}
	onBoth(b, func(b *testing.B, api server.Server) {
		var total time.Duration
		for b.Loop() {
			var output strings.Builder
			command := exec.CommandContext(b.Context(), os.Args[0], "-test.run=^$", "-test.bench=^BenchmarkStart$", "-test.benchtime=1x")
			command.Env, command.Stderr = append(os.Environ(), childVariable+"="+api.Name()), &output
			if err := command.Run(); err != nil {
				b.Fatal(err, output.String())
			}
			took, err := time.ParseDuration(strings.TrimSpace(output.String()))
			if err != nil {
				b.Fatal(err)
			}
			total += took
		}
		b.ReportMetric(float64(total)/float64(b.N), "ns/op")
	})
}

// BenchmarkReset undoes a run of twenty Pods, and installs five objects.
func BenchmarkReset(b *testing.B) {
	onBoth(b, func(b *testing.B, api server.Server) {
		setup := server.Setup{Objects: objects(node, labelled, priorityClass, limitRange, storageClass)}
		s := begin(b, api, setup)
		for b.Loop() {
			b.StopTimer()
			for i := range 20 {
				s.create(core+"pods", pod(fmt.Sprint("p", i)))
			}
			setup.Seed++
			b.StartTimer()
			begin(b, api, setup).changes()
		}
	})
}

// BenchmarkRequest includes the reading of the changes, as a run does.
func BenchmarkRequest(b *testing.B) {
	for _, test := range []struct {
		name, method, uri string
		bodies            []string
	}{
		{"get", "GET", deployments + "/d", []string{""}},
		{"create", "POST", core + "pods", []string{strings.Replace(pod("p-"), "name:", "generateName:", 1)}},
		{"patch", mergePatch, deployments + "/d/status", []string{"{status: {replicas: 1}}", "{status: {replicas: 2}}"}},
		{"apply", applyPatch, deployments + "/d?fieldManager=m&force=true", []string{deployment, strings.Replace(deployment, "app:1", "app:2", 1)}},
		{"repeat", applyPatch, deployments + "/d?fieldManager=m&force=true", []string{deployment}},
		{"custom", mergePatch, widgets + "/w", []string{"{spec: {replicas: 1}}", "{spec: {replicas: 2}}"}},
	} {
		b.Run(test.name, func(b *testing.B) {
			onBoth(b, func(b *testing.B, api server.Server) {
				s := begin(b, api, server.Setup{Objects: objects(deployment, widget("w", "{}"))})
				var requests []server.Request
				for _, body := range test.bodies {
					requests = append(requests, s.request(test.method, test.uri, toJSON(body)))
				}
				for i := 0; b.Loop(); i++ {
					requests[i%len(requests)].Now = start.Add(time.Duration(i) * time.Second)
					if response, err := api.Serve(b.Context(), requests[i%len(requests)]); err != nil || response.Code >= 300 {
						b.Fatal(err, string(response.Body))
					}
					s.changes()
				}
			})
		})
	}
}
