//go:build unix

package campaign

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/coverage"
	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
)

func TestMain(m *testing.M) {
	if role := WorksFor(); role != "" {
		var s script
		if err := json.Unmarshal([]byte(role), &s); err != nil {
			panic(err)
		}
		serve(s.handle, &Servers{}, false)
	}
	os.Exit(m.Run())
}

// script stands in for the engine in real worker processes, so that the
// coordinator meets every mishap at no cost in simulation.
type script struct {
	// Fails gives the causes of failing cases by number.
	Fails map[int]string
	// Mishaps befall cases by number: kill, panic, silence or hang. With Once, only the first time.
	Mishaps map[int]string
	Once    bool
	// Becomes gives the causes that shrinking turns others into.
	Becomes map[string]string
	// Endless makes shrinking use all that it is given and never finish.
	Endless bool
	// Obstacle is the plan's, or "panic".
	Obstacle string
	Pause    time.Duration
	// Counted gives the operator statements, of which each case runs one.
	Counted bool
	// Dir is where it leaves word of what it did.
	Dir string
}

const scriptedBlocks = 2

// scripted has up to three edits, each of its own field.
func scripted(generated int) scenarios.Scenario {
	c := scenarios.Scenario{Version: scenarios.Version}
	for edit := range 4 - generated%3 {
		c.Steps = append(c.Steps, scenarios.Step{Apply: &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": "w"},
			"spec": map[string]any{fmt.Sprint("field", generated%5): int64(edit), "generated": fmt.Sprintf("%04d", generated)},
		}}})
	}
	return c
}

func (s script) handle(t task, began func(scenarios.Scenario)) reply {
	switch {
	case t.Plan && s.Obstacle == "panic":
		panic("in the guards")
	case t.Plan && s.Obstacle != "":
		return reply{Plan: &plan{Obstacle: s.Obstacle}}
	case t.Plan:
		p := &plan{Given: []given{{Scenario: scripted(1001)}, {Scenario: scripted(1002)}}, Leaves: []string{"spec.field0", "spec.field1", "spec.field2", "spec.never"}}
		if s.Counted {
			p.Blocks = make([]coverage.Block, scriptedBlocks)
		}
		return reply{Plan: p}
	case t.Envtest != nil:
		return reply{Envtest: "confirmed"}
	case t.Shrink != nil && s.Endless:
		s.mark("shrunk")
		return reply{Finding: t.Shrink.Finding, Runs: t.Shrink.Runs}
	case t.Shrink != nil:
		f := t.Shrink.Finding
		if f.Scenario.Steps, f.Minimal = f.Scenario.Steps[:1], true; s.Becomes[f.Finding.Cause] != "" {
			f.Finding.Cause = s.Becomes[f.Finding.Cause]
		}
		return reply{Finding: f, Runs: 1}
	}
	c, number := scripted(t.Case.Generated), t.Case.Number
	if t.Case.Given != nil {
		c = *t.Case.Given
	} else if v := t.Case.Visit; v != nil {
		c.Seed, c.Steps = uint64(v.Earlier), []scenarios.Step{{Apply: v.Edited}}
		s.mark(fmt.Sprint("visit-", v.Blocks[0]))
	}
	began(c)
	time.Sleep(s.Pause)
	r := reply{Runs: 4, Record: record{Verdict: result.Pass, TraceHash: digest(c), Counts: result.Counts{Judged: 1}, Sequences: []string{"always"}, Worker: os.Getpid()}}
	if s.Counted {
		r.Record.Leads = []search.Lead{{Blocks: []int{number % scriptedBlocks}, Edited: c.Steps[0].Apply}}
	}
	cause := s.Fails[number]
	if first := s.mark(fmt.Sprint("case-", number)); first || !s.Once {
		switch s.Mishaps[number] {
		case "kill":
			s.leaveChild()
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			time.Sleep(time.Hour)
		case "panic":
			panic(fmt.Sprintf("index %d out of <b>range</b>", number))
		case "silence":
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
			time.Sleep(time.Hour)
		case "hang":
			cause, r.Fatal = "hung", true
		}
	}
	if cause != "" {
		r.Record.Verdict, r.Record.Cause = result.Fail, cause
		if bar, known := t.Case.Bars[cause]; !known || rankOf(c, number).less(bar) {
			r.Finding = newFinding(&result.Finding{Property: suite.Rollout, Summary: fmt.Sprint("case ", number), Cause: cause, Scenario: c, Fatal: r.Fatal}, number)
		}
	}
	return r
}

// mark counts an event by the size of a file, and reports whether it is the first.
func (s script) mark(event string) (first bool) {
	before := s.count(event)
	if f, err := os.OpenFile(filepath.Join(s.Dir, event), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644); err == nil {
		_, _ = f.WriteString(".")
		_ = f.Close()
	}
	return before == 0
}

func (s script) count(event string) int {
	data, _ := os.ReadFile(filepath.Join(s.Dir, event))
	return len(data)
}

// leaveChild starts a process in a group of its own, as envtest does.
func (s script) leaveChild() {
	child := exec.Command("sleep", "60")
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if child.Start() == nil {
		_ = os.WriteFile(filepath.Join(s.Dir, "child"), []byte(strconv.Itoa(child.Process.Pid)), 0o644)
	}
}

// config returns a campaign of 24 cases that follows s.
func (s *script) config(t *testing.T) Config {
	t.Helper()
	if s.Dir == "" {
		s.Dir = t.TempDir()
	}
	role, err := json.Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	sub := &subject.Subject{Starts: []subject.Sample{{Objects: []*unstructured.Unstructured{scripted(0).Steps[0].Apply}}}}
	return Config{Name: "widget", Subject: sub, Worker: Command{Role: string(role)}, Replay: []string{"settle", "replay"}, Cases: 24, Workers: 1, Out: t.TempDir()}
}

func journalOf(t *testing.T, dir string) []record {
	t.Helper()
	f, err := loadFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	return slices.SortedFunc(slices.Values(f.records), func(a, b record) int { return a.Number - b.Number })
}

// isRunning does not count a zombie, which nothing may be there to reap.
func isRunning(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var name, state string
	_, _ = fmt.Sscan(string(stat), new(int), &name, &state)
	return state != "Z" && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}
