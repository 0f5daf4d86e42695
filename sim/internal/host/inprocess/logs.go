package inprocess

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
)

// logSink files the operator's log lines under the reconcile that is running.
type logSink struct{ process func() *process }

func (p *process) logger() logr.Logger {
	return logr.New(logSink{func() *process { return p }})
}

func (logSink) Init(logr.RuntimeInfo)            {}
func (logSink) Enabled(level int) bool           { return level <= 1 }
func (s logSink) WithValues(...any) logr.LogSink { return s }
func (s logSink) WithName(string) logr.LogSink   { return s }

func (s logSink) Error(err error, message string, pairs ...any) {
	s.Info(0, message, append(slices.Clip(pairs), "error", err)...)
}

func (s logSink) Info(_ int, message string, pairs ...any) {
	p := s.process()
	// Recorders log each Event at a moment of their own. The trace has the Event itself.
	if p == nil || p.Context.Err() != nil || message == "Event occurred" || len(pairs) > 1 && pairs[0] == "type" && pairs[len(pairs)-2] == "reason" {
		return
	}
	var line strings.Builder
	line.WriteString(message)
	for i := 0; i+1 < len(pairs); i += 2 {
		fmt.Fprintf(&line, " %v=%v", pairs[i], pairs[i+1])
	}
	p.Print(line.String())
	if current := p.CurrentPass(); current != nil {
		p.Log(current, line.String())
	}
}
