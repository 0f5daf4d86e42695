//go:build linux

package main

import (
	"fmt"
	"syscall"
	"testing"
	"time"
)

// BenchmarkWorkers runs one campaign with one worker and with two. The memory is the peak of the largest process.
func BenchmarkWorkers(b *testing.B) {
	s := newShell(b)
	var took [2]time.Duration
	var peakKiB int64
	for b.Loop() {
		for i := range took {
			command, began := s.command(fmt.Sprint("settle fuzz --operator rbg --cases 120 --workers ", i+1)), time.Now()
			if output, err := command.CombinedOutput(); err != nil {
				b.Fatalf("%v\n%s", err, output)
			}
			took[i] += time.Since(began)
			peakKiB = max(peakKiB, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		}
	}
	b.ReportMetric(float64(took[0])/float64(took[1]), "x-two-workers")
	b.ReportMetric(float64(peakKiB)/1024, "MiB/worker")
}
