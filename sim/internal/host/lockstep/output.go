package lockstep

import (
	"fmt"
	"strings"

	"github.com/settle/settle/sim/internal/child"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/host/lockstep/agent"
)

// keptLines is how much output is kept to explain an exit.
const keptLines = 200

// output is what the process has printed.
type output struct {
	cutter child.LineCutter
	lines  []string
}

// hear files output under the reconcile that printed it.
func (o *operator) hear(m agent.Message) {
	p := o.passes[m.Pass]
	for _, line := range o.cutter.Add(m.Body) {
		o.Print(line)
		o.lines = append(o.lines[max(0, len(o.lines)+1-keptLines):], line)
		if value, stack, is := child.RecoveredPanic(line); is {
			o.Panicked(value, stack, o.origin(m))
		}
		if p == nil || child.IsStackFrame(line) {
			continue
		}
		o.Log(p.Pass, child.Gist(line))
		if !p.reports {
			if text, is := child.Complaint(line); is {
				p.complaint = text
			}
		}
	}
}

// reportEnd tells why the process is gone.
func (o *operator) reportEnd(from host.Origin) {
	o.ended = true
	var end ending
	o.Outside(func() { end = o.process.wait() })
	crash, dump, crashed := strings.Cut("\n"+end.dump, "\npanic: ")
	switch {
	case end.hung:
		if explanation, spun := explainHang(end.dump, o.Patience); spun {
			o.Hung(explanation)
		} else {
			o.GiveUp(explanation)
		}
	case crashed:
		value, stack, _ := strings.Cut(dump, "\n")
		from.Frames = o.onDisk(framesOf(stack))
		o.Panicked(value, strings.TrimSpace(stack), from)
	default:
		lines := append(o.lines, o.cutter.Add([]byte(crash+"\n"))...)
		o.Exited(fmt.Sprintf("the operator exited (%s): %s", end.state, child.LastWords(lines)), child.Tail(lines), from)
	}
}
