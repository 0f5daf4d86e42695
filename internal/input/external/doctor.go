package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/base/progress"
	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/result"
)

const (
	// shownOutput is how many lines of the operator's output go with an obstacle.
	shownOutput = 8
	// enoughSamples is how many healthy ones are taken from a folder that nobody named.
	enoughSamples = 6
	// maxTried is how many of those are tried at most, since all may meet the same obstacle.
	maxTried = 3 * enoughSamples
)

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

type obstacle struct{ where, text string }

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

// examineAll keeps the healthy samples.
func (d *doctor) examineAll(ctx context.Context, samples []subject.Sample) error {
	choosing := d.settings != nil && d.settings.foundSamples
	if choosing {
		samples = d.plainestOfEachKindFirst(samples)
	}
	for tried, sample := range samples {
		if err := ctx.Err(); err != nil {
			return err
		}
		if choosing {
			progress.Say(fmt.Sprintf("trying sample %d of %d", tried+1, len(samples)))
		}
		obstacles, starts := d.examine(ctx, sample)
		for len(obstacles) > 0 && d.mend(obstacles[0]) {
			obstacles, starts = d.examine(ctx, sample)
		}
		for _, text := range obstacles {
			d.obstacle(sample.File, text)
		}
		if len(obstacles) == 0 {
			d.line("ok", sample.File+": created, restarted and deleted twice")
			d.Starts = append(d.Starts, sample)
		}
		if !starts || choosing && (len(d.Starts) == enoughSamples || tried+1 == maxTried) {
			break
		}
	}
	if choosing && len(d.Starts) > 0 && len(d.Starts) < len(samples) {
		d.settings.Samples = nil
		for _, sample := range d.Starts {
			for _, file := range append([]string{sample.File}, sample.With...) {
				if !slices.Contains(d.settings.Samples, file) {
					d.settings.Samples = append(d.settings.Samples, file)
				}
			}
		}
	}
	return nil
}

// plainestOfEachKindFirst goes round the kinds, taking the smallest sample that is left of each.
func (d *doctor) plainestOfEachKindFirst(samples []subject.Sample) []subject.Sample {
	samples = slices.SortedStableFunc(slices.Values(samples), func(a, b subject.Sample) int { return cmp.Compare(a.Size(), b.Size()) })
	var rounds [][]subject.Sample
	taken := map[string]int{}
	for _, sample := range samples {
		var kind string
		for _, o := range sample.Objects {
			if d.IsCustom(o) {
				kind = o.GetKind()
			}
		}
		if taken[kind] == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[taken[kind]] = append(rounds[taken[kind]], sample)
		taken[kind]++
	}
	return slices.Concat(rounds...)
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
		d.obstacle("samples", err.Error())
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
			d.obstacle("after an edit", r.Reason)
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

func (d *doctor) obstacle(where, text string) {
	if o := (obstacle{where, text}); !slices.Contains(d.obstacles, o) {
		d.obstacles = append(d.obstacles, o)
	}
}

// explain prints an obstacle's summary, the output that follows it, and advice that has not been given yet.
func (d *doctor) explain(o obstacle, healthy bool) {
	lines := strings.Split(strings.TrimSpace(o.text), "\n")
	d.line(map[bool]string{true: "skip", false: "STOP"}[healthy], o.where+": "+lines[0])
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
