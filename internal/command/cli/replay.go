package cli

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle/settle/internal/base/coverage"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/inspect"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/replay"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

func (a *app) replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [flags] FILE...",
		Short: "Run scenarios, manifests or the text of a bug report",
		Long: `Replay runs each file and judges every property. FILE may be a folder, or - for standard input.
Manifests are applied in order, settling after each custom resource; the same name again is an edit.

Exit status: 0 all held, 1 a property failed, 2 bad input or usage, 3 a case was inconclusive and none failed.`,
		Example: `  # Does the report reproduce on the release that it is about, and is it fixed?
  settle replay --defect upstream report.txt
  settle replay report.txt

  # The report has no manifest: start from the samples, and find the kind of cluster that matters
  settle replay --operator jenkins --defect upstream --profile each report.txt

  # Confirm on the stock kube-apiserver
  cat before.yaml after.yaml | settle replay --server envtest --json -`,
		Args: needs("one or more files, or - for standard input", -1),
	}
	t := a.runFlags(cmd)
	page := cmd.Flags().String("html", "", "also write the report, with timelines, as a page in this `file`")
	dump := cmd.Flags().String("dump", "", "also write the operator's whole log, and all objects after each step, to this `folder`")
	cover := coverFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if err := cover.check(); err != nil {
			return err
		}
		t.binary.Cover = cover.name != ""
		if err := output.CheckReplaceable(*page, report.IsReport); err != nil {
			return fmt.Errorf("--html: %w", err)
		}
		summary, err := interruptible(cmd.Context(), func() (*result.Summary, error) { return t.replay(files, *dump) })
		if err != nil {
			return err
		}
		if err := cover.write(coverage.Gathered()); err != nil && summary.Verdict != result.Fail {
			return err
		} else if err != nil {
			a.warn("%v", err)
		}
		if *page != "" {
			if err := writePage(*page, files, summary); err != nil && summary.Verdict != result.Fail {
				return fmt.Errorf("writing %s: %w", *page, err)
			} else if err != nil {
				a.warn("writing %s: %v", *page, err)
			}
		}
		return a.conclude(summary.Verdict, t.json, summary, report.Text(summary))
	}
	return cmd
}

func writePage(page string, files []string, summary *result.Summary) error {
	outcome := report.NewOutcome(summary)
	outcome.Title = "Replay of " + displayName(filepath.Base(files[0]))
	if len(files) > 1 {
		outcome.Title += fmt.Sprintf(" and %d more", len(files)-1)
	}
	for i, f := range summary.Findings {
		scenario, err := f.Scenario.Marshal()
		if err != nil {
			return err
		}
		outcome.Findings = append(outcome.Findings, &report.Entry{Finding: f, ID: fmt.Sprint("finding-", i+1), YAML: string(scenario), Timeline: explain.Timeline(f.Trace, f.CycleStart)})
	}
	data, err := output.Safe(nil, outcome).HTML()
	if err != nil {
		return err
	}
	return output.WriteFile(page, data)
}

// dumpCases gives each of several cases a folder of its own below dir, which may be empty for no dump.
func dumpCases(inputs []input, dir string) error {
	for i, in := range inputs {
		own := dir
		if len(inputs) > 1 {
			own = filepath.Join(dir, fmt.Sprint("case-", i+1))
		}
		if dir != "" && !in.cannotRun {
			if err := inspect.Dump(in.subject, in.Scenario, own); err != nil {
				return err
			}
		}
	}
	return nil
}

// replayer replays the cases of one command.
type replayer struct {
	*reader
	summary *result.Summary
	judges  map[*subject.Subject]*judge.Judge
	// found holds the findings by case and cause. A report's stand-ins count as one case.
	found map[[2]string]*result.Finding
	// tainted is true once a run has left goroutines that would disturb the next.
	tainted bool
}

