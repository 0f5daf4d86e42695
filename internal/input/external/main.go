package external

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/shlex"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/progress"
	"github.com/settle/settle/sim"
)

// parseMain reads "DIR [ARG...]", with quotes as in a shell. DIR starts from the folder base.
func parseMain(line, base string) (*sim.Main, error) {
	words, err := shlex.Split(line)
	if err == nil && len(words) == 0 {
		err = errors.New("it names no folder")
	}
	if err != nil {
		return nil, fmt.Errorf("main %q: %w", line, err)
	}
	main := &sim.Main{Dir: words[0], Args: words[1:]}
	if base != "" && base != "." && !filepath.IsAbs(main.Dir) {
		main.Dir = filepath.Join(base, main.Dir)
	}
	return main, nil
}

// describeMain gives a main package what its Deployment, which may be nil, gives its container. Arguments
// in line replace the Deployment's, and "--" alone stands for none.
func describeMain(line, base string, env []string, d *appsv1.Deployment, installed []*unstructured.Unstructured) (*sim.Main, error) {
	main, err := parseMain(line, base)
	if err != nil {
		return nil, err
	}
	if main.Env = env; d != nil {
		mountVolumes(main, d, installed)
	}
	if slices.Equal(main.Args, []string{"--"}) {
		main.Args = nil
	} else if len(main.Args) == 0 && d != nil {
		main.Args = argumentsOf(d, env)
	}
	return main, nil
}

// debuggersPatience keeps the watchdog from ending an operator that stands at a breakpoint.
const debuggersPatience = 1000 * time.Hour

func announceProcess(pid int) {
	progress.Say(fmt.Sprintf("the operator has started. To stop in it, in another terminal: dlv attach %d", pid))
}
