package child

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	shortestTick = 3 * time.Millisecond
	longestTick  = 40 * time.Millisecond
	// chatter is after how many quiet periods without a change a process that
	// keeps talking counts as polling.
	chatter = 8
	// SpinLimit is how long a process may work without changing anything.
	SpinLimit = time.Minute
)

// idleness counts only the time in which the process had nothing to run, so
// that a loaded machine makes waits longer and never shorter.
type idleness struct {
	// calm is the idle time since the last request or event, and still that since the last change.
	calm, still time.Duration
	// working is the rest of the time since the last change.
	working time.Duration
}

// Outcome is why Wait returned.
type Outcome int

// The outcomes of Wait.
const (
	Idle Outcome = iota
	HasNews
	Spinning
)

// Touch notes a request or an event.
func (p *Process) Touch() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle.calm = 0
}

// Stir notes a change in the cluster.
func (p *Process) Stir() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle.still, p.idle.working = 0, 0
}

// Wait returns once the process has been idle for quiet since its last request
// or event, and for linger since the last change. It calls pulse meanwhile.
func (p *Process) Wait(quiet, linger time.Duration, pulse func()) Outcome {
	for busy := false; ; pulse() {
		p.mu.Lock()
		idle, hasNews := p.idle, !p.inbox.empty()
		p.mu.Unlock()
		switch {
		case hasNews:
			return HasNews
		case !busy && idle.still >= linger && (idle.calm >= quiet || idle.still >= chatter*quiet):
			return Idle
		case idle.working >= SpinLimit+linger:
			return Spinning
		}
		tick := min(max(idle.calm/4, shortestTick), longestTick)
		select {
		case <-p.news:
			continue
		case <-time.After(tick):
		}
		busy = p.busy()
		p.mu.Lock()
		if busy {
			p.idle.working += tick
		} else {
			p.idle.calm, p.idle.still = p.idle.calm+tick, p.idle.still+tick
		}
		p.mu.Unlock()
	}
}

// Drain gives the process a moment to read what it has been sent.
func (p *Process) Drain() {
	const longest = 300 * time.Millisecond
	for start := time.Now(); time.Since(start) < longest; {
		if time.Sleep(time.Millisecond); !p.busy() {
			return
		}
	}
}

func (p *Process) busy() bool {
	return p.unsent.Load() > 0 || childRunnable(strconv.Itoa(p.box.Pid()))
}

// runnable reports whether a thread of a process, or of its descendants, runs or
// waits for a processor or a disk. Only Linux tells.
func runnable(pid string) bool {
	tasks := filepath.Join("/proc", pid, "task")
	threads, _ := os.ReadDir(tasks) // a process that is gone is idle
	for _, thread := range threads {
		stat, _ := os.ReadFile(filepath.Join(tasks, thread.Name(), "stat"))
		// The state follows the name, which may itself hold brackets.
		if state := stat[bytes.LastIndexByte(stat, ')')+1:]; bytes.HasPrefix(state, []byte(" R")) || bytes.HasPrefix(state, []byte(" D")) {
			return true
		}
	}
	return childRunnable(pid)
}

// childRunnable looks at the children of a process's first thread, from which a shell or a launcher starts the operator.
func childRunnable(pid string) bool {
	children, _ := os.ReadFile(filepath.Join("/proc", pid, "task", pid, "children"))
	return slices.ContainsFunc(strings.Fields(string(children)), runnable)
}
