// Package fingerprint finds the files that make up an operator's command, and digests them.
//
// It reads the command and never runs it. It covers each file and folder that the command names, the same for
// each shell script among those, and the source files of each language whose interpreter or build tool is named.
package fingerprint

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Part is a file, or the source files below a folder.
type Part struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// System marks a program of the machine's own, such as its shell, which may differ between machines.
	System bool `json:"system,omitempty"`
}

// languages gives the endings of source files by the programs that run them.
var languages = map[*regexp.Regexp]string{
	regexp.MustCompile(`^(python[\d.]*|kopf|uvx?|poetry|pipenv|pdm|hatch)$`): ".py",
	regexp.MustCompile(`^(node|npm|npx|yarn|pnpm|deno|bun|tsx|ts-node)$`):    ".js .mjs .cjs .ts package.json",
	regexp.MustCompile(`^(java|mvnw?|gradlew?)$`):                            ".jar .class .java .kt",
	regexp.MustCompile(`^(ansible|helm)-operator$`):                          ".yml .tpl .j2 watches.yaml values.yaml",
	regexp.MustCompile(`^(make|just|task)$`):                                 ".go go.mod .py .rs .sh .mk Makefile justfile Taskfile.yml",
	regexp.MustCompile(`^(ruby|bundle)$`):                                    ".rb",
	regexp.MustCompile(`^go$`):                                               ".go go.mod",
	regexp.MustCompile(`^cargo$`):                                            ".rs Cargo.lock",
	regexp.MustCompile(`^dotnet$`):                                           ".dll .cs",
	regexp.MustCompile(`^perl$`):                                             ".pl .pm",
}

var (
	// word is quoted or bare. What follows ">" is written by the operator, and is no part of it.
	word       = regexp.MustCompile(`>+\s*\S+|(?m:(?:^|\s)#[^!\n].*)|"[^"\n]*"|'[^'\n]*'|[^\s"'=:,;&|<>()!` + "`]+")
	shellLine  = regexp.MustCompile(`^#!.*\b(ba|da|z|k|a)?sh\b`)
	kernelFile = regexp.MustCompile(`^/(proc|sys|dev)/`)
	// machineDir matches the folders whose contents are not one operator's.
	machineDir = regexp.MustCompile(`^/(tmp|var|usr|etc|home|(proc|sys|dev)(/.*)?)?$`)
	systemDir  = regexp.MustCompile(`^(/usr)?/s?bin$`)
)

const (
	// maxEntries bounds the search below one folder, which may be a whole home.
	maxEntries = 100_000
	maxScript  = 1 << 20
)

type finder struct {
	env   []string
	dir   string
	parts map[string]Part
	// roots are the folders of scripts, named those that the command names, and endings those of the languages met.
	roots, named, endings map[string]bool
}

// Command returns the parts of the command args, which starts in dir with the variables env.
// skip tells the folders that hold no part of an operator.
func Command(args, env []string, dir string, skip func(dir string) bool) []Part {
	dir = filepath.Clean(dir)
	f := &finder{env: env, dir: dir, parts: map[string]Part{}, roots: map[string]bool{dir: true}, named: map[string]bool{}, endings: map[string]bool{}}
	for _, arg := range args {
		f.consider(arg, dir)
	}
	f.read(strings.Join(slices.Concat(args, env), " "), dir)
	for root := range f.roots {
		f.addSources(root, slices.Collect(maps.Keys(f.endings)), skip)
	}
	anyEnding := strings.Fields(strings.Join(slices.Collect(maps.Values(languages)), " "))
	for root := range f.named {
		if !f.roots[root] {
			f.addSources(root, append(anyEnding, ".yaml"), skip)
		}
	}
	return slices.SortedFunc(maps.Values(f.parts), func(a, b Part) int { return strings.Compare(a.Name, b.Name) })
}

