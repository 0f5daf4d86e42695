package lockstep

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/settle/settle/sim/internal/host/lockstep/agent"
	"github.com/settle/settle/sim/trace"
)

var (
	// dumpedFrame is a call and its place in a dump of the runtime's.
	dumpedFrame = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t(.+):(\d+)`)
	// goroutineState is in the header of its stack.
	goroutineState = regexp.MustCompile(`(?m)^goroutine \d+[^\[\n]*\[(\w+)`)
)

// framesOf returns the operator's own frames in the first stack of a dump.
func framesOf(dump string) []trace.Frame {
	first, _, _ := strings.Cut(dump[max(0, strings.Index(dump, "goroutine ")):], "\n\n")
	var frames []trace.Frame
	for _, m := range dumpedFrame.FindAllStringSubmatch(first, -1) {
		if line, _ := strconv.Atoi(m[3]); m[1] != "panic" {
			frames = append(frames, trace.Frame{Function: m[1], File: m[2], Line: line})
		}
	}
	return trace.OwnFrames(frames)
}

func (o *operator) Stacks() string {
	turn, _ := o.process.order(agent.Order{Stacks: true}) // one that has ended has no stacks
	var stacks []string
	for _, m := range turn.Messages {
		stacks = append(stacks, strings.Split(string(m.Body), "\n\n")...)
	}
	return strings.Join(slices.DeleteFunc(stacks, func(stack string) bool {
		return len(framesOf(stack)) == 0 || strings.Contains(stack, "agent.(*queue).Get(") || strings.Contains(stack, "\nmain.main(")
	}), "\n\n")
}

// explainHang finds, in the dump of a process that did not end its turn, the goroutine that held it up.
// spun is false if it waited in a system call, as a correct operator may.
func explainHang(dump string, patience time.Duration) (explanation string, spun bool) {
	const (
		blocks = "waits in a system call%s, which virtual time cannot pass over: take that call out of the tested path, or run the operator with --exec"
		spins  = "spins%s: a loop that waits for the clock or for another goroutine must sleep or block, or else run the operator with --exec"
	)
	explain := func(cause, stack string) string {
		var place string
		if site := (&trace.Entry{Frames: framesOf(stack)}).Site(); site != "" {
			place = " at " + site
		}
		return fmt.Sprintf("nothing moved for %v of real time, since a goroutine %s\n%s", patience, fmt.Sprintf(cause, place), stack)
	}
	suspect := ""
	for stack := range strings.SplitSeq(dump, "\n\n") {
		state := goroutineState.FindStringSubmatch(stack)
		switch {
		case state == nil || strings.Contains(stack, "signal.signal_recv("):
		case state[1] == "syscall":
			return explain(blocks, stack), false
		// The dump interrupts the one that was running. Others may only have been waiting for their turn.
		case state[1] == "running" && dumpedFrame.MatchString(stack), strings.Contains(stack, "runtime.asyncPreempt"), state[1] == "runnable" && suspect == "":
			suspect = stack
		}
	}
	return explain(spins, suspect), true
}
