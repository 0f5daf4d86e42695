//go:build unix

package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/properties"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/server/embedded"
)

// planted is a shell whose files and environment hold random secrets.
type planted struct {
	shell
	secrets []string
	// printed is all that the commands have printed.
	printed string
}

func plant(t *testing.T, seed uint64) *planted {
	p, r := &planted{shell: newShell(t)}, rand.New(rand.NewPCG(seed, 0))
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	secret := func(prefix, more string) string {
		text, alphabet := []byte(prefix), letters+more
		for range 14 + r.IntN(80) {
			text = append(text, alphabet[r.IntN(len(alphabet))])
		}
		p.secrets = append(p.secrets, string(text))
		return string(text)
	}
	manifest := func(name, value string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, data: {value: %s}}\n---\n", name, base64.StdEncoding.EncodeToString([]byte(value)))
	}
	const signs = `"\<&%/+`
	licence := secret("valid:", signs)
	p.secrets = append(p.secrets, madeUp(licence))
	p.write("install.yaml", manifest("red", secret("", signs))+manifest("blue", secret("", signs)))
	p.write("sample.yaml", manifest("licence", licence)+read(t, "testdata/widget.yaml"))
	p.write("edit.yaml", "settle: 1\nsteps:\n- apply: "+strings.TrimSuffix(manifest("licence", licence), "---\n")+
		"- apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: sample}, spec: {colour: red}}\n"+
		"- patch: {kind: Widget, name: sample, set: {spec.colour: blue}}\n")
	p.write("settle.yaml", "version: 1\nexec: none\ncrds: [widgets.yaml]\ninstall: [install.yaml]\nnoFaults: true\nwait: {quiet: 30ms, confirm: 60ms}\n"+
		"passEnv: [LICENCE_TOKEN]\nenv: {DATABASE: 'pg://me:"+secret("", "")+"@db'}\n")
	p.env = append(p.env, "LICENCE_TOKEN="+secret("", signs), "PLANTED_COMMAND=ADMIN_PASSWORD="+secret("", "")+" settle careless")
	return p
}

func (p *planted) run(status int, line string) string {
	p.Helper()
	stdout, stderr := p.shell.run(status, line)
	p.printed += stdout + stderr
	return stdout
}

// expectNoSecret looks for any ten bytes of each secret, in each form, in what was printed and in the files below dir.
func (p *planted) expectNoSecret(dir string) {
	p.Helper()
	texts := map[string]string{"the output": p.printed}
	if err := filepath.WalkDir(filepath.Join(p.dir, dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, failure := os.ReadFile(path)
			texts[path], err = string(data), failure
		}
		return err
	}); err != nil {
		p.Fatal(err)
	}
	for name, text := range texts {
		for _, secret := range p.secrets {
			for form, piece := range map[string]int{secret: 10, base64.StdEncoding.EncodeToString([]byte(secret)): 12, url.QueryEscape(secret): 14, fmt.Sprintf("%d", []byte(secret)): 30} {
				for i := 0; i+piece <= len(form); i++ {
					if at := strings.Index(text, form[i:i+piece]); at >= 0 {
						p.Fatalf("%s holds part of %q: %s", name, secret, text[max(0, at-80):min(len(text), at+80)])
					}
				}
			}
		}
	}
}

// plantings is raised by SETTLE_TEST_PLANTINGS for a long search.
func plantings() (n uint64) {
	if _, err := fmt.Sscan(os.Getenv("SETTLE_TEST_PLANTINGS"), &n); err != nil {
		return 1
	}
	return n
}

func TestNoPlantedSecretComesOutOfTheCommand(t *testing.T) {
	for seed := range plantings() {
		p := plant(t, seed)
		const flags = ` --settings settle.yaml --exec "$PLANTED_COMMAND" `
		expectIn(t, p.run(1, "settle replay"+flags+"--html out/replay.html edit.yaml"), "data.value", "redacted")
		p.run(1, "settle fuzz"+flags+"--sample edit.yaml --duration 1ms --workers 1 --out out/campaign")
		p.run(0, "settle import --crd widgets.yaml edit.yaml")
		p.run(2, "settle replay --settings settle.yaml --exec 'echo $LICENCE_TOKEN $DATABASE; exit 1' edit.yaml")
		merged := p.json(1, "settle report out/campaign --out out/merged")
		data, _ := report.JSON(merged)
		p.printed += string(data)
		p.expectNoSecret("out")
		expectIn(t, read(t, p.dir, "out/replay.html"), "I know redacted")

		// The operator does nothing without the real licence, so this fails only if the secret is put back.
		f := merged.Findings[0]
		if values := f.Blame[0].Values; values[0].Value == values[1].Value {
			t.Errorf("two secrets look alike: %v", values)
		}
		expect(t, f.Reproduce, p.json(1, f.Reproduce).Findings[0].Cause, f.Cause)
	}
}

// TestCarelessSuite is a user's own test, which the test below runs in a process of its own.
func TestCarelessSuite(t *testing.T) {
	if os.Getenv("PLANTED_COMMAND") == "" {
		t.Skip("another test runs this one")
	}
	properties.Check(t, properties.Suite{
		Server: embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{"widgets.yaml"}}),
		Operator: sim.Operator{Setup: func(mgr manager.Manager) error {
			return setUpCareless(mgr, func(ctx context.Context, line string) { log.FromContext(ctx).Info(line) })
		}},
		Samples: []string{"sample.yaml"}, Install: []string{"install.yaml"}, Profiles: []cluster.Profile{}, NoFaults: true,
		Isolate: os.Getenv("SETTLE_TEST_ISOLATE") != "",
	})
}

func TestNoPlantedSecretComesOutOfAGoTest(t *testing.T) {
	for seed := range 2 * plantings() {
		p := plant(t, 1000+seed)
		const test = asCommand + "= settle -test.run TestCarelessSuite -test.v "
		if seed%2 == 1 {
			expectIn(t, p.run(1, "SETTLE_TEST_ISOLATE=1 "+test+"-settle.replay edit.yaml"), "data.value", "redacted")
		}
		p.run(1, test+"-settle.cases 4 -settle.workers 1 -settle.out out")
		p.expectNoSecret("out")
		expectIn(t, p.run(1, test), "data.value", "redacted")
		expectIn(t, p.run(1, test+"-settle.cases 0"), "data.value", "replays testdata/settle")
		p.expectNoSecret("testdata")
	}
}
