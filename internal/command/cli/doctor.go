package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/settle/settle/internal/input/external"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/result"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [flags]",
		Short: "Say whether an operator can be tested, and what is in the way",
		Long: `Doctor creates, restarts, edits and deletes each sample, and prints each obstacle with what mends it.
At the root of a Go operator's module it needs no flag. It writes settle.yaml, which fuzz and replay then use.

Exit status: 0 it can be tested, 2 bad input or usage, 3 something is in the way.`,
		Example: `  settle doctor
  settle doctor --main './cmd/operator --leader-elect=false' --install deploy --sample examples
  helm template chart | settle doctor --exec 'python3 operator.py' --install - --sample examples`,
		Args: cobra.NoArgs,
	}
	t := a.runFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		r, s, err := t.openOne(ctx)
		if err != nil {
			return err
		}
		var text strings.Builder
		out := a.stdout
		if t.json {
			out = &text
		}
		if len(t.profiles) > 0 || t.each || t.flags.Changed("seed") {
			r.note("doctor uses neither --profile nor --seed")
		}
		for _, n := range r.notes {
			_, _ = out.Write([]byte("note  " + report.Plain(n.Summary) + "\n"))
		}
		healthy, err := interruptible(ctx, func() (bool, error) { return external.Doctor(ctx, s, &t.binary, t.crds, t.installs, t.samples, out) })
		if err != nil {
			return err
		}
		verdict := result.Inconclusive
		if healthy {
			verdict = result.Pass
		}
		return a.conclude(verdict, t.json, map[string]any{"verdict": verdict, "lines": strings.Split(strings.TrimSpace(text.String()), "\n")}, "")
	}
	return cmd
}
