package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/scenarios"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [flags] FILE",
		Short: "Turn the text of a bug report into a scenario",
		Long: `Import prints the scenarios in a bug report or in manifests, with secrets replaced. FILE may be - for standard input.
Each repair and guess gets a note on standard error. Nothing in the text is executed or fetched.`,
		Example: `  # Keep a report as a regression test
  settle import report.txt > testdata/no-rollout.yaml

  # A report about your own operator, straight from GitHub
  gh issue view 42 --json body,comments | settle import --crd config/crd/bases -`,
		Args: needs("one file, or - for standard input", 1),
	}
	t := a.inputFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text, err := interruptible(cmd.Context(), func() ([]byte, error) { return t.importFile(args[0]) })
		if err == nil {
			_, err = os.Stdout.Write(text)
		}
		return err
	}
	return cmd
}

func (t *target) importFile(file string) ([]byte, error) {
	r, err := t.open()
	if err != nil {
		return nil, err
	}
	if t.each {
		return nil, errors.New("a scenario cannot hold --profile each: give it to settle replay")
	}
	data, err := r.content(file)
	if err != nil {
		return nil, err
	}
	imported, err := r.read(file, data)
	if err != nil {
		return nil, r.whatToTry(file, err)
	}
	var documents [][]byte
	// The importer leaves a scenario file as it is written.
	for i, c := range output.Safe(output.SecretsOf(nil, imported.Cases...), imported.Cases) {
		if gap := imported.Incomplete[i]; gap != "" {
			r.note("%s: %s, so a pass of case %d would show nothing about it", displayName(file), gap, i+1)
		}
		// A kind that only --crd knows is of no reference operator.
		if len(operatorsOf(c)) > 0 {
			s, err := r.subjectOf(file, c)
			if err != nil {
				return nil, err
			}
			c.Operator = s.Name
		}
		document, err := r.adjust(c).Marshal()
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	for _, n := range r.notes {
		_, _ = fmt.Fprintln(t.stderr, "note:", report.Plain(n.Summary))
	}
	return bytes.Join(documents, []byte("---\n")), nil
}

// whatToTry adds the next step to the error for a report with no manifest.
func (r *reader) whatToTry(file string, err error) error {
	if _, unserved := errors.AsType[*object.UnservedError](err); unserved || !errors.Is(err, scenarios.ErrNoManifest) {
		return err
	}
	words := []string{r.program, "replay", "--operator", "NAME"}
	if s := r.chosen(); s != nil {
		words = append(r.replayWords(s.Name), repeat("--sample", r.samples...)...)
	} else {
		words = append(words, repeat("--defect", r.defects...)...)
	}
	return fmt.Errorf("%w\nThe cause may be the cluster. To start from a sample (--operator or --sample) under each cluster profile, try:\n  %s",
		err, report.Command(append(words, "--profile", eachProfile, file)...))
}
