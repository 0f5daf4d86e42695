//go:build unix

package campaign

import (
	"testing"
	"time"
)

func hashesOf(t *testing.T, config Config) (hashes []string) {
	t.Helper()
	mustRun(t, config)
	for _, r := range journalOf(t, config.Out) {
		hashes = append(hashes, r.TraceHash)
	}
	return hashes
}

func TestAGuidedCampaignIsTheSameForAnyWorkersAndAfterAStop(t *testing.T) {
	s := &script{Counted: true, Pause: time.Millisecond}
	config := func(cases, workers int) Config {
		c := s.config(t)
		c.Cases, c.Workers = cases, workers
		return c
	}
	want := hashesOf(t, config(60, 1))
	// Each of the two blocks is new once, and gets six visits.
	expect(t, "visits to each lead", []int{s.count("visit-0"), s.count("visit-1")}, []int{6, 6})
	expect(t, "with twelve workers", hashesOf(t, config(60, 12)), want)
	resumed := config(31, 3)
	mustRun(t, resumed)
	resumed.Cases = 60
	expect(t, "resumed", hashesOf(t, resumed), want)
}
