// Package cli is the settle command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/settle/settle/internal/base/sandbox"
	"github.com/settle/settle/internal/base/scratch"
	"github.com/settle/settle/internal/command/campaign"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
)

// The exit statuses.
const (
	exitHeld         = 0
	exitFailed       = 1
	exitBadInput     = 2
	exitInconclusive = 3
	exitInterrupted  = 130
)

var errInterrupted = errors.New("interrupted")

// app is one invocation.
type app struct {
	// program is how the user called it, for the lines that they will paste.
	program string
	stdin   io.Reader
	// stdout and stderr hide secrets. What has been made safe already goes to os.Stdout, so that its commands stay whole.
	stdout, stderr io.Writer
	servers        campaign.Servers
	status         int
}

// Main runs the command line of this process and returns its exit status.
func Main() int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	// cobra adopts the global flags, among which Kubernetes' packages put a --version of their own.
	pflag.CommandLine = pflag.NewFlagSet("settle", pflag.ContinueOnError)
	a := &app{program: os.Args[0], stdin: os.Stdin, stdout: output.Writer(os.Stdout), stderr: output.Writer(os.Stderr)}
	err := a.root().ExecuteContext(ctx)
	sandbox.Shutdown()
	a.stopServers()
	scratch.Clear()
	if err == nil {
		return a.status
	}
	a.warn("%v", err)
	if errors.Is(err, errInterrupted) {
		return exitInterrupted
	}
	return exitBadInput
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "settle",
		Short: "Test Kubernetes operators by simulation",
		Long: `settle runs an operator against a real API server under a virtual clock, and reports the smallest case in
which it fails to converge, rolls Pods without cause, or fails to roll them.

Exit status: 0 all held, 1 a property failed, 2 bad input or usage, 3 inconclusive.`,
		Example: `  # Does this bug report reproduce?
  settle replay --defect upstream report.txt

  # Search for ten minutes on every core
  settle fuzz --operator rbg --duration 10m --out out/rbg`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	root.SetOut(os.Stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(a.replayCommand(), a.debugCommand(), a.importCommand(), a.fuzzCommand(), a.reportCommand(), a.doctorCommand(), a.listCommand())
	return root
}

func (a *app) stopServers() {
	if err := a.servers.Stop(); err != nil {
		a.warn("stopping the server: %v", err)
	}
}

func version() string {
	own, kubernetes := "(devel)", "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		if info.Main.Version != "" {
			own = info.Main.Version
		}
		for _, module := range info.Deps {
			if module.Path == "k8s.io/kubernetes" {
				kubernetes = module.Version
			}
		}
	}
	return fmt.Sprintf("%s, Kubernetes %s", own, kubernetes)
}

func (a *app) warn(format string, args ...any) {
	lines := strings.Split(strings.TrimSpace(output.Safe(nil, fmt.Sprintf(format, args...))), "\n")
	for i, line := range lines {
		lines[i] = report.Plain(line)
	}
	_, _ = fmt.Fprintln(a.stderr, "settle:", strings.Join(lines, "\n"))
}

// interruptible runs work, but returns at a signal without waiting for it.
func interruptible[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, errInterrupted
	}
}

// needs checks the number of arguments. most is negative for no limit.
func needs(what string, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || most >= 0 && len(args) > most {
			return fmt.Errorf("%s takes %s: see %q", cmd.Name(), what, cmd.CommandPath()+" --help")
		}
		return nil
	}
}
