package external

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/result"
)

// shownOutput is how many lines of the operator's output go with an obstacle.
const shownOutput = 8

// trialEdits is a variable so that a test can be brief.
var trialEdits = 20

type doctor struct {
	*subject.Subject
	out io.Writer
	// settings are those to write. They are nil for a reference operator, and if there is a file already.
	settings *settings
	// obstacles wait until it is known whether they stop the operator from being tested.
	obstacles []obstacle
	// told holds the advice given so far.
	told map[string]bool
	idle *judge.Outcome
}

type obstacle struct {
	where, text string
	// suspect is true if it may be a bug of the operator's.
	suspect bool
}

// Doctor prints what stands in the way of testing s, with the lines that mend
// it. For an operator of the user's that has no settings file, it writes one.
func Doctor(ctx context.Context, s *subject.Subject, f *Flags, crds, installs, samples []string, out io.Writer) (healthy bool, err error) {
	if len(s.Starts) == 0 {
		return false, errors.New(strings.Join(append([]string{"there is no sample to start from: name a custom resource with --sample"}, s.Skipped...), "\n  "))
	}
	usable := *s
	usable.Starts = nil
	d := &doctor{Subject: &usable, out: out, told: map[string]bool{}}
	if f != nil && f.Active() && f.Settings == "" {
		if d.settings, err = f.settings(crds, installs, samples); err != nil {
			return false, err
		}
	}
	for _, skipped := range s.Skipped {
		// A folder that nobody named holds many other things.
		if d.settings == nil || !d.settings.foundSamples || !strings.HasPrefix(skipped, d.settings.Samples[0]) {
			d.line("note", skipped)
		}
	}
	if err := d.examineAll(ctx, s.Starts); err != nil {
		return false, err
	}
	if len(usable.Starts) > 0 {
		if healthy, err = d.edit(ctx); err != nil {
			return false, err
		}
	}
	for _, o := range d.obstacles {
		d.explain(o, healthy)
	}
	if !d.Traits().Repeatable {
		d.line("note", notRepeatable)
	}
	if !healthy {
		d.print("\nThe operator cannot be tested yet.")
		return false, d.startSettings(f)
	}
	d.print("\nThe operator can be tested.")
	return true, d.saveSettings(f, installs)
}

// mend follows the advice for an obstacle, if that needs no decision and a settings file is to be written.
func (d *doctor) mend(text string) (mended bool) {
	summary, _, _ := strings.Cut(text, "\n")
	switch {
	case d.settings == nil:
		return false
	case denial.MatchString(text) && !d.settings.Admin:
		d.settings.Admin, d.Operator.ServiceAccount = true, client.ObjectKey{}
		d.line("note", "its role lacks a permission, so the settings say admin: true, and permitted is not checked until you take that out: "+denial.FindString(text))
	case quietPeriod.MatchString(summary) && d.settings.Wait.Quiet.Duration == 0:
		command := *d.Operator.Command
		command.Quiet, _ = time.ParseDuration(quietPeriod.FindStringSubmatch(summary)[1]) // checkTimers printed it
		d.settings.Wait.Quiet.Duration, d.Operator.Command = command.Quiet, &command
		d.line("note", summary+", which the settings now give")
	default:
		return false
	}
	return true
}

// edit runs generated cases, to meet the obstacles that only an edit brings.
func (d *doctor) edit(ctx context.Context) (healthy bool, _ error) {
	d.NoFaults = true
	s, err := search.New(d.Subject)
	if errors.Is(err, search.ErrUnhealthy) || errors.Is(err, search.ErrLeak) {
		d.record(obstacle{where: "samples", text: err.Error()})
		return false, nil
	} else if err != nil {
		return false, err
	}
	summary := result.NewSummary()
	edits, suspects := 0, 0
	for n := 0; (edits < trialEdits || summary.Verdict == result.Inconclusive) && n < 2*trialEdits; n++ {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		c := s.Case(0, n)
		r, err := s.Run(c)
		if err != nil {
			return false, err
		}
		edits += len(c.Edits)
		summary.Add(r)
		if r.Finding != nil {
			suspects++
		} else if strings.HasPrefix(r.Reason, unanswered) {
			d.record(obstacle{where: "after an edit", text: r.Reason})
		} else if r.Reason != "" {
			d.line("note", "a case was inconclusive: "+r.Reason)
		}
	}
	counts := summary.Counts
	healthy = summary.Verdict != result.Inconclusive
	d.line(map[bool]string{true: "ok", false: "STOP"}[healthy], fmt.Sprintf("%d edits in %d cases: %d judged, %d refused, %d inconclusive",
		edits, counts.Cases(), counts.Judged, counts.Refused, counts.Inconclusive))
	if !healthy {
		d.line("", summary.Shortfall)
	}
	if suspects > 0 {
		d.line("note", fmt.Sprintf("%d of them may have broken a property: settle fuzz confirms and shrinks such cases", suspects))
	}
	return healthy, nil
}

// print ignores errors: the verdict does not depend on a reader.
func (d *doctor) print(text string) { _, _ = fmt.Fprintln(d.out, text) }

func (d *doctor) line(mark, text string) { d.print(fmt.Sprintf("%-5s %s", mark, report.Plain(text))) }

func (d *doctor) record(o obstacle) {
	if !slices.Contains(d.obstacles, o) {
		d.obstacles = append(d.obstacles, o)
	}
}

// explain prints an obstacle's summary, the output that follows it, and advice that has not been given yet.
func (d *doctor) explain(o obstacle, healthy bool) {
	lines := strings.Split(strings.TrimSpace(o.text), "\n")
	switch summary := o.where + ": " + lines[0]; {
	case !healthy:
		d.line("STOP", summary)
	case o.suspect:
		d.line("note", summary)
		d.line("", "That may be a bug, so it stays among the samples for settle fuzz to judge.")
	default:
		d.line("skip", summary)
	}
	for i := max(1, len(lines)-shownOutput); i < len(lines) && !healthy; i++ {
		if !slices.Contains(lines[i+1:], lines[i]) {
			d.line("", fmt.Sprintf("| %.400s", lines[i]))
		}
	}
	if remedy := advice(o.text); len(remedy) > 0 && !d.told[fmt.Sprint(remedy)] {
		d.told[fmt.Sprint(remedy)] = true
		d.line("", remedy[0])
		for _, line := range remedy[1:] {
			d.line("", "  "+line)
		}
	}
}
