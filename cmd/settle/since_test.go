//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/properties/suite"
)

const reconciler = "internal/controller/website_controller.go"

// project is a git repository whose operator has an old bug: it never applies a new number of replicas.
type project struct {
	shell
	*testing.T
}

func newProject(t *testing.T) project {
	p := project{newShell(t), t}
	// The operator is built with the machine's caches, although the command has a home of its own.
	names := []string{"GOCACHE", "GOMODCACHE", "GOENV"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if p.dir = t.TempDir(); err == nil {
		err = os.CopyFS(p.dir, os.DirFS("../../examples/website"))
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, value := range strings.Split(strings.TrimSpace(string(values)), "\n") {
		p.env = append(p.env, names[i]+"="+value)
	}
	p.env = append(p.env, "XDG_CACHE_HOME="+t.TempDir())
	p.write("settle.yaml", "version: 1\nmain: ./cmd\nnoFaults: true\nexclude: [spec.readinessProbe]\n")
	p.edit("d.Spec.Replicas = site.Spec.Replicas", "if d.CreationTimestamp.IsZero() {\nd.Spec.Replicas = site.Spec.Replicas\n}")
	p.run(0, "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm old")
	return p
}

func (p project) edit(old, with string) {
	text := read(p.T, p.dir, reconciler)
	expectIn(p.T, text, old)
	p.write(reconciler, strings.Replace(text, old, with, 1))
}

// files describes the working tree and the repository.
func (p project) files() string {
	listing, _ := p.run(0, "find . -type f -exec cksum {} + | sort")
	return listing
}

func propertiesOf(entries []*report.Entry) (all []suite.Property) {
	for _, e := range entries {
		all = append(all, e.Property)
	}
	return all
}

func TestSinceFailsOnlyOnWhatAChangeBroke(t *testing.T) {
	const search = "settle fuzz --cases 12 --workers 1 --since HEAD"
	p := newProject(t)

	p.edit("var site webv1.Website", `ctrl.LoggerFrom(ctx).Info("reconciling"); var site webv1.Website`)
	before := p.files()
	innocent := p.json(0, search)
	if len(innocent.Known) != 1 {
		t.Fatalf("want the old bug as the one known finding:\n%s", innocent.Text())
	}
	expect(t, "the files", p.files(), before)
	old := report.Command(innocent.Known[0].File)
	p.run(1, "settle replay "+old)
	expect(t, "known in a replay", len(p.json(0, "settle replay --since HEAD "+old).Known), 1)

	p.edit("template.Spec.Containers = []", "if len(template.Spec.Containers) > 0 { site.Spec.Image = template.Spec.Containers[0].Image }\ntemplate.Spec.Containers = []")
	broken := p.json(1, search)
	expect(t, "the new findings", propertiesOf(broken.Findings), []suite.Property{suite.Rollout})
	expectIn(t, fmt.Sprint(broken.Findings[0].Fields), "image")

	p.run(0, "git checkout -q .")
	p.edit(`Name: "web", `, `Name: "web", WorkingDir: "/srv", `)
	expect(t, "the findings of a new template", propertiesOf(p.json(1, search+" --cases 3").Findings), []suite.Property{suite.Upgrade})

	_, complaint := p.run(2, "settle fuzz --since nowhere")
	expectIn(t, complaint, `--since nowhere: the repository in`, `has no commit "nowhere"`)
}

func TestCoverageIsMergedOverWorkersAndShards(t *testing.T) {
	p := newProject(t)
	p.edit("// SetupWithManager registers", "func (r *WebsiteReconciler) unused() int { return 1 }\n\n// SetupWithManager registers")
	for _, shard := range []string{"0", "1"} {
		p.run(0, "settle fuzz --cases 2 --shard "+shard+"/2 --out shards/"+shard+" --coverprofile shard.out; test -s shard.out")
	}
	p.run(0, "settle report shards --coverprofile all.out >report.txt; go tool cover -func all.out >functions.txt")
	expectIn(t, read(t, p.dir, "report.txt"), "% of its statements")
	expectIn(t, read(t, p.dir, "shards/0/report.json"), "internal/controller.WebsiteReconciler.unused")
	for _, want := range []string{`SetupWithManager\s+100.0%`, `Reconcile\s+[5-9]\d\.\d%`, `unused\s+0.0%`} {
		if functions := read(t, p.dir, "functions.txt"); !regexp.MustCompile(want).MatchString(functions) {
			t.Errorf("%s is not in:\n%s", want, functions)
		}
	}
	p.run(0, "settle replay config/samples --coverprofile one.out && grep -q 'controller.go.* 1$' one.out")
	p.run(2, "settle replay config/samples --coverprofile go.mod")
}

// The runner is played by a shell, and the release by a gh of the test's own.
func TestTheActionAnnotatesTheLineToBlame(t *testing.T) {
	for _, tool := range []string{"jq", "shasum"} {
		needTool(t, tool)
	}
	var action struct {
		Runs struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(read(t, "../../action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	p, runner := newProject(t), t.TempDir()
	root, _ := filepath.Abs("../..")
	program, _ := os.Executable()
	gh := "#!/bin/sh\nln -sf " + report.Command(program) + " settle && tar -czf settle_linux_amd64.tar.gz settle && rm settle && shasum -a 256 *.tar.gz >checksums.txt\n"
	if err := os.WriteFile(filepath.Join(runner, "gh"), []byte(gh), 0o700); err != nil {
		t.Fatal(err)
	}
	p.env = append(p.env, "PATH="+runner+":"+os.Getenv("PATH"), "GITHUB_ACTION_PATH="+root, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_TEMP="+runner,
		"GITHUB_PATH="+runner+"/path", "GITHUB_STEP_SUMMARY="+runner+"/summary", "VERSION=", "SINCE=HEAD", "ARGS=--cases 3 --workers 1")
	p.edit(`Name: "web", `, `Name: "web", WorkingDir: "/srv", `)

	var script strings.Builder
	for _, step := range action.Runs.Steps {
		fmt.Fprintf(&script, "%s\n[ ! -f \"$GITHUB_PATH\" ] || PATH=$(cat \"$GITHUB_PATH\"):$PATH\n", step.Run)
	}
	log, _ := p.run(1, "set -e\n"+script.String())
	annotation := regexp.MustCompile(`(?m)^::error file=(.*),line=(\d+),title=settle upgrade-\w+::.`).FindStringSubmatch(log)
	if annotation == nil {
		t.Fatalf("there is no annotation in:\n%s", log)
	}
	blamed, _ := p.run(0, "sed -n "+annotation[2]+"p "+annotation[1])
	expectIn(t, blamed, "CreateOrUpdate")
	expectIn(t, read(t, runner, "summary"), "# settle: fail")
}
