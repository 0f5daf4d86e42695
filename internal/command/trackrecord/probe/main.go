// Command probe runs one default search of a reference operator, up to the first finding, and prints what that took as JSON.
// Each search has a process of its own, so that its time includes starting the server and trying the samples.
//
// trackrecord also builds this file in the released revision, with testdata/release.go in the place of current.go.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"os"
	"syscall"
	"time"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/server/embedded"
)

// defaultCases is properties.Check's.
const defaultCases = 100

type outcome struct {
	Cases, Refused, Edits int
	Seconds               float64
	Failed                *scenarios.Scenario
}

func main() {
	seed := flag.Uint64("seed", 0, "the search's seed")
	limit := flag.Duration("limit", time.Hour, "processor time after which to give up")
	flag.Parse()
	shareCores()
	o, err := run(*seed, *limit, flag.Arg(0), flag.Args()[1:])
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(o)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(seed uint64, limit time.Duration, name string, defects []string) (o outcome, _ error) {
	operator, err := catalogue.Named(name)
	if err != nil {
		return o, err
	}
	suite, err := operator.Suite(embedded.New, defects...)
	if err != nil {
		return o, err
	}
	loaded, err := operator.Load(suite)
	if err != nil {
		return o, err
	}
	engine, err := search.New(loaded)
	if err != nil {
		return o, err
	}
	for c := range cases(engine, seed) {
		r, err := engine.Run(c)
		if err != nil {
			return o, err
		}
		o.Cases, o.Refused, o.Edits = o.Cases+1, o.Refused+r.Counts.Refused, o.Edits+judgedEdits(r)
		if r.Finding != nil {
			o.Failed = &r.Finding.Scenario
		}
		if o.Failed != nil || used() > limit {
			break
		}
	}
	o.Seconds = used().Seconds()
	return o, nil
}

func used() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
