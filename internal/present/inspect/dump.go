package inspect

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
)

const (
	// dumpMark starts each file, so that a later dump can tell what it may replace.
	dumpMark = "# Written by settle replay --dump.\n"
	logFile  = "operator.log"
)

// dump gathers the files of a run.
type dump struct {
	mu    sync.Mutex
	log   bytes.Buffer
	files map[string]string
}

// earlierDump returns the files in dir that a dump replaces. It is an error if one is somebody else's.
func earlierDump(dir string) (files []string, _ error) {
	entries, _ := os.ReadDir(dir) // writing reports a folder that cannot be used
	for _, entry := range entries {
		if isStep, _ := filepath.Match("step-*.yaml", entry.Name()); isStep || entry.Name() == logFile {
			file := filepath.Join(dir, entry.Name())
			if err := output.CheckReplaceable(file, func(start []byte) bool { return bytes.HasPrefix(start, []byte(dumpMark)) }); err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// Dump plays a scenario, and writes to dir the operator's whole log and all objects after each step.
func Dump(s *subject.Subject, scenario scenarios.Scenario, dir string) error {
	stale, err := earlierDump(dir)
	if err != nil {
		return err
	}
	d := &dump{files: map[string]string{}}
	// A run that breaks off is the one most worth looking into, and the verdict says why it did.
	_, _ = play.Play(s, scenario, play.Options{Exact: true, Epilogue: true, Observer: d})
	for _, file := range stale {
		err = cmp.Or(err, os.Remove(file))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.files[logFile] = d.log.String()
	for name, text := range d.files {
		if err == nil {
			err = output.WriteFile(filepath.Join(dir, name), []byte(dumpMark+output.Safe(nil, text)))
		}
	}
	return err
}

func (d *dump) Log(at time.Duration, line string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	fmt.Fprintf(&d.log, "%12v %s\n", at, report.Plain(line))
}

func (d *dump) Stepped(step int, run *sim.Run, failure error) error {
	var objects bytes.Buffer
	for _, o := range run.State().Objects {
		data, err := yaml.Marshal(withoutSecrets(o.Object))
		if err != nil {
			return err
		}
		fmt.Fprintf(&objects, "---\n%s", data)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.files[fmt.Sprintf("step-%02d.yaml", step)] = objects.String()
	fmt.Fprintf(&d.log, "# %s\n", Standing(step, failure))
	return nil
}

// withoutSecrets keeps a Secret's keys, and drops the copy of its values that kubectl's annotation may hold.
func withoutSecrets(o client.Object) client.Object {
	secret, is := o.(*corev1.Secret)
	if !is {
		return o
	}
	secret = secret.DeepCopy()
	secret.StringData = map[string]string{}
	for key, value := range secret.Data {
		if secret.StringData[key] = output.Safe(nil, string(value)); secret.StringData[key] == string(value) {
			secret.StringData[key] = "redacted"
		}
	}
	secret.Data = nil
	delete(secret.Annotations, corev1.LastAppliedConfigAnnotation)
	return secret
}

// Standing says in one line how a step ended.
func Standing(step int, failure error) string {
	switch {
	case failure != nil:
		summary, _, _ := strings.Cut(failure.Error(), "\n")
		return fmt.Sprintf("step %d did not come to rest: %s", step, report.Plain(summary))
	case step == 0:
		return "the operator has started"
	}
	return fmt.Sprintf("step %d is done", step)
}
