package campaign

import (
	"encoding/json"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/settle/settle/internal/base/progress"
	"github.com/settle/settle/internal/base/secrets"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/scenarios"
)

const (
	// workerVariable tells a worker what it works for.
	workerVariable = "SETTLE_WORKER"
	// coresVariable is not GOMAXPROCS, which an operator's binary would inherit.
	coresVariable = "SETTLE_WORKER_CORES"
	// The pipes are not standard input and output, which belong to the operator.
	taskPipe, replyPipe = 3, 4
	scratchPrefix       = "settle-worker-"
	beat                = 200 * time.Millisecond
)

// WorksFor returns the Role of the Command that started this process, or "" if it is no worker.
func WorksFor() string { return os.Getenv(workerVariable) }

// Serve makes this process a worker for s, and ends it when there are no more
// tasks. onEnvtest, if set, returns the same operator on the envtest server. given is Config.Given.
// It returns only under go test -cover, where the test has to end for its counters to be written.
func Serve(s *subject.Subject, onEnvtest func() (*subject.Subject, error), servers *Servers, given ...scenarios.Scenario) {
	own, e := output.SecretsOf(s, given...), newEngine(s, onEnvtest)
	e.secrets = own
	// Only this process knows the secrets of its runs, so it hides them before anything leaves it.
	serve(func(t task, began func(scenarios.Scenario)) reply {
		defer secrets.ForgetRuns()
		return output.Safe(own, e.handle(output.Restored(own, t), func(c scenarios.Scenario) { began(output.Safe(own, c)) }))
	}, servers, s.TestFailed != nil && testing.CoverMode() != "")
}

func serve(handle func(t task, began func(scenarios.Scenario)) reply, servers *Servers, returns bool) {
	in, out := json.NewDecoder(inherited(taskPipe)), json.NewEncoder(inherited(replyPipe))
	scratch := os.Getenv("TMPDIR")
	// A simulation is sequential. More threads than its share only take turns with the other workers.
	if cores, _ := strconv.Atoi(os.Getenv(coresVariable)); cores > 0 {
		runtime.GOMAXPROCS(cores)
	}
	exit := func() {
		// Nobody is left to hear of errors, nor to clear up if the coordinator was killed.
		if _ = servers.Stop(); strings.HasPrefix(filepath.Base(scratch), scratchPrefix) {
			_ = os.RemoveAll(scratch)
		}
		os.Exit(0)
	}
	var sending sync.Mutex
	send := func(m message) {
		sending.Lock()
		defer sending.Unlock()
		if out.Encode(m) != nil {
			exit()
		}
	}
	progress.To(func(line string) { send(message{Progress: line}) })
	signals, tasks := make(chan os.Signal, 1), make(chan task)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Reading goes on during a task, so that the worker ends as soon as its coordinator does.
	go func() {
		for {
			var t task
			if in.Decode(&t) != nil {
				if returns {
					close(tasks)
					time.Sleep(grace)
				}
				exit()
			}
			tasks <- t
		}
	}()
	go func() {
		for last, ticks := int64(0), time.Tick(beat); ; {
			select {
			case <-signals:
				exit()
			case <-ticks:
			}
			if now := servers.pulse.Load(); now != last {
				last = now
				send(message{})
			}
		}
	}()
	for t := range tasks {
		r := handle(t, func(c scenarios.Scenario) { send(message{Began: &c}) })
		send(message{Reply: &r})
	}
	_ = servers.Stop() // nobody is left to hear of an error
}
