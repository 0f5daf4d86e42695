// Package build compiles an operator's main package for lockstep, in its own module and with its
// own dependencies. The patches reach the go command as an overlay, so no file of the operator's changes.
package build

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// builtPrefix starts the variables through which worker processes learn of a build, so
	// that a whole campaign runs one program even if the source changes meanwhile.
	builtPrefix   = "SETTLE_BUILT_"
	firstProgress = 3 * time.Second
	progressEvery = 15 * time.Second
	// shownLines bounds what an error quotes of the go command's output.
	shownLines = 40
)

// Program is an operator that has been built.
type Program struct {
	// File is the executable. Root is the folder of its module, and Module that module's path.
	File, Root, Module string
	// Blocks, if it counts its statements, is a file that describes them as JSON.
	Blocks string
}

// Options vary a build.
type Options struct {
	// Cover adds counters to the statements of the operator's own module.
	Cover bool
	// Debug keeps what a debugger needs.
	Debug bool
}

// flags make checkouts of one operator share the build cache, unless a debugger has to find the source.
func (o Options) flags() []string {
	if o.Debug {
		return []string{"-gcflags=all=-N -l"}
	}
	return []string{"-trimpath", "-gcflags=all=-dwarf=false", "-ldflags=-s -w"}
}

// OnDisk returns where a source file is that the program's stacks name. One from another module stays as it is.
func (p Program) OnDisk(file string) string {
	if inside, is := strings.CutPrefix(file, p.Module+"/"); is {
		return filepath.Join(p.Root, inside)
	}
	return file
}

var building sync.Mutex

// Main builds the main package in dir, once in a process and its workers.
func Main(dir string, options Options, progress io.Writer) (Program, error) {
	building.Lock()
	defer building.Unlock()
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return Program{}, err
	}
	variable := builtPrefix + digest(fmt.Sprint(absolute, options))
	if built := (Program{}); json.Unmarshal([]byte(os.Getenv(variable)), &built) == nil {
		return built, nil
	}
	if info, err := os.Stat(absolute); err != nil {
		return Program{}, fmt.Errorf("the operator's main package: %w", err)
	} else if !info.IsDir() {
		return Program{}, fmt.Errorf("%s is a file: name the folder of the operator's main package, or run a binary with --exec", dir)
	}
	p, err := compile(dir, absolute, options, progress)
	if err != nil && options.Cover {
		// The compiler names the copies that have the counters, so it is asked again about the user's own files.
		if _, plain := compile(dir, absolute, Options{Debug: options.Debug}, progress); plain != nil {
			err = plain
		}
	}
	if err != nil {
		return Program{}, fmt.Errorf("building %s: %w", dir, err)
	}
	built, _ := json.Marshal(p) // strings always encode
	return p, os.Setenv(variable, string(built))
}

func compile(name, dir string, options Options, progress io.Writer) (p Program, err error) {
	c, err := openCache()
	if err != nil {
		return p, err
	}
	t, err := findToolchain(dir, c)
	if err != nil {
		return p, err
	}
	main, all, err := t.list(progress)
	if err != nil {
		return p, err
	}
	showToGoTest(t.settings.GOMOD, all)
	files := newOverlay(t, c)
	if options.Cover {
		if p.Blocks, err = files.addCounters(main, all); err != nil {
			return p, err
		}
	}
	overlay, err := files.write(main, all)
	if err != nil {
		return p, err
	}
	p.Root, p.Module = filepath.Dir(t.settings.GOMOD), main.Module.Path
	p.File, err = c.program(dir, func(output string) error {
		cmd := t.cmd(slices.Concat([]string{"build"}, t.flags(), options.flags(), []string{"-overlay", overlay, "-v", "-o", output, "."})...)
		compiled, due := 0, time.Now().Add(firstProgress)
		return follow(cmd, func(line string) bool {
			if strings.ContainsAny(line, " \t") {
				return false
			}
			if compiled++; time.Now().After(due) {
				due = time.Now().Add(progressEvery)
				_, _ = fmt.Fprintf(progress, "building %s: %d of up to %d packages; later builds compile only what changed\n", name, min(compiled, len(all)), len(all))
			}
			return true
		})
	})
	return p, err
}

// follow runs cmd and gives take each line of its standard error. Those that it does not take explain a failure.
func follow(cmd *exec.Cmd, take func(line string) bool) error {
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var others []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if !take(lines.Text()) && len(others) < shownLines {
			others = append(others, lines.Text())
		}
	}
	_, _ = io.Copy(io.Discard, stderr) // what follows a line that is too long
	if err := cmd.Wait(); err != nil {
		return errors.New(strings.Join(append([]string{fmt.Sprintf("go %s failed (%v). Mend this, and try again:", cmd.Args[1], err)}, others...), "\n"))
	}
	return nil
}

// showToGoTest looks at the operator's own files, so that go test does not repeat a cached pass after one
// changes. It heeds only paths that start in the test's module, so these lead from the working folder.
func showToGoTest(goMod string, all map[string]*pkg) {
	here, _ := os.Getwd()
	look := func(path string) {
		if relative, err := filepath.Rel(here, path); err == nil {
			_, _ = os.Stat(here + string(filepath.Separator) + relative)
		}
	}
	look(goMod)
	for _, p := range all {
		if p.Module != nil && strings.HasPrefix(p.Dir, filepath.Dir(goMod)) {
			for _, name := range slices.Concat([]string{"."}, p.GoFiles, p.EmbedFiles) {
				look(filepath.Join(p.Dir, name))
			}
		}
	}
}
