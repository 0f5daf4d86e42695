package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrlenvtest "sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/settle/settle/internal/base/sandbox"
	"github.com/settle/settle/internal/command/campaign"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/server"
)

const (
	defaultCases = 100
	knownUsage   = "`file` with the IDs of findings that do not fail the run, one a line"
)

func (a *app) fuzzCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fuzz [flags]",
		Short: "Search for failures with generated edits, profiles and faults",
		Long: `Fuzz runs a campaign in worker processes. It goes on after a finding, and keeps the smallest case of each cause.
The folder --out gets the findings, a corpus, and reports as HTML, Markdown, JUnit XML and JSON.
The same command with the same --out resumes.

Exit status: 0 all held, 1 a property failed, 2 bad input or usage, 3 most cases were inconclusive or it was stopped early.`,
		Example: `  # A reference operator with the bugs of its reported release
  settle fuzz --operator jenkins --defect upstream --duration 10m --out out/jenkins

  # Your own operator
  settle fuzz --exec ./bin/manager --crd config/crd/bases --sample config/samples --cases 50

  # Search around a bug report
  settle fuzz --sample report.txt --defect upstream

  # The first of four machines, starting from last night's corpus
  settle fuzz --operator rbg --duration 1h --seed 20 --shard 0/4 --corpus last/corpus --out shard-0`,
		Args: cobra.NoArgs,
	}
	t, f := a.runFlags(cmd), cmd.Flags()
	var config campaign.Config
	cover := coverFlag(cmd)
	f.IntVar(&config.Cases, "cases", defaultCases, "the `number` of cases, of all shards together")
	f.DurationVar(&config.Duration, "duration", 0, "search for this `time`, such as 10m, in place of a number of cases")
	f.IntVar(&config.Workers, "workers", 0, "the `number` of worker processes (default: one for each core)")
	f.Var(&config.Shard, "shard", "run the Ith of N equal parts, with I from 0")
	f.StringVar(&config.Out, "out", "", "the campaign's `folder` (default: a new one in your cache folder)")
	f.StringVar(&config.Corpus, "corpus", "", "the corpus `folder` of an earlier campaign, to start from")
	f.StringVar(&config.Known, "known", "", knownUsage)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if f.Changed("duration") && f.Changed("cases") {
			return errors.New("give --cases or --duration, not both")
		} else if f.Changed("duration") {
			config.Cases = 0
		}
		if f.Changed("workers") && config.Workers < 1 {
			return errors.New("--workers must be at least 1")
		}
		if err := cover.check(); err != nil {
			return err
		}
		t.binary.Cover = cover.name != ""
		return t.fuzz(cmd.Context(), config, cover)
	}
	return cmd
}

func (t *target) fuzz(ctx context.Context, config campaign.Config, cover *coverFile) error {
	r, s, err := t.openOne(ctx)
	if err != nil {
		return err
	}
	if campaign.WorksFor() != "" {
		r.serve(s)
	}
	if len(s.Starts) == 0 {
		return errors.New("there is no sample to start from: name a custom resource with --sample")
	}
	if i := slices.IndexFunc(t.samples, func(path string) bool { return !isLasting(path) && !isFolder(path) }); i >= 0 {
		return errors.New(t.samples[i] + " can be read only once, and each worker needs it: save it as a file")
	}
	config.Name, config.Subject, config.Replay = s.Name, s, safeWords(t.replayWords(s.Name))
	config.Seed, config.Profiles, config.Given, config.Samples = t.seed, t.profiles, r.reported, repeat("--sample", t.samples...)
	config.Worker = campaign.Command{Role: "fuzz", Args: slices.Concat([]string{"fuzz"}, t.replayWords(s.Name)[2:], config.Samples, repeat("--profile", t.profiles...))}
	if t.each {
		config.Worker.Args = append(config.Worker.Args, "--profile", eachProfile)
	}
	config.Log, config.Live = t.stderr, isTerminal(os.Stderr)
	for _, n := range r.notes {
		config.Notes = append(config.Notes, n.Summary)
	}
	if t.binary.Active() {
		t.describeBinary(s, &config)
	}
	outcome, err := campaign.Run(ctx, config)
	return t.present(outcome, t.json, cover.writeOf(outcome, err))
}

// serve makes this process a worker of the campaign that started it.
func (r *reader) serve(s *subject.Subject) {
	if r.each {
		s.Profiles = cluster.Profiles()
	} else if len(r.profiles) > 0 {
		s.Profiles = []cluster.Profile{} // the named ones are in every case, and no other
	}
	campaign.Serve(s, func() (*subject.Subject, error) {
		return r.load(s.Name, func(env *ctrlenvtest.Environment) server.Server { return r.servers.Add(servers["envtest"](env)) })
	}, &r.servers, r.reported...)
}

// describeBinary names the campaign after the operator's kind, and ties it to the settings file.
func (t *target) describeBinary(s *subject.Subject, config *campaign.Config) {
	config.Name = strings.ToLower(s.CRDs[0].Spec.Names.Kind)
	if t.binary.Settings != "" {
		config.Programs = append(config.Programs, t.binary.Settings)
	}
	command := s.Operator.Command
	hasWebhooks := slices.ContainsFunc(s.Installed, func(o *unstructured.Unstructured) bool { return strings.HasSuffix(o.GetKind(), "WebhookConfiguration") })
	if config.Workers == 0 && command != nil && command.WebhookPort != 0 && hasWebhooks && (command.HostNetwork || !sandbox.Isolates()) {
		config.Workers = 1
		config.Notes = append(config.Notes, "one worker ran, since the operator's webhook port is fixed: pass it $SETTLE_WEBHOOK_PORT to use every core")
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// present prints an outcome. Findings count for more than an error that came after them.
func (a *app) present(outcome *report.Outcome, asJSON bool, err error) error {
	if err != nil && (outcome == nil || outcome.Verdict != result.Fail) {
		return err
	} else if err != nil {
		a.warn("%v", err)
	}
	return a.conclude(outcome.Verdict, asJSON, outcome, outcome.Text())
}

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [flags] DIR...",
		Short: "Merge the folders of campaigns into one report",
		Long: `Report reads the campaigns in and below each folder, of any shards and operators, and prints one report.
With --out it also writes it as HTML, Markdown, JUnit XML and JSON, with the findings and the joint corpus.

The exit status is as for fuzz.`,
		Example: `  settle report shard-0 shard-1 --out merged
  settle report out --known known-findings.txt --json`,
		Args: needs("one or more folders", -1),
	}
	f := cmd.Flags()
	out, known, asJSON := f.String("out", "", "the `folder` to write to"), f.String("known", "", knownUsage), f.Bool("json", false, jsonUsage)
	cover := coverFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, dirs []string) error {
		if err := cover.check(); err != nil {
			return err
		}
		outcome, err := campaign.Merge(dirs, *out, *known)
		return a.present(outcome, *asJSON, cover.writeOf(outcome, err))
	}
	return cmd
}
