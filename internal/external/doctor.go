package external

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/report"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/search"
	"github.com/settle/settle/internal/subject"
)

const (
	defaultFile = "settle.yaml"
	// shownOutput is how many lines of the operator's output go with an obstacle.
	shownOutput = 8
)

// trialEdits is a variable so that a test can be brief.
var trialEdits = 20

type doctor struct {
	*subject.Subject
	out io.Writer
	// told holds the advice given so far.
	told map[string]bool
}

// Doctor prints what stands in the way of testing s, with the lines that mend
// it. If nothing does and s is a binary, it writes the settings file.
func Doctor(ctx context.Context, s *subject.Subject, f *Flags, crds, installs, samples []string, out io.Writer) (healthy bool, err error) {
	if len(s.Starts) == 0 {
		return false, errors.New(strings.Join(append([]string{"there is no sample to start from: name a custom resource with --sample"}, s.Skipped...), "\n  "))
	}
	usable := *s
	usable.Starts = nil
	d := &doctor{Subject: &usable, out: out, told: map[string]bool{}}
	for _, skipped := range s.Skipped {
		d.line("note", skipped)
	}
	for _, sample := range s.Starts {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		obstacles, starts := d.examine(ctx, sample)
		for _, obstacle := range obstacles {
			d.obstacle(sample.File, obstacle)
		}
		if !starts {
			break
		}
		if len(obstacles) == 0 {
			d.line("ok", sample.File+": created, restarted and deleted twice")
			usable.Starts = append(usable.Starts, sample)
		}
	}
	if len(usable.Starts) > 0 {
		if healthy, err = d.edit(ctx); err != nil {
			return false, err
		}
	}
	if !healthy {
		d.print("\nThe operator cannot be tested yet.")
		return false, d.startSettings(f, crds, installs, samples)
	}
	d.print("\nThe operator can be tested.")
	if f == nil || !f.Active() {
		return true, nil
	}
	return true, d.saveSettings(f, crds, installs, samples)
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
	var counts result.Counts
	edits, suspects := 0, 0
	for n := 0; edits < trialEdits && n < 2*trialEdits; n++ {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		c := s.Case(0, n)
		r, err := s.Run(c)
		if err != nil {
			return false, err
		}
		edits += len(c.Edits)
		counts.Add(r.Counts)
		if r.Finding != nil {
			suspects++
		} else if strings.HasPrefix(r.Reason, unanswered) {
			d.obstacle("after an edit", r.Reason)
		} else if r.Reason != "" {
			d.line("note", "a case was inconclusive: "+r.Reason)
		}
	}
	healthy = 2*counts.Inconclusive <= counts.Cases()
	d.line(map[bool]string{true: "ok", false: "STOP"}[healthy], fmt.Sprintf("%d edits in %d cases: %d judged, %d refused, %d inconclusive",
		edits, counts.Cases(), counts.Judged, counts.Refused, counts.Inconclusive))
	if suspects > 0 {
		d.line("note", fmt.Sprintf("%d of them may have broken a property: settle fuzz confirms and shrinks such cases", suspects))
	}
	return healthy, nil
}

// print ignores errors: the verdict does not depend on a reader.
func (d *doctor) print(text string) { _, _ = fmt.Fprintln(d.out, text) }

func (d *doctor) line(mark, text string) { d.print(fmt.Sprintf("%-5s %s", mark, report.Plain(text))) }

// obstacle prints its summary, the output that follows it, and advice that has not been given yet.
func (d *doctor) obstacle(where, text string) {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	d.line("STOP", where+": "+lines[0])
	for _, line := range lines[max(1, len(lines)-shownOutput):] {
		d.line("", fmt.Sprintf("| %.200s", line))
	}
	if remedy := advice(text); len(remedy) > 0 && !d.told[fmt.Sprint(remedy)] {
		d.told[fmt.Sprint(remedy)] = true
		d.line("", remedy[0])
		for _, line := range remedy[1:] {
			d.line("", "  "+line)
		}
	}
}

func render(f *Flags, crds, installs, samples []string) ([]byte, error) {
	s, err := f.settings(crds, installs, samples)
	if err != nil {
		return nil, err
	}
	data, err := yaml.Marshal(s)
	// Keys come sorted, and the version belongs at the top.
	version := fmt.Sprintf("version: %d\n", settingsVersion)
	return []byte(version + strings.Replace(string(data), "\n"+version, "\n", 1)), err
}

// startSettings shows the file to paste advice into, to whoever has none.
func (d *doctor) startSettings(f *Flags, crds, installs, samples []string) error {
	if f == nil || !f.Active() || f.Settings != "" {
		return nil
	}
	data, err := render(f, crds, installs, samples)
	if err == nil {
		d.print("To start a settings file, save this as " + defaultFile + ", and run settle doctor --settings " + defaultFile + ":\n\n" + string(data))
	}
	return err
}

// saveSettings never replaces a file: it may hold a person's work.
func (d *doctor) saveSettings(f *Flags, crds, installs, samples []string) error {
	if f.Settings != "" {
		d.print("Next: " + report.Command(slices.Concat([]string{"settle", "fuzz"}, f.Args())...))
		return nil
	}
	data, err := render(f, crds, installs, samples)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(defaultFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		d.print(defaultFile + " exists and is left as it is. The settings of this run are:\n\n" + string(data))
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	d.print("Wrote " + defaultFile + ". Next: settle fuzz --settings " + defaultFile)
	if slices.Contains(installs, "-") {
		d.print("Save the manifests from standard input, and name their file under install.")
	}
	return nil
}
