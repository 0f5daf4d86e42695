package campaign

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/settle/settle/internal/base/progress"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
)

// Command runs this program again as a worker.
type Command struct {
	Args []string
	// Role is what WorksFor returns there. It must not be empty.
	Role string
	// Silence is how long a worker may make no request before it is replaced.
	// The default leaves the simulator's own watchdog time to speak first.
	Silence time.Duration
	// cores is its share of the machine, or zero for all of it.
	cores int
}

const (
	leastSilence = 3 * time.Minute
	// grace is how long a worker has to stop its servers.
	grace = 5 * time.Second
)

// worker is a place that one process after another fills.
type worker struct {
	Command
	*process
}

type process struct {
	cmd      *exec.Cmd
	tasks    *os.File
	messages chan message
	output   *lastWords
	exited   chan struct{}
	// scratch is its folder for temporary files, which it cannot clear if it is killed.
	scratch string
}

func newWorker(c Command, s *subject.Subject) *worker {
	if c.Silence == 0 {
		c.Silence = max(leastSilence, 3*s.Limits.Patience) + 5*s.Traits().LongestWait
	}
	return &worker{Command: c}
}

func (w *worker) start() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	p := &process{cmd: exec.Command(program, w.Args...), messages: make(chan message), output: &lastWords{}, exited: make(chan struct{})}
	theirTasks, tasks, errTasks := os.Pipe()
	replies, theirReplies, errReplies := os.Pipe()
	defer func() { _, _ = theirTasks.Close(), theirReplies.Close() }()
	p.tasks = tasks
	p.scratch, err = os.MkdirTemp("", scratchPrefix)
	if err = errors.Join(err, errTasks, errReplies); err == nil {
		p.cmd.Env = append(os.Environ(), workerVariable+"="+w.Role, fmt.Sprint(coresVariable, "=", w.cores), "TMPDIR="+p.scratch)
		p.cmd.ExtraFiles, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = []*os.File{theirTasks, theirReplies}, p.output, p.output, time.Second
		detach(p.cmd)
		err = p.cmd.Start()
	}
	if err != nil {
		_, _, _ = tasks.Close(), replies.Close(), os.RemoveAll(p.scratch)
		return fmt.Errorf("starting a worker: %w", err)
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState tells
		close(p.exited)
	}()
	go func() {
		defer close(p.messages)
		defer func() { _ = replies.Close() }()
		for in := json.NewDecoder(replies); ; {
			var m message
			if in.Decode(&m) != nil {
				return
			}
			p.messages <- m
		}
	}()
	w.process = p
	return nil
}

// stop ends the worker's process, if it has one, and all that it started.
func (w *worker) stop() {
	p := w.process
	if p == nil {
		return
	}
	w.process = nil
	_ = p.tasks.Close()
	go func() {
		for range p.messages { // draining lets the reader end
		}
	}()
	select {
	case <-p.exited:
	case <-time.After(min(grace, w.Silence)):
	}
	killFamily(p.cmd.Process)
	<-p.exited
	_ = os.RemoveAll(p.scratch)
}

// ask has the worker do one task. If it dies or falls silent, the error is a *death.
func (w *worker) ask(ctx context.Context, t task) (reply, error) {
	if w.process == nil {
		if err := w.start(); err != nil {
			return reply{}, err
		}
	}
	p := w.process
	p.output.forget()
	// A worker that does not read must not hold up the watch on it. One that is gone closes messages.
	go func() { _ = json.NewEncoder(p.tasks).Encode(t) }()
	// Counting ticks, not time, keeps a suspended machine from looking silent.
	const ticks = 10
	ticker := time.NewTicker(w.Silence / ticks)
	defer ticker.Stop()
	var began *scenarios.Scenario
	for still := 0; still < ticks; {
		select {
		case <-ctx.Done():
			return reply{}, ctx.Err()
		case <-ticker.C:
			still++
		case m, alive := <-p.messages:
			switch still = 0; {
			case !alive:
				w.stop()
				return reply{began: began}, &death{how: p.cmd.ProcessState.String(), output: p.output.lines()}
			case m.Progress != "":
				progress.Say(m.Progress)
			case m.Began != nil:
				began = m.Began
			case m.Reply != nil:
				if m.Reply.began = began; m.Reply.Fatal {
					w.stop()
				}
				if m.Reply.Error != "" {
					return *m.Reply, errors.New(m.Reply.Error)
				}
				return *m.Reply, nil
			}
		}
	}
	w.stop()
	return reply{began: began}, &death{how: fmt.Sprintf("no request for %v", w.Silence), silent: true, output: p.output.lines()}
}

// Isolate gives each of s's runs a process of its own. servers learns that work goes on.
func Isolate(s *subject.Subject, c Command, servers *Servers) {
	s.Elsewhere = func(request []byte) ([]byte, error) {
		w := newWorker(c, s)
		defer w.stop()
		servers.pulse.Add(1)
		r, err := w.ask(context.Background(), task{Play: request})
		if d := (*death)(nil); errors.As(err, &d) {
			return nil, &sim.Unrest{Cause: sim.Exited, Detail: d.Error()}
		}
		return r.Played, err
	}
}
