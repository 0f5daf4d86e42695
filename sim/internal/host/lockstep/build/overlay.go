package build

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/settle/settle/sim/internal/host/lockstep/agent"
	"github.com/settle/settle/sim/internal/host/lockstep/hooks"
)

//go:embed added
var added embed.FS

const (
	// The agent joins the standard library, so that the operator's module needs no new requirement.
	// Its path sorts first, which makes Go initialise it before any other package that imports net/http.
	agentPath = "0settle/agent"
	hooksPath = "0settle/hooks"
	// hooksHere is the path of package hooks in this module.
	hooksHere = "github.com/settle/settle/sim/internal/host/lockstep/hooks"
	addedName = "zz_settle_lockstep.go"
)

var packageClause = regexp.MustCompile(`(?m)^package \w+`)

// overlay holds the files that the go command is to see in place of those on disk.
type overlay struct {
	*toolchain
	cache cache
	files map[string]string
	// moved holds, by module, where it is read from in place of the module cache.
	moved map[string]string
}

func newOverlay(t *toolchain, c cache) *overlay {
	return &overlay{t, c, map[string]string{}, map[string]string{}}
}

// write adds the agent and the patches, and returns the file for go build -overlay.
func (o *overlay) write(main *pkg, all map[string]*pkg) (string, error) {
	if err := o.addAgent(main); err != nil {
		return "", err
	}
	for _, p := range slices.Concat(standard, libraries) {
		if target := all[p.pkg]; target != nil {
			if err := o.apply(p, target); err != nil {
				return "", err
			}
		}
	}
	if err := o.redirectModules(); err != nil {
		return "", err
	}
	stored := map[string]string{}
	for path, text := range o.files {
		var err error
		if stored[path], err = o.cache.store(text); err != nil {
			return "", err
		}
	}
	index, err := json.Marshal(struct{ Replace map[string]string }{stored})
	if err != nil {
		return "", err
	}
	return o.cache.store(string(index))
}

func (o *overlay) add(dir, name string) {
	text, _ := added.ReadFile("added/" + name + ".go.txt") // it is embedded
	o.files[filepath.Join(dir, addedName)] = string(text)
}

func (o *overlay) addAgent(main *pkg) error {
	source := filepath.Join(o.settings.GOROOT, "src")
	o.add(main.Dir, "main")
	o.add(filepath.Join(source, agentPath), "agent")
	o.files[filepath.Join(source, hooksPath, "hooks.go")] = hooks.Source
	return fs.WalkDir(agent.Source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "source.go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := agent.Source.ReadFile(name)
		o.files[filepath.Join(source, agentPath, name)] = strings.ReplaceAll(string(text), hooksHere, hooksPath)
		return err
	})
}

func (o *overlay) apply(p patch, target *pkg) error {
	dir, err := o.patchableDir(target)
	if err != nil {
		return err
	}
	if p.added != "" {
		o.add(dir, p.added)
	}
	for _, e := range p.edits {
		needed, done := e.onlyWith == "", false
		for _, name := range target.GoFiles {
			if e.file != "" && e.file != name {
				continue
			}
			file := filepath.Join(dir, name)
			text, err := o.read(file)
			if err != nil {
				return err
			}
			if !strings.Contains(text, e.onlyWith) {
				continue
			}
			if needed = true; e.place.MatchString(text) {
				o.files[file], done = edited(text, e), true
			}
		}
		if needed && !done {
			return o.unsupported(target, e)
		}
	}
	return nil
}

func edited(text string, e edit) string {
	text = e.place.ReplaceAllString(text, e.replacement)
	const importHooks = `; import lockstep "` + hooksPath + `"`
	if strings.Contains(e.replacement, "lockstep.") && !strings.Contains(text, importHooks) {
		end := packageClause.FindStringIndex(text)[1]
		text = text[:end] + importHooks + text[end:]
	}
	return text
}

func (o *overlay) unsupported(target *pkg, e edit) error {
	what := o.settings.GOVERSION
	if target.Module != nil {
		what = target.Module.Path + " " + target.Module.Version
	}
	return fmt.Errorf("this build of settle cannot run %s in lockstep, since package %s has nothing like %s: update settle, or run a binary with --exec",
		what, target.ImportPath, e.place)
}

func (o *overlay) read(file string) (string, error) {
	if text, known := o.files[file]; known {
		return text, nil
	}
	data, err := os.ReadFile(file)
	return string(data), err
}

// patchableDir returns the package's folder, after moving its module out of the module cache if it is there.
func (o *overlay) patchableDir(target *pkg) (string, error) {
	m := target.Module
	if m == nil || m.Dir == "" { // the standard library, or vendored
		return target.Dir, nil
	}
	dir, err := o.patchable(m.Dir, o.cache)
	if err != nil || dir == m.Dir {
		return target.Dir, err
	}
	o.moved[m.Path] = dir
	// An old module has a go.mod only beside its download.
	o.files[filepath.Join(dir, "go.mod")], err = o.read(m.GoMod)
	return dir + strings.TrimPrefix(target.Dir, m.Dir), err
}

// redirectModules adds a replace directive for each moved module.
func (o *overlay) redirectModules() error {
	if len(o.moved) == 0 {
		return nil
	}
	file, inWorkspace := o.settings.GOMOD, o.settings.GOWORK != "" && o.settings.GOWORK != "off"
	if inWorkspace {
		file = o.settings.GOWORK
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var syntax *modfile.FileSyntax
	var addReplace func(oldPath, oldVersion, newPath, newVersion string) error
	if inWorkspace {
		work, err := modfile.ParseWork(file, data, nil)
		if err != nil {
			return err
		}
		syntax, addReplace = work.Syntax, work.AddReplace
	} else {
		module, err := modfile.Parse(file, data, nil)
		if err != nil {
			return err
		}
		syntax, addReplace = module.Syntax, module.AddReplace
	}
	for _, path := range slices.Sorted(maps.Keys(o.moved)) {
		if err := addReplace(path, "", o.moved[path], ""); err != nil {
			return err
		}
	}
	syntax.Cleanup()
	o.files[file] = string(modfile.Format(syntax))
	return nil
}
