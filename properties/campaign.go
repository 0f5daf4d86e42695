package properties

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/settle/settle/internal/command/campaign"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/verdict/result"
)

// calls counts the suites that each running test has loaded, so that a worker can find the same one.
var calls = struct {
	sync.Mutex
	byTest map[string]int
}{byTest: map[string]int{}}

// roleOf names the suite that t is about to load.
func roleOf(t TB) string {
	calls.Lock()
	defer calls.Unlock()
	name := cmp.Or(t.Name(), "suite")
	t.Cleanup(func() {
		calls.Lock()
		defer calls.Unlock()
		delete(calls.byTest, name)
	})
	if calls.byTest[name]++; calls.byTest[name] > 1 {
		return fmt.Sprintf("%s#%d", name, calls.byTest[name])
	}
	return name
}

// suiteName is part of each finding's ID.
func suiteName(role string) string {
	dir, _ := os.Getwd() // without it, the name is only less specific
	return filepath.Base(dir) + "." + role
}

// workerCommand runs the test binary up to the same suite, with the test's own flags.
func workerCommand(t TB, role string) campaign.Command {
	c := campaign.Command{Role: role}
	flag.Visit(func(f *flag.Flag) {
		if group, _, _ := strings.Cut(f.Name, "."); f.Name == "test.run" || f.Name == "test.short" || f.Name == "test.gocoverdir" || group != "test" && group != "settle" && group != "ginkgo" {
			c.Args = append(c.Args, "-"+f.Name+"="+f.Value.String())
		}
	})
	c.Args = append(append(c.Args, selector(t)...), flag.Args()...)
	return c
}

// selector returns the flags that pick t out of its test binary.
func selector(t TB) []string {
	if _, isTest := t.(interface {
		Run(string, func(*testing.T)) bool
	}); !isTest && flag.Lookup("ginkgo.focus") != nil {
		return []string{"-ginkgo.focus", regexp.QuoteMeta(t.Name()) + "$"}
	}
	return []string{"-test.run", pattern(t.Name())}
}

func runCampaign(t TB, s *subject.Subject, role string, cases int) {
	t.Helper()
	config := campaign.Config{
		Name: suiteName(role), Subject: s, Worker: workerCommand(t, role),
		Replay: append(append([]string{"go", "test", testedPackage()}, selector(t)...), "-settle.replay"),
		Cases:  cases, Duration: *durationFlag, Seed: *seedFlag, Shard: *shardFlag, Workers: *workersFlag,
		Corpus: *corpusFlag, Known: *knownFlag, Log: os.Stderr,
	}
	if config.Duration != 0 && *casesFlag < 0 {
		config.Cases = 0
	}
	if *outFlag != "" {
		config.Out = filepath.Join(*outFlag, campaign.FileName(config.Name))
	}
	if timed, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		if end, ok := timed.Deadline(); ok && time.Until(end) < config.Duration {
			t.Fatalf("settle: go test would time out before the campaign's %v are over: add -timeout 0", config.Duration)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	outcome, err := campaign.Run(ctx, config)
	text := ""
	if outcome != nil {
		text = "\n" + outcome.Text()
	}
	if ctx.Err() != nil {
		// The signal was meant for the whole test binary, and not for this test alone.
		fmt.Fprint(os.Stderr, text)
		os.Exit(1)
	}
	if err != nil {
		t.Fatalf("settle: %s%s", output.Safe(nil, err.Error()), text)
	}
	if outcome.Verdict != result.Pass {
		t.Fatalf("%s", text)
	}
	t.Logf("%s", text)
}
