//go:build unix

package fingerprint

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAChangeToTheOperatorShows(t *testing.T) {
	files := map[string]string{
		"op.py": "import lib.util", "lib/util.py": "", "tool": "#!/usr/bin/env python3\n", "bin/manager": "\x7fELF", "my op/run": "\x7fELF",
		"hack/run.sh": "#!/bin/sh\n# see notes.txt\nexec \"$(dirname \"$0\")\"/inner\n", "hack/inner": "#!/bin/bash\nbin/manager\n", "config.toml": "",
		"cmd/main.go": "", "sub/app.js": "", "hooks/a.sh": "", "notes.txt": "", "out.txt": "", "results/kept.py": "",
	}
	for _, c := range []struct {
		command string
		matter  []string
	}{
		{"./bin/manager --config=config.toml > out.txt", []string{"bin/manager", "config.toml"}},
		{"python3 op.py", []string{"op.py", "lib/util.py"}},
		{"python3 -m lib.util", []string{"op.py", "lib/util.py"}},
		{"timeout 9 ./tool", []string{"tool", "op.py", "lib/util.py"}},
		{"hack/run.sh", []string{"hack/run.sh", "hack/inner", "bin/manager"}},
		{"'./my op/run' --hooks hooks", []string{"my op/run", "hooks/a.sh"}},
		{"go run ./cmd", []string{"cmd/main.go"}},
		{"cd sub && node app.js", []string{"sub/app.js"}},
		{"$PWD/bin/$PROGRAM", []string{"bin/manager"}},
	} {
		dir := t.TempDir()
		write := func(name, text string) {
			if name = filepath.Join(dir, name); os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.WriteFile(name, []byte(text), 0o755) != nil {
				t.Fatal("cannot write", name)
			}
		}
		parts := func() []Part {
			all := Command([]string{"sh", "-c", c.command}, []string{"PROGRAM=manager"}, dir, func(dir string) bool { return filepath.Base(dir) == "results" })
			return slices.DeleteFunc(all, func(p Part) bool { return p.System })
		}
		for name, text := range files {
			write(name, text)
		}
		before := parts()
		for name, text := range files {
			write(name, text+"\n")
			if changed := !slices.Equal(parts(), before); changed != slices.Contains(c.matter, name) {
				t.Errorf("%s: an edit of %s shows: %v", c.command, name, changed)
			}
			write(name, text)
		}
	}
}
