package campaign

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/settle/settle/internal/base/secrets"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
)

// death is the end of a worker in the middle of a task.
type death struct {
	how    string
	silent bool
	output []string
}

var (
	// crash is how Go's runtime begins its last words.
	crash   = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)
	varying = regexp.MustCompile(`"[^"]*"|0x[[:xdigit:]]+|\d+`)
)

func (d *death) summary() string {
	if d.silent {
		return "the process stopped working: " + d.how
	}
	return strings.TrimSuffix(fmt.Sprintf("the process ended (%s): %s", d.how, crash.FindString(strings.Join(d.output, "\n"))), ": ")
}

func (d *death) Error() string { return strings.Join(append([]string{d.summary()}, d.output...), "\n") }

func (d *death) finding(c scenarios.Scenario) *result.Finding {
	f := &result.Finding{
		Property: suite.NoPanic, Summary: d.summary(), Fields: []string{}, Profiles: append([]string{}, c.Profiles...), Detail: d.output, Scenario: c, Fatal: true,
		Remedy: "Look for os.Exit, log.Fatal, a panic in a goroutine of the operator's own, or a lack of memory.",
	}
	if d.silent {
		f.Property, f.Remedy = suite.Converges, "Look for a loop or a wait in code that runs outside a reconcile, such as a predicate of the suite's."
	}
	f.Cause = string(f.Property) + "; " + varying.ReplaceAllString(secrets.Erase(f.Summary), "N")
	return f
}

// insist runs a case, and again in a new process if it costs the worker. That is
// a finding only the second time: the machine, or an earlier case, may be to blame.
func (w *worker) insist(ctx context.Context, t task) (reply, error) {
	r, err := w.ask(ctx, t)
	var d *death
	first := ""
	switch {
	case errors.As(err, &d):
		first = d.summary()
	case r.Fatal && r.Finding != nil:
		first = r.Finding.Finding.Summary
	default:
		return r, err
	}
	if ctx.Err() != nil {
		return r, ctx.Err()
	}
	r, err = w.ask(ctx, t)
	switch {
	case errors.As(err, &d) && r.began != nil:
		r.Finding = newFinding(d.finding(*r.began), t.Case.Number)
		r.Record = record{Verdict: result.Fail, Cause: r.Finding.Finding.Cause, Counts: result.Counts{Judged: 1}}
		return r, nil
	case !r.Fatal:
		r.Record.Notes = append(r.Record.Notes, result.Note{Summary: "a worker was replaced, and its case ran again without that: " + first})
	}
	return r, err
}

// lastWords keeps the end of a process's output, or else the start of a crash.
type lastWords struct {
	mu   sync.Mutex
	text []byte
}

func (l *lastWords) Write(p []byte) (int, error) {
	const kept = 32 << 10
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text = append(l.text, p...); len(l.text) > 2*kept {
		from := len(l.text) - kept
		if at := crash.FindIndex(l.text); at != nil {
			from = min(from, at[0])
		}
		l.text = slices.Clone(l.text[from : from+kept])
	}
	return len(p), nil
}

func (l *lastWords) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = nil
}

func (l *lastWords) lines() []string {
	const shown = 20
	l.mu.Lock()
	defer l.mu.Unlock()
	split := func(text []byte) []string {
		return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	}
	if at := crash.FindIndex(l.text); at != nil {
		lines := split(l.text[at[0]:])
		return lines[:min(len(lines), shown)]
	}
	lines := split(l.text)
	return lines[max(len(lines)-shown, 0):]
}
