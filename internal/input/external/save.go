package external

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/present/report"
)

const defaultFile = "settle.yaml"

// leadingKeys match the lines that a reader wants first. The library sorts keys by name.
var leadingKeys = regexp.MustCompile(`(?m)^(?:version|main|exec): .*\n(?:  .*\n)*`)

func (s *settings) render() (string, error) {
	data, err := yaml.Marshal(s)
	leading := leadingKeys.FindAllString(string(data), -1)
	slices.Reverse(leading)
	return strings.Join(leading, "") + leadingKeys.ReplaceAllString(string(data), ""), err
}

// startSettings gives a file to paste advice into, to whoever has none. If flags named
// the operator it only shows the file, since the next visit may be with other flags.
func (d *doctor) startSettings(f *Flags) error {
	if d.settings == nil {
		return nil
	} else if f.found {
		return d.writeSettings("Add the advice above to it, and run settle doctor again.")
	}
	text, err := d.settings.render()
	if err == nil {
		d.print("To start a settings file, save this as " + defaultFile + ", and run settle doctor:\n\n" + text)
	}
	return err
}

// workflow is all that a project needs to test each pull request.
const workflow = `on: pull_request
jobs:
  settle:
    runs-on: ubuntu-latest
    steps: [uses: actions/checkout@v5, uses: settle/settle@main]
`

func (d *doctor) saveSettings(f *Flags, installs []string) error {
	if d.Operator.Main != nil {
		d.print("To test each pull request on GitHub, commit " + defaultFile + ", and this as .github/workflows/settle.yml:\n\n" + workflow)
	}
	switch {
	case f == nil || !f.Active():
		return nil
	case d.settings != nil && slices.Contains(installs, "-"):
		return d.writeSettings("Save the manifests from standard input, and name their file under install. Next: settle fuzz")
	case d.settings != nil:
		return d.writeSettings("Next: settle fuzz")
	case *f == Flags{Settings: defaultFile}:
		d.print("Next: settle fuzz")
	default:
		d.print("Next: " + report.Command(slices.Concat([]string{"settle", "fuzz"}, f.Args())...))
	}
	return nil
}

// writeSettings never replaces a file: it may hold a person's work.
func (d *doctor) writeSettings(next string) error {
	text, err := d.settings.render()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(defaultFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		d.print(defaultFile + " exists and is left as it is. The settings of this run are:\n\n" + text)
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err == nil {
		d.print("Wrote " + defaultFile + ". " + next)
	}
	return err
}
