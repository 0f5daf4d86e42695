package external

import (
	"errors"
	"fmt"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/base/bounded"
	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/properties/suite"
)

const settingsVersion = 1

// settings is the settings file. Its paths and commands start from its own folder.
type settings struct {
	Version int `json:"version"`
	// Main and Exec are the two ways to run the operator. PreviousMain and Previous are their twins for the build to upgrade from.
	Main         string `json:"main,omitempty"`
	PreviousMain string `json:"previousMain,omitempty"`
	Exec         string `json:"exec,omitempty"`
	Previous     string `json:"previous,omitempty"`
	// PassEnv names the caller's variables that the operator gets. They are laid over the Deployment's, and Env over them.
	PassEnv []string          `json:"passEnv,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	CRDs    []string          `json:"crds,omitempty"`
	Install []string          `json:"install,omitempty"`
	Samples []string          `json:"samples,omitempty"`
	// HostNetwork leaves the operator on the machine's network.
	HostNetwork bool `json:"hostNetwork,omitempty"`
	// Admin lets the operator do everything, whatever its RBAC manifests say.
	Admin       bool `json:"admin,omitempty"`
	WebhookPort int  `json:"webhookPort,omitempty"`
	Wait        struct {
		Quiet   metav1.Duration `json:"quiet,omitzero"`
		Confirm metav1.Duration `json:"confirm,omitzero"`
		Start   metav1.Duration `json:"start,omitzero"`
	} `json:"wait,omitzero"`

	// Ready, Refused and Held are CEL, over the custom resource as self.
	Ready   string `json:"ready,omitempty"`
	Refused string `json:"refused,omitempty"`
	Held    string `json:"held,omitempty"`

	// Skip is the suite's Off, a word that YAML reads as false.
	Skip       []suite.Property            `json:"skip,omitempty"`
	Excuse     map[suite.Property][]string `json:"excuse,omitempty"`
	Pin        []string                    `json:"pin,omitempty"`
	Exclude    []string                    `json:"exclude,omitempty"`
	CreateOnly []string                    `json:"createOnly,omitempty"`
	GrowOnly   []string                    `json:"growOnly,omitempty"`
	NoFaults   bool                        `json:"noFaults,omitempty"`
	Accept     []suite.Question            `json:"accept,omitempty"`
	Require    []suite.Question            `json:"require,omitempty"`
	Strict     bool                        `json:"strict,omitempty"`

	Application application `json:"application,omitzero"`

	// file is empty for settings that come from flags alone.
	file                 string
	execDir, previousDir string
	// foundSamples is true if nobody named Samples.
	foundSamples bool
	notes        []string
	// past marks an earlier revision, whose statements are not counted.
	past bool
	// debug comes from the command line.
	debug func(pid int)
}

func readSettings(file string) (*settings, error) {
	data, err := bounded.ReadFile(file)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(file)
	s := &settings{file: file, execDir: dir, previousDir: dir}
	if err := s.parse(data); err != nil {
		return nil, document.In(file, err)
	}
	for _, paths := range [][]string{s.CRDs, s.Install, s.Samples} {
		for i, path := range paths {
			if !filepath.IsAbs(path) {
				paths[i] = filepath.Join(dir, path)
			}
		}
	}
	return s, nil
}

func (s *settings) parse(data []byte) error {
	documents, err := document.All(data)
	if err != nil {
		return err
	}
	doc, err := document.Single(documents)
	if err != nil {
		return err
	}
	// A later version may have keys that this one lacks, so its number is reported first.
	if version, stated := doc.At(fieldpath.MustParse("version")).Value.(int64); stated && version != settingsVersion {
		return fmt.Errorf("it has version %d, and this build of settle reads version %d", version, settingsVersion)
	}
	if _, isMap := doc.Value.(map[string]any); isMap {
		err = doc.Decode(s)
	}
	if err != nil {
		return err
	} else if s.Version != settingsVersion {
		return fmt.Errorf("it has no version: start it with \"version: %d\"", settingsVersion)
	}
	if min(s.Wait.Quiet.Duration, s.Wait.Confirm.Duration, s.Wait.Start.Duration) < 0 {
		return errors.New("wait: a time is negative")
	}
	if s.WebhookPort < 0 || s.WebhookPort > 65535 {
		return fmt.Errorf("webhookPort: %d is no port", s.WebhookPort)
	}
	return nil
}
