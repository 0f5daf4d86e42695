// Package external turns an operator's main package or binary, its manifests and a
// settings file into a subject, and tells what stands in the way of testing it.
package external

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
)

// Flags are the command line's flags for the user's own operator.
type Flags struct {
	Main, PreviousMain, Exec, Previous, Settings string
	// Since is a git revision. Load replaces it by its commit, which does not move.
	Since string
	// Cover demands a main package, whose statements are always counted. Debug is as in sim.Main.
	Cover, Debug bool
	// found is true if Main was not given, but found in the working folder.
	found bool
}

// Register adds the flags to set.
func (f *Flags) Register(set *pflag.FlagSet) {
	set.StringVar(&f.Main, "main", "", "`'DIR [ARG...]'` of your Go operator's main package; it is built and run in virtual time")
	set.StringVar(&f.PreviousMain, "main-previous", "", "`'DIR [ARG...]'` of the main package to check an upgrade from")
	set.StringVar(&f.Since, "since", "", "a git `revision` of that operator: findings that it shares do not fail the run, and an upgrade from it is checked")
	set.StringVar(&f.Exec, "exec", "", "shell `command` that runs your operator, in any language, in real time; it is started with KUBECONFIG set")
	set.StringVar(&f.Previous, "exec-previous", "", "shell `command` that runs the build to check an upgrade from")
	set.StringVar(&f.Settings, "settings", "", "`file` that describes your operator, as settle doctor writes it (default: "+defaultFile+", if it exists)")
}

// Active reports whether any of the flags was given.
func (f *Flags) Active() bool { return *f != Flags{} }

// UseDefaultFile takes the settings file in the working folder, if there is one and no flag names an operator.
func (f *Flags) UseDefaultFile() {
	if f.Settings+f.Main+f.Exec == "" && exists(defaultFile) {
		f.Settings = defaultFile
	}
}

// UseProject takes the Go operator in the working folder, if there is one and nothing else names an operator.
func (f *Flags) UseProject() (err error) {
	if f.UseDefaultFile(); f.Settings+f.Main+f.Exec == "" && isProject() {
		f.Main, err = findMain()
		f.found = true
	}
	return err
}

// Args returns the words that repeat the flags.
func (f *Flags) Args() (words []string) {
	for _, flag := range [][]string{
		{"--settings", f.Settings}, {"--main", f.Main}, {"--main-previous", f.PreviousMain}, {"--since", f.Since},
		{"--exec", f.Exec}, {"--exec-previous", f.Previous},
	} {
		if flag[1] != "" {
			words = append(words, flag...)
		}
	}
	return words
}

// Load describes the operator, and builds it if it is a main package. It starts nothing.
func (f *Flags) Load(newServer catalogue.NewServer, crds, installs, samples []string) (*subject.Subject, error) {
	installs, err := subject.KeepStdin(installs, os.Stdin)
	if err != nil {
		return nil, err
	}
	s, err := f.settings(crds, installs, samples)
	if err != nil {
		return nil, err
	}
	sub, err := s.load(newServer)
	if err != nil || f.Since == "" {
		return sub, err
	}
	commit, err := s.addBaseline(sub, f.Since, newServer)
	if err != nil {
		return nil, fmt.Errorf("--since %s: %w", f.Since, err)
	}
	f.Since = commit
	return sub, nil
}

// settings lays the command line over the file: CRDs and manifests are added, and the rest replaces.
func (f *Flags) settings(crds, installs, samples []string) (*settings, error) {
	s := &settings{Version: settingsVersion}
	if f.Settings != "" {
		var err error
		if s, err = readSettings(f.Settings); err != nil {
			return nil, err
		}
	}
	s.CRDs, s.Install = append(s.CRDs, crds...), append(s.Install, installs...)
	if len(samples) > 0 {
		s.Samples = samples
	}
	if f.Main+f.Exec != "" {
		s.Main, s.Exec, s.execDir = f.Main, f.Exec, ""
	}
	if f.PreviousMain+f.Previous != "" {
		s.PreviousMain, s.Previous, s.previousDir = f.PreviousMain, f.Previous, ""
	}
	switch {
	case s.Main+s.Exec == "":
		return nil, errors.New("nothing says how to run the operator: give --main or --exec, or main or exec in the settings file")
	case s.Main != "" && s.Exec != "", s.PreviousMain != "" && s.Previous != "":
		return nil, errors.New("a build is named both by its main package and by a command: keep one of main and exec")
	case s.Main == "" && (f.Cover || f.Debug):
		return nil, errors.New("--coverprofile and --delve need the operator's source: give --main, or main in the settings file")
	case s.Main != "":
		if f.Debug {
			s.debug, s.Wait.Start.Duration = announceProcess, debuggersPatience
		}
		main, err := parseMain(s.Main, s.execDir)
		if err != nil {
			return nil, err
		}
		s.completeFromProject(moduleRoot(main.Dir))
	}
	return s, nil
}