// read considers each word of a shell's text, in each folder that it may have gone to.
func (f *finder) read(text string, dirs ...string) {
	last := ""
	for _, w := range word.FindAllString(text, -1) {
		switch w = strings.TrimSpace(w); w[0] {
		case '>', '#':
		case '"', '\'':
			w = w[1 : len(w)-1]
			f.read(w, dirs...)
			fallthrough
		default:
			w = os.Expand(w, f.variable)
			for _, dir := range dirs {
				f.consider(w, dir)
			}
			if last == "cd" && isFolder(resolve(w, dirs[0])) {
				dirs = append([]string{resolve(w, dirs[0])}, dirs...)
				f.roots[dirs[0]] = true
			}
		}
		last = w
	}
}

// variable takes one that it does not know for the current folder, as $PWD is and as a script's $DIR usually is.
func (f *finder) variable(name string) string {
	for _, v := range slices.Backward(f.env) {
		if value, is := strings.CutPrefix(v, name+"="); is {
			return value
		}
	}
	return "."
}

func resolve(name, dir string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func (f *finder) consider(w, dir string) {
	for program, endings := range languages {
		if program.MatchString(filepath.Base(w)) {
			for _, ending := range strings.Fields(endings) {
				f.endings[ending] = true
			}
		}
	}
	// A script's "$(dirname "$0")"/manager leaves the word /manager.
	for _, name := range []string{resolve(w, dir), filepath.Join(dir, w)} {
		if !isFolder(name) {
			f.addFile(name, true)
		} else if strings.Trim(w, "./") != "" {
			f.named[name] = true
		}
	}
	if !strings.Contains(w, "/") {
		if program, err := exec.LookPath(w); err == nil {
			f.addFile(program, false)
		}
	}
}

// addFile follows a script into what it names, if it is the user's own and not merely on the path.
func (f *finder) addFile(name string, own bool) {
	info, err := os.Stat(name)
	if _, seen := f.parts[name]; seen || err != nil || !info.Mode().IsRegular() || filepath.Ext(name) == ".log" || kernelFile.MatchString(name) {
		return
	}
	system := systemDir.MatchString(filepath.Dir(name))
	f.parts[name] = Part{Name: name, Digest: File(name), System: system}
	if system || info.Size() > maxScript {
		return
	}
	data, _ := os.ReadFile(name) // one that cannot be read names nothing
	first, _, _ := strings.Cut(string(data), "\n")
	switch isShell := shellLine.MatchString(first) || filepath.Ext(name) == ".sh"; {
	case isShell && own:
		f.read(string(data), f.dir, filepath.Dir(name))
	case strings.HasPrefix(first, "#!"):
		f.read(first[2:], f.dir)
	}
	if own && (strings.HasPrefix(first, "#!") || filepath.Ext(name) != "") {
		f.roots[filepath.Dir(name)] = true
	}
}

func (f *finder) addSources(root string, endings []string, skip func(string) bool) {
	if absolute, _ := filepath.Abs(root); len(endings) == 0 || machineDir.MatchString(absolute) {
		return
	}
	sum, entries, found := sha256.New(), 0, false
	// The separator follows a link to a folder. What cannot be read cannot be run either.
	_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(root, path)
		switch entries++; {
		case entries > maxEntries:
			return fs.SkipAll
		case err != nil || name == ".":
		case entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "node_modules" || skip(path)):
			return fs.SkipDir
		case !entry.IsDir() && slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) }):
			_, _ = fmt.Fprintln(sum, name, File(path))
			found = true
		}
		return nil
	})
	if name := "the source files in " + root; found {
		f.parts[name] = Part{Name: name, Digest: fmt.Sprintf("%.8x", sum.Sum(nil))}
	}
}

// File returns the digest of a file's content. That is of nothing if it is no file that can be read.
func File(name string) string {
	sum := sha256.New()
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		if file, err := os.Open(name); err == nil {
			_, _ = io.Copy(sum, file)
			_ = file.Close()
		}
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}
