package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/external"
	"github.com/settle/settle/operator/defect"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/server/envtest"
	"github.com/settle/settle/sim/server/fake"
)

const (
	// eachProfile stands for no profile and then every one.
	eachProfile   = "each"
	defaultServer = "embedded"
	jsonUsage     = "print one JSON object and nothing else"
)

var servers = map[string]catalogue.NewServer{defaultServer: embedded.New, "envtest": envtest.New, "fake": fake.New}

// target is the flags that say what to test, and on what.
type target struct {
	*app
	flags                   *pflag.FlagSet
	operator, server        string
	defects, profiles       []string
	crds, installs, samples []string
	binary                  external.Flags
	seed                    uint64
	json                    bool
	// each is true if --profile each was given. check takes it out of profiles.
	each bool
	// findOwn, if set, looks in the working folder for an operator that no flag names.
	findOwn func() error
}

// inputFlags registers the flags that reading a file needs.
func (a *app) inputFlags(cmd *cobra.Command) *target {
	f := cmd.Flags()
	t := &target{app: a, flags: f, server: defaultServer}
	f.SortFlags = false
	f.StringVar(&t.operator, "operator", "", "a reference operator's `name`: "+strings.Join(operatorNames(), ", ")+"; by default inferred from the custom resource's kind")
	f.StringArrayVar(&t.crds, "crd", nil, "`path` of a file or folder of CRDs (repeatable)")
	f.StringArrayVar(&t.samples, "sample", nil, "`path` of a file or folder of custom resources to start from (repeatable)")
	f.StringSliceVar(&t.profiles, "profile", nil, "a cluster profile's `name` (repeatable); \"each\" tries none and then every one")
	f.Uint64Var(&t.seed, "seed", 0, "the `number` that decides every choice")
	complete(cmd, "operator", operatorNames)
	complete(cmd, "profile", func() []string { return append(profileNames(), eachProfile) })
	return t
}

// runFlags registers the flags of a command that runs an operator.
func (a *app) runFlags(cmd *cobra.Command) *target {
	t, f := a.inputFlags(cmd), cmd.Flags()
	f.StringSliceVar(&t.defects, "defect", nil, "`name` of a reference operator's defect to switch on (repeatable); \"upstream\" is all that the reported release had")
	t.binary.Register(f)
	if t.findOwn = t.binary.UseProject; cmd.Name() == "replay" || cmd.Name() == "debug" {
		// Without a settings file, a report may well be about a reference operator.
		t.findOwn = func() error { t.binary.UseDefaultFile(); return nil }
	}
	f.StringArrayVar(&t.installs, "install", nil, "`path` of a file or folder of manifests present in every case, or - for standard input (repeatable)")
	f.StringVar(&t.server, "server", defaultServer, "the API server's `name`: "+strings.Join(serverNames(), ", "))
	f.BoolVar(&t.json, "json", false, jsonUsage)
	complete(cmd, "server", serverNames)
	complete(cmd, "defect", func() []string { return defectNames(t.candidates()...) })
	return t
}

func complete(cmd *cobra.Command, flag string, names func() []string) {
	// It fails only for a flag that is missing or already has a function.
	_ = cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return names(), cobra.ShellCompDirectiveNoFileComp
	})
}

// check refuses names that do not exist, before anything is read or started.
func (t *target) check() error {
	t.restoreCommands()
	if t.findOwn != nil && t.operator == "" && len(t.defects) == 0 {
		if err := t.findOwn(); err != nil {
			return err
		}
	}
	if t.binary.Active() && (t.operator != "" || len(t.defects) > 0) {
		return errors.New("--operator and --defect are for the reference operators, and do not go with --exec, --main, --settings or the flags that need those")
	}
	if t.operator != "" {
		if err := checkName("operator", t.operator, operatorNames()); err != nil {
			return err
		}
	}
	errs := []error{checkName("server", t.server, serverNames()), t.checkDefects(t.candidates())}
	for _, name := range t.profiles {
		errs = append(errs, checkName("profile", name, append(profileNames(), eachProfile)))
	}
	t.each = slices.Contains(t.profiles, eachProfile)
	t.profiles = slices.DeleteFunc(t.profiles, func(name string) bool { return name == eachProfile })
	return errors.Join(errs...)
}

// checkDefects requires each defect to be one of some operator's.
func (t *target) checkDefects(operators []catalogue.Operator) error {
	for _, name := range t.defects {
		err := checkName("defect", name, defectNames(operators...))
		if err == nil {
			continue
		}
		for _, other := range catalogue.Operators() {
			if slices.Contains(defectNames(other), name) {
				return fmt.Errorf("the defect %q is one of %s's, which is not under test: choose from %s", name, other.Name, strings.Join(defectNames(operators...), ", "))
			}
		}
		return err
	}
	return nil
}

// candidates are the reference operators that the flags leave possible.
func (t *target) candidates() []catalogue.Operator {
	return slices.DeleteFunc(catalogue.Operators(), func(o catalogue.Operator) bool { return t.operator != "" && o.Name != t.operator })
}

// defectsOf returns those of the chosen defects that o has.
func (t *target) defectsOf(o catalogue.Operator) []string {
	return slices.DeleteFunc(slices.Clone(t.defects), func(name string) bool { return !slices.Contains(defectNames(o), name) })
}

// replayWords returns the command that replays a case of the named operator as this one runs it.
func (t *target) replayWords(operator string) []string {
	words := append([]string{t.program, "replay"}, t.binary.Args()...)
	if o, err := catalogue.Named(operator); err == nil {
		words = slices.Concat(words, repeat("--operator", operator), repeat("--defect", t.defectsOf(o)...))
	}
	if t.server != defaultServer {
		words = append(words, "--server", t.server)
	}
	return slices.Concat(words, repeat("--crd", t.crds...), repeat("--install", t.installs...))
}

func repeat(flag string, values ...string) (words []string) {
	for _, value := range values {
		words = append(words, flag, value)
	}
	return words
}

func serverNames() []string { return slices.Sorted(maps.Keys(servers)) }

func operatorNames() (names []string) {
	for _, o := range catalogue.Operators() {
		names = append(names, o.Name)
	}
	return names
}

func profileNames() (names []string) {
	for _, p := range cluster.Profiles() {
		names = append(names, p.Name)
	}
	return names
}

func defectNames(operators ...catalogue.Operator) []string {
	names := []string{defect.Upstream}
	for _, o := range operators {
		for _, d := range o.Defects {
			names = union(names, d.Name)
		}
	}
	return names
}

// union returns names with those of more that it lacks.
func union(names []string, more ...string) []string {
	names = slices.Clip(names)
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