func (t *target) replay(files []string, dump string) (*result.Summary, error) {
	r, err := t.open()
	if err != nil {
		return nil, err
	}
	inputs, err := r.inputs(files)
	if err != nil {
		return nil, err
	}
	own := r.restoreSecrets(inputs)
	if err := dumpCases(inputs, dump); err != nil {
		return nil, fmt.Errorf("--dump: %w", err)
	}
	p := &replayer{reader: r, summary: result.NewSummary(), judges: map[*subject.Subject]*judge.Judge{}, found: map[[2]string]*result.Finding{}}
	for _, in := range inputs {
		if p.tainted {
			p.note("%s was not run, because the operator hung in an earlier case", in.label)
		} else if err := p.replayCase(in); err != nil {
			return nil, fmt.Errorf("%s: %w", in.label, err)
		}
	}
	if p.summary.Verdict == result.Pass && p.summary.Counts.Inconclusive > 0 {
		p.summary.Verdict = result.Inconclusive
	}
	p.summary.Notes = append(append([]result.Note{}, r.notes...), p.summary.Notes...)
	return output.Safe(own, p.summary), nil
}

// replayCase runs a case as it stands and, with --profile each, under every further profile.
func (p *replayer) replayCase(in input) error {
	if in.cannotRun {
		p.summary.Add(inconclusive(in.label+": "+in.gap, nil))
		return nil
	}
	if p.judges[in.subject] == nil {
		p.judges[in.subject] = judge.New(in.subject)
	}
	extras := []string{""}
	if p.each {
		extras = append(extras, slices.DeleteFunc(profileNames(), func(name string) bool { return slices.Contains(in.Profiles, name) })...)
	}
	for _, extra := range extras {
		c := in.Scenario
		if extra != "" {
			c.Profiles, c.Fails = union(c.Profiles, extra), nil
		}
		r, departure, err := p.judge(in, c)
		switch {
		case err != nil && extra != "":
			p.note("%s could not run under %s: %v", in.label, extra, err)
			continue
		case err != nil && in.subject.Name != "" && apierrors.IsInvalid(err):
			return fmt.Errorf("%w\nIf the real operator's CRD accepts this: %s", err, tryMain)
		case err != nil:
			return err
		case r.Verdict == result.Inconclusive && extra != "":
			// A profile that nobody asked for by name does not spoil the verdict.
			p.note("%s could not be judged under %s: %s", in.label, extra, r.Reason)
			continue
		case r.Verdict == result.Inconclusive:
			r.Reason = in.label + ": " + r.Reason
		case c.Fails != nil && departure == "":
			p.note("%s: this is the failure that the scenario states", in.label)
		case c.Fails != nil:
			p.note("%s: %s", in.label, departure)
		}
		if r.Finding != nil && !r.Finding.Fatal && replay.IsOld(p.judges[in.subject], r.Finding) {
			r.Finding.Profiles, r.Finding.Reproduce = append([]string{}, c.Profiles...), p.reproduce(in, c, extra)
			p.summary.Known, r.Finding, r.Verdict = append(p.summary.Known, r.Finding), nil, result.Pass
		}
		if r.Finding != nil {
			p.keep(in, c, extra, r.Finding)
			p.tainted, r.Finding = r.Finding.Fatal, nil
		}
		if p.summary.Add(r); p.tainted {
			break
		}
	}
	return nil
}

// judge judges c, which is the case of in under some profiles, and withholds a verdict that would mislead.
func (p *replayer) judge(in input, c scenarios.Scenario) (r result.Result, departure string, err error) {
	r, departure, err = replay.WithStandIns(p.judges[in.subject], c)
	gap := in.gap
	if gap != "" && in.subject.Name != "" && apierrors.IsInvalid(err) {
		// The reference operator's CRD leaves out what the operator lacks.
		return inconclusive(gap, []result.Note{{Summary: err.Error()}}), "", nil
	}
	if err == nil && r.Finding != nil {
		if gap = ""; !r.Finding.Fatal {
			gap, err = p.misfit(in.subject, c)
		}
	}
	if err == nil && gap != "" {
		r = inconclusive(gap, r.Notes)
	}
	return r, departure, err
}

// keep records a finding, or adds extra to the profiles under which it is known.
func (p *replayer) keep(in input, c scenarios.Scenario, extra string, f *result.Finding) {
	key := [2]string{in.label, f.Cause}
	if in.standIn {
		key[0] = ""
	}
	f.Profiles = append([]string{}, c.Profiles...)
	known := p.found[key]
	switch {
	case known == nil:
		f.Reproduce = p.reproduce(in, c, extra)
		p.found[key], p.summary.Findings = f, append(p.summary.Findings, f)
	case len(known.Profiles) == len(in.Profiles):
		// It needs no further profile.
	case extra == "":
		f.Reproduce = p.reproduce(in, c, extra)
		*known = *f
	default:
		known.Profiles = union(known.Profiles, extra)
	}
}
