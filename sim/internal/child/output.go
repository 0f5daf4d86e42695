package child

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	maxLineLength = 16 << 10
	// maxUnread bounds the lines that wait for the scheduler. The oldest go.
	maxUnread = 2000
)

// LineCutter cuts what a process prints into lines.
type LineCutter struct{ partial []byte }

// Add returns the lines that data completes.
func (o *LineCutter) Add(data []byte) (lines []string) {
	for part := range bytes.Lines(data) {
		o.partial = append(o.partial, part[:min(len(part), maxLineLength-len(o.partial))]...)
		if part[len(part)-1] == '\n' {
			lines = append(lines, o.flush()...)
		}
	}
	return lines
}

func (o *LineCutter) flush() []string {
	line := strings.TrimRight(string(o.partial), " \t\r\n")
	if o.partial = o.partial[:0]; line == "" {
		return nil
	}
	return []string{line}
}

type lineWriter struct{ process *Process }

func (w lineWriter) Write(data []byte) (int, error) {
	w.process.tell(func(n *News) {
		n.Lines = append(n.Lines, w.process.output.Add(data)...)
		n.Lines = n.Lines[max(0, len(n.Lines)-maxUnread):]
	})
	return len(data), nil
}

var (
	errorLevel = regexp.MustCompile(`Reconciler error|"level": ?"(?i:error)"|\blevel=(?i:error)|(^|[\s\[])ERROR[\s\]:]|^E\d{4} `)
	errorValue = regexp.MustCompile(`\b(?:error|err)"?[:=] ?("(?:[^"\\]|\\.)*")`)
	panicValue = regexp.MustCompile(`\bpanic"?[:=] ?("(?:[^"\\]|\\.)*")`)
	stackValue = regexp.MustCompile(`\bstacktrace"?[:=] ?("(?:[^"\\]|\\.)*")`)
)

// stackFrame matches the lines with which a logger follows an error: a function, or an indented place.
var stackFrame = regexp.MustCompile(`^(\s+\S+\.(go|s):\d+.*|[\w./-]+\.[\w.()*\[\]]+)$`)

// IsStackFrame reports whether a line is part of a logged stack.
func IsStackFrame(line string) bool { return stackFrame.MatchString(line) }

// Complaint returns the error that a line of a log reports, if it reports one.
func Complaint(line string) (text string, is bool) {
	if !errorLevel.MatchString(line) {
		return "", false
	}
	return valueIn(line, errorValue, line), true
}

// RecoveredPanic recognises the line with which Kubernetes' libraries log a panic that they survive.
func RecoveredPanic(line string) (value, stack string, is bool) {
	_, after, is := strings.Cut(line, "Observed a panic")
	if !is {
		return "", "", false
	}
	return valueIn(line, panicValue, strings.TrimLeft(after, ": ")), valueIn(line, stackValue, ""), true
}

func valueIn(line string, key *regexp.Regexp, otherwise string) string {
	if m := key.FindStringSubmatch(line); m != nil {
		if text, err := strconv.Unquote(m[1]); err == nil {
			return text
		}
	}
	return otherwise
}

// boilerplate are the keys of a structured log line that tell a reader of one reconcile nothing.
var boilerplate = []string{"level", "ts", "time", "timestamp", "caller", "logger", "controller", "controllerGroup", "controllerKind", "reconcileID", "stacktrace"}

// Gist turns a line of JSON into its message and its values. Any other line stays as it is.
func Gist(line string) string {
	var fields map[string]json.RawMessage
	if !strings.HasPrefix(line, "{") || json.Unmarshal([]byte(line), &fields) != nil {
		return line
	}
	var message string
	var values []string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		switch pair := key + "=" + string(fields[key]); {
		case (key == "msg" || key == "message") && json.Unmarshal(fields[key], &message) == nil, slices.Contains(boilerplate, key):
		case key == "error":
			values = slices.Insert(values, 0, pair)
		default:
			values = append(values, pair)
		}
	}
	return strings.TrimSpace(message + " " + strings.Join(values, " "))
}

// LastWords picks from the end of a process's output the line that best says why it ended.
func LastWords(lines []string) string {
	for _, line := range lines {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			return line
		}
	}
	lines = slices.DeleteFunc(slices.Clone(lines), IsStackFrame)
	// A shutdown may follow an error with a few remarks.
	const reach = 12
	for i := len(lines) - 1; i >= max(0, len(lines)-reach); i-- {
		if text, is := Complaint(lines[i]); is {
			return text
		}
	}
	if len(lines) == 0 {
		return "it printed nothing"
	}
	return Gist(lines[len(lines)-1])
}

// Tail returns the end of a process's output, or the start of a crash's dump.
func Tail(output []string) string {
	const shown = 30
	from := slices.IndexFunc(output, func(line string) bool { return strings.HasPrefix(line, "panic: ") })
	if from < 0 {
		output = slices.DeleteFunc(slices.Clone(output), IsStackFrame)
		from = max(0, len(output)-shown)
	}
	var lines []string
	for _, line := range output[from:min(from+shown, len(output))] {
		lines = append(lines, Gist(line))
	}
	return strings.Join(lines, "\n")
}
