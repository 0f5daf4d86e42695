//go:build linux

package external

import (
	"flag"
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/settle/settle/internal/base/coverage"
	"github.com/settle/settle/internal/cases/search"
)

var curveTime = flag.Duration("curve", time.Minute, "the processor time of each search in BenchmarkGuidance")

// processorTime includes the operator's processes that have ended.
func processorTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		must(0, syscall.Getrusage(who, &usage))
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// curve is one search, with the statements that it had reached at each tenth of its time.
type curve struct {
	engine  *search.Search
	guide   *search.Guide
	profile coverage.Profile
	cases   int
	spent   time.Duration
	points  []int
}

func (c *curve) next(seed uint64) search.Case {
	if c.guide == nil {
		return c.engine.Case(seed, c.cases)
	}
	guided, number := search.Guided(c.cases)
	if !guided {
		return c.engine.Case(seed, number)
	}
	visit, _ := c.guide.Next(c.cases) // every earlier case has ended
	return c.engine.Follow(seed, number, visit)
}

func (c *curve) runCase(seed uint64) {
	began := processorTime()
	leads := c.engine.Leads(must(c.engine.Run(c.next(seed))))
	if c.spent += processorTime() - began; c.guide != nil {
		c.guide.Tell(c.cases, leads)
	}
	for _, block := range coverage.News() {
		c.profile.Ran[block] = true
	}
	for ran, _ := c.profile.Statements(); len(c.points) < min(int(10*c.spent / *curveTime), 10); {
		c.points = append(c.points, ran)
	}
	c.cases++
}

// BenchmarkGuidance gives a search with and one without a guide the same processor time, in turns.
func BenchmarkGuidance(b *testing.B) {
	s := measured(b, false, "")
	blocks := coverage.Gathered().Blocks
	for seed := uint64(0); b.Loop(); seed++ {
		curves := [2]*curve{{}, {guide: search.NewGuide()}}
		for _, c := range curves {
			c.engine, c.profile = must(search.New(s)), coverage.Profile{Blocks: blocks, Ran: map[int]bool{}}
		}
		for min(curves[0].spent, curves[1].spent) < *curveTime {
			coverage.Start(blocks)
			if curves[0].spent <= curves[1].spent {
				curves[0].runCase(seed)
			} else {
				curves[1].runCase(seed)
			}
		}
		_, all := curves[0].profile.Statements()
		fmt.Printf("seed %d, of %d statements\nunguided, %d cases: %v\nguided, %d cases: %v\n", seed, all, curves[0].cases, curves[0].points, curves[1].cases, curves[1].points)
		b.ReportMetric(float64(curves[1].points[9])/float64(curves[0].points[9]), "x-unguided")
	}
}
