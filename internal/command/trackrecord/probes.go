package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/settle/settle/scenarios"
)

// release is the revision that the search is compared with.
const release = "502091c"

var (
	//go:embed probe/main.go
	probeSource string
	//go:embed testdata/release.go
	releaseSource []byte
)

// probes are the programs that each run one search, of this tree and of the release.
type probes struct{ current, released string }

// outcome is what a probe prints.
type outcome struct {
	Cases, Refused, Edits int
	Seconds               float64
	Failed                *scenarios.Scenario `json:",omitempty"`
}

func buildProbes(dir string) (probes, error) {
	p, tree, archive := probes{filepath.Join(dir, "current"), filepath.Join(dir, "released")}, filepath.Join(dir, release), filepath.Join(dir, "tree.tar")
	home := filepath.Join(tree, "internal", "probe")
	source := strings.NewReplacer("internal/cases/", "internal/", "internal/input/", "internal/").Replace(probeSource)
	err := errors.Join(os.MkdirAll(home, 0o755), os.WriteFile(filepath.Join(home, "main.go"), []byte(source), 0o644), os.WriteFile(filepath.Join(home, "release.go"), releaseSource, 0o644))
	for _, words := range [][]string{
		{"go", "build", "-o", p.current, "./internal/command/trackrecord/probe"},
		{"git", "archive", "-o", archive, release},
		{"tar", "-x", "-f", archive, "-C", tree},
		{"go", "build", "-C", tree, "-o", p.released, "./internal/probe"},
	} {
		if err == nil {
			_, err = output(words...)
		}
	}
	return p, err
}

func output(words ...string) ([]byte, error) {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(words, " "), err)
	}
	return out, nil
}

// probe searches an operator, named with its defects.
func probe(program string, seed int, limit time.Duration, operator ...string) (o outcome, _ error) {
	out, err := output(append([]string{program, "-seed", fmt.Sprint(seed), "-limit", limit.String()}, operator...)...)
	if err == nil {
		err = json.Unmarshal(out, &o)
	}
	return o, err
}
