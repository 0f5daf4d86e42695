// Package external turns an operator's binary, its manifests and a settings
// file into a subject, and tells what stands in the way of testing it.
package external

import (
	"errors"
	"os"

	"github.com/spf13/pflag"

	"github.com/settle/settle/internal/catalogue"
	"github.com/settle/settle/internal/subject"
)

// Flags are the command line's flags for an operator's binary.
type Flags struct {
	Exec, Previous, Settings string
}

// Register adds the flags to set.
func (f *Flags) Register(set *pflag.FlagSet) {
	set.StringVar(&f.Exec, "exec", "", "shell `command` that runs your operator; it is started with KUBECONFIG set")
	set.StringVar(&f.Previous, "exec-previous", "", "shell `command` that runs the build to check an upgrade from")
	set.StringVar(&f.Settings, "settings", "", "`file` that describes your operator, as settle doctor writes it")
}

// Active reports whether any of the flags was given.
func (f *Flags) Active() bool { return *f != Flags{} }

// Args returns the words that repeat the flags.
func (f *Flags) Args() (words []string) {
	for _, flag := range [][]string{{"--settings", f.Settings}, {"--exec", f.Exec}, {"--exec-previous", f.Previous}} {
		if flag[1] != "" {
			words = append(words, flag...)
		}
	}
	return words
}

// Load describes the operator. It starts nothing.
func (f *Flags) Load(newServer catalogue.NewServer, crds, installs, samples []string) (*subject.Subject, error) {
	installs, err := subject.KeepStdin(installs, os.Stdin)
	if err != nil {
		return nil, err
	}
	s, err := f.settings(crds, installs, samples)
	if err != nil {
		return nil, err
	}
	return s.load(newServer)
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
	if f.Exec != "" {
		s.Exec, s.execDir = f.Exec, ""
	}
	if f.Previous != "" {
		s.Previous, s.previousDir = f.Previous, ""
	}
	if s.Exec == "" {
		return nil, errors.New("no command runs the operator: give --exec, or exec in the settings file")
	}
	return s, nil
}
