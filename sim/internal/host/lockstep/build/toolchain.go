package build

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// toolchain is the go command as it behaves in the operator's folder.
type toolchain struct {
	dir, command string
	env          []string
	settings     struct{ GOROOT, GOVERSION, GOMOD, GOWORK, GOFLAGS, GOMODCACHE string }
}

// pkg is what go list says of a package.
type pkg struct {
	ImportPath, Name, Dir string
	GoFiles, EmbedFiles   []string
	DepOnly               bool
	Module                *struct{ Path, Version, Dir, GoMod string }
}

func findToolchain(dir string, c cache) (*toolchain, error) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		return nil, errors.New("running an operator's main needs Linux or macOS")
	}
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("building an operator's main needs the go command: install Go, or run a binary with --exec")
	}
	t := &toolchain{dir: dir, command: "go", env: []string{"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "CGO_ENABLED=" + cmp.Or(os.Getenv("CGO_ENABLED"), "0")}}
	if err := t.readSettings(); err != nil {
		return nil, err
	}
	release, _, _ := strings.Cut(t.settings.GOVERSION, " ")
	if !slices.Contains(releases, version.Lang(release)) {
		return nil, fmt.Errorf("%s is built with %s, and settle can run in lockstep only what %s builds: set GOTOOLCHAIN=%s, or run a binary with --exec",
			dir, t.settings.GOVERSION, strings.Join(releases, " or "), runtime.Version())
	}
	if t.settings.GOMOD == "" || t.settings.GOMOD == os.DevNull {
		return nil, fmt.Errorf("%s is in no Go module: there is no go.mod in it or above it", dir)
	}
	root, err := t.patchable(t.settings.GOROOT, c)
	if err != nil {
		return nil, err
	}
	t.command, t.env = filepath.Join(root, "bin", "go"), append(t.env, "GOROOT="+root, "GOTOOLCHAIN=local")
	module := filepath.Dir(t.settings.GOMOD)
	moved, err := t.patchable(module, c)
	if err != nil {
		return nil, err
	}
	t.dir = moved + strings.TrimPrefix(dir, module)
	return t, t.readSettings()
}

func (t *toolchain) readSettings() error {
	out, err := t.run(io.Discard, "env", "-json")
	if err != nil {
		return err
	}
	return json.Unmarshal(out, &t.settings)
}

// patchable returns dir or, since the go command overlays nothing in its module cache, a link to it.
func (t *toolchain) patchable(dir string, c cache) (string, error) {
	if !strings.HasPrefix(dir, t.settings.GOMODCACHE+string(filepath.Separator)) {
		return dir, nil
	}
	return c.link(dir)
}

// flags are those that decide which files are built. The user's own tags stay.
func (t *toolchain) flags() []string {
	tags := "faketime,netgo,osusergo"
	for flag := range strings.FieldsSeq(t.settings.GOFLAGS) {
		if own, is := strings.CutPrefix(strings.TrimLeft(flag, "-"), "tags="); is {
			tags += "," + own
		}
	}
	return []string{"-tags=" + tags, "-buildvcs=false"}
}

// list returns the main package, what it imports and what the agent imports.
func (t *toolchain) list(progress io.Writer) (main *pkg, all map[string]*pkg, _ error) {
	out, err := t.run(progress, slices.Concat([]string{"list"}, t.flags(),
		[]string{"-deps", "-json=ImportPath,Name,Dir,GoFiles,EmbedFiles,DepOnly,Module", ".", "net/http"})...)
	if err != nil {
		return nil, nil, err
	}
	all = map[string]*pkg{}
	for in := json.NewDecoder(bytes.NewReader(out)); in.More(); {
		p := &pkg{}
		if err := in.Decode(p); err != nil {
			return nil, nil, err
		}
		if all[p.ImportPath] = p; !p.DepOnly && p.Name == "main" {
			main = p
		}
	}
	if main == nil {
		return nil, nil, errors.New("it is no main package: name the folder of the operator's func main, such as ./cmd")
	}
	return main, all, nil
}

func (t *toolchain) cmd(args ...string) *exec.Cmd {
	cmd := exec.Command(t.command, args...)
	cmd.Dir = t.dir
	cmd.Env = append(cmd.Environ(), t.env...)
	return cmd
}

// run returns the command's output. Of what else it prints, downloads go to progress and the rest into the error.
func (t *toolchain) run(progress io.Writer, args ...string) ([]byte, error) {
	var out bytes.Buffer
	cmd := t.cmd(args...)
	cmd.Stdout = &out
	err := follow(cmd, func(line string) bool {
		isDownload := strings.HasPrefix(line, "go: downloading ")
		if isDownload {
			_, _ = fmt.Fprintln(progress, line)
		}
		return isDownload
	})
	return out.Bytes(), err
}
