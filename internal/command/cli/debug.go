package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/settle/settle/internal/present/inspect"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/sim"
)

func (a *app) debugCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "debug [flags] FILE",
		Short: "Hold a scenario's cluster still, to look at it with kubectl",
		Long: `Debug runs a scenario up to a step, and then serves the cluster, for reading, behind a kubeconfig.
Enter goes on to the next step, and Ctrl-C ends. The operator's log goes to standard error. Nothing is judged.`,
		Example: `  settle debug out/findings/rollout-1a2b3c4d.yaml --step 2`,
		Args:    needs("one file", 1),
	}
	t := a.runFlags(cmd)
	_ = cmd.Flags().MarkHidden("json") // runFlags has just added it
	cmd.Flags().BoolVar(&t.binary.Debug, "delve", false, "build the operator under --main for a debugger, and wait for it however long it stands still")
	step := cmd.Flags().Int("step", 0, "the `number` of the step to stop after, from 1, or 0 to stop before the first (default: the last)")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if files[0] == "-" {
			return errors.New("debug reads keys from standard input: save the case as a file")
		}
		_, err := interruptible(cmd.Context(), func() (struct{}, error) {
			in, err := t.onlyCase(files)
			if err != nil {
				return struct{}{}, err
			}
			if !cmd.Flags().Changed("step") {
				*step = len(in.Steps)
			}
			return struct{}{}, a.debug(in, *step)
		})
		return err
	}
	return cmd
}

func (t *target) onlyCase(files []string) (input, error) {
	r, err := t.open()
	if err != nil {
		return input{}, err
	}
	inputs, err := r.inputs(files)
	if err != nil {
		return input{}, err
	}
	if len(inputs) > 1 {
		return input{}, fmt.Errorf("%s holds %d cases: print them with settle import, and save the one to look at", files[0], len(inputs))
	} else if inputs[0].cannotRun {
		return input{}, fmt.Errorf("%s: %s", inputs[0].label, inputs[0].gap)
	}
	r.restoreSecrets(inputs)
	return inputs[0], nil
}

func (a *app) debug(in input, step int) error {
	if step < 0 || step > len(in.Steps) {
		return fmt.Errorf("--step %d: the steps of %s go from 1 to %d", step, in.label, len(in.Steps))
	}
	server, err := inspect.Listen()
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }() // the command is ending
	d := &debugger{app: a, server: server, from: step, last: len(in.Steps), keys: bufio.NewReader(a.stdin)}
	_, err = play.Play(in.subject, in.Scenario, play.Options{Exact: true, Observer: d})
	return err
}

// debugger stops a run after each step from one on, and after any that fails.
type debugger struct {
	*app
	server     *inspect.Server
	from, last int
	keys       *bufio.Reader
}

func (d *debugger) Log(at time.Duration, line string) {
	_, _ = fmt.Fprintf(d.stderr, "%12v %s\n", at, report.Plain(line))
}

func (d *debugger) Stepped(step int, run *sim.Run, failure error) error {
	if step < d.from && failure == nil {
		return nil
	}
	next := fmt.Sprintf("run step %d of %d", step+1, d.last)
	if failure != nil || step == d.last {
		next = "end"
	}
	return d.server.Hold(run, func() error {
		_, _ = fmt.Fprintf(d.stdout, "%s. To look at the cluster, in another terminal:\n", inspect.Standing(step, failure))
		_, _ = fmt.Fprintf(os.Stdout, "  export KUBECONFIG=%s\nPress Enter to %s.\n", report.Command(d.server.Kubeconfig), next)
		_, err := d.keys.ReadString('\n')
		if errors.Is(err, io.EOF) {
			select {} // with no keyboard, as in the background, only a signal ends the hold
		}
		return err
	})
}
