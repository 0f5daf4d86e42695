// Package campaign runs a long search in worker processes, and keeps what it finds in a folder.
//
// [Run] hands out numbered cases and alone writes the folder. Each worker is the
// same program again, which calls [Serve]. A case depends only on the seed, its
// number and a fixed part of its shard's earlier cases, so shards need no coordinator and a campaign can resume. [Merge]
// reads the folders back.
package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/scenarios"
)

// Config describes a campaign.
type Config struct {
	// Name is the operator's or the test's.
	Name    string
	Subject *subject.Subject
	// Worker starts a process that calls Serve with the same subject.
	Worker Command
	// Replay is the command that, with a file's name added, replays that scenario.
	Replay []string
	// Samples are the words that give the samples to that command. A scenario needs them to get its secrets back.
	Samples []string
	// Programs are files, besides this program and those of a Command or a Main, whose change makes it another campaign.
	Programs []string
	// Profiles are added to every case.
	Profiles []string
	// Given are cases to run before the opening.
	Given []scenarios.Scenario
	// Notes go into the report.
	Notes []string

	// Cases is how many all shards run together. If it is zero, Duration ends the search.
	Cases    int
	Duration time.Duration
	Seed     uint64
	Shard    Shard
	// Workers defaults to one for each core.
	Workers int
	// Out is the campaign's folder. By default it is a new one, which is kept only if it is of use.
	Out string
	// Corpus is an earlier campaign's, and Known is a file of accepted findings.
	Corpus, Known string

	// Log, if set, receives progress: one line redrawn if Live, and else a line now and then.
	Log  io.Writer
	Live bool
}

// Shard is the cases whose number leaves the remainder Index when divided by Count. The zero Shard is all.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s *Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, max(s.Count, 1)) }

// Type names the value in a command's help.
func (*Shard) Type() string { return "I/N" }

// Set parses "I/N".
func (s *Shard) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	index, errIndex := strconv.Atoi(before)
	count, errCount := strconv.Atoi(after)
	if errIndex != nil || errCount != nil || index < 0 || index >= count || count > maxShards {
		return fmt.Errorf("want I/N, such as 0/4, with I from 0 to N-1 and N at most %d", maxShards)
	}
	*s = Shard{index, count}
	return nil
}

const (
	maxShards  = 100_000
	maxWorkers = 1024
)

func (c *Config) complete() error {
	switch {
	case c.Cases < 0 || c.Duration < 0 || c.Cases == 0 && c.Duration == 0:
		return errors.New("the number of cases or the duration must be more than zero")
	case c.Cases > 0 && c.Duration > 0:
		return errors.New("give a number of cases or a duration, not both")
	case c.Workers < 0 || c.Workers > maxWorkers:
		return fmt.Errorf("the number of workers must be from 1 to %d", maxWorkers)
	}
	c.Workers, c.Shard.Count = cmp.Or(c.Workers, runtime.GOMAXPROCS(0)), max(c.Shard.Count, 1)
	c.Worker.cores = max(runtime.GOMAXPROCS(0)/c.Workers, 1)
	if c.Log == nil {
		c.Log = io.Discard
	}
	c.Log = output.Writer(c.Log)
	return nil
}

// Run runs a campaign, or the rest of the one in config.Out, until it is done or ctx ends.
// If it breaks off with an error, any outcome beside that holds what was found.
func Run(ctx context.Context, config Config) (*report.Outcome, error) {
	started := time.Now()
	if err := config.complete(); err != nil {
		return nil, err
	}
	known, err := readKnown(config.Known)
	if err != nil {
		return nil, err
	}
	temporary := config.Out == ""
	if temporary {
		if config.Out, err = temporaryFolder(); err != nil {
			return nil, err
		}
	}
	outcome, err := run(ctx, config, known, started)
	if temporary && (outcome == nil || len(outcome.Findings)+len(outcome.Known) == 0) {
		if _ = os.RemoveAll(config.Out); outcome != nil {
			outcome.Folder = ""
		}
	}
	return outcome, err
}

// temporaryFolder outlasts the command, since the lines that reproduce findings point into it.
func temporaryFolder() (string, error) {
	dir, err := os.UserCacheDir()
	if dir = filepath.Join(dir, "settle"); err != nil || os.MkdirAll(dir, 0o700) != nil {
		dir = ""
	}
	return os.MkdirTemp(dir, "campaign-")
}

func run(ctx context.Context, config Config, known known, started time.Time) (*report.Outcome, error) {
	f, err := openFolder(config)
	if err != nil {
		return nil, err
	}
	defer f.close()
	workers := make([]*worker, config.Workers)
	for i := range workers {
		workers[i] = newWorker(config.Worker, config.Subject)
		defer workers[i].stop()
	}
	if f.plan == nil {
		if err := f.makePlan(ctx, workers[0], config); err != nil && ctx.Err() == nil {
			return nil, err
		}
	}
	if f.plan != nil {
		s := newSchedule(config, f, known, started)
		stopShowing := s.show()
		var all sync.WaitGroup
		for _, w := range workers {
			all.Go(func() { s.employ(ctx, w) })
		}
		all.Wait()
		stopShowing()
		if err = s.err; err == nil && ctx.Err() == nil {
			err = f.finish(time.Since(s.started))
		}
	}
	outcome, failure := publish([]*folder{f}, known, f.dir, false)
	if err = cmp.Or(err, failure); err != nil {
		err = fmt.Errorf("%w\nthe campaign in %s can be resumed", err, f.dir)
	}
	return outcome, err
}
