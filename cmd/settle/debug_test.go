//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// needTool skips a test whose program is missing, unless all of them are required, as in CI.
func needTool(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("SETTLE_REQUIRE_TOOLS") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

const twoImages = `settle: 1
steps:
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: correct-horse}}
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata: {name: ci}
      spec: {master: {containers: [{name: jenkins-master, image: "jenkins:1"}]}}
  - patch: {kind: Jenkins, name: ci, set: {"spec.master.containers[0].image": "jenkins:2"}}
`

func TestKubectlReadsAHeldCluster(t *testing.T) {
	needTool(t, "kubectl")
	s := newShell(t)
	s.write("case.yaml", twoImages)
	debug := s.command("exec settle debug case.yaml --step 2")
	keys, _ := debug.StdinPipe()
	output, _ := debug.StdoutPipe()
	if err := debug.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = debug.Process.Kill() }()
	lines := bufio.NewScanner(output)
	var export string
	awaitHold := func() (said string) {
		for !strings.Contains(said, "Press Enter") && lines.Scan() {
			if said += lines.Text() + "\n"; strings.Contains(lines.Text(), "export KUBECONFIG=") {
				export = lines.Text()
			}
		}
		if export == "" {
			t.Fatalf("it named no kubeconfig:\n%s", said)
		}
		return said
	}
	kubectl := func(status int, args string) string {
		stdout, stderr := s.run(status, export+"; kubectl "+args)
		return stdout + stderr
	}

	expectIn(t, awaitHold(), "step 2 is done", "run step 3 of 3")
	if pods := kubectl(0, "get pods"); !regexp.MustCompile(`jenkins-ci +1/1 +Running +0 +\d+[mh]`).MatchString(pods) {
		t.Errorf("the Pods are:\n%s", pods)
	}
	expectIn(t, kubectl(0, "describe pod jenkins-ci"), "jenkins:1", "Controlled By")
	expectIn(t, kubectl(1, "delete pod jenkins-ci"), "can only be read")
	expectIn(t, kubectl(1, "logs jenkins-ci"), "no container runs")
	expectIn(t, kubectl(1, "--token wrong get pods"), "logged in")

	_, _ = io.WriteString(keys, "\n")
	expectIn(t, awaitHold(), "step 3 is done", "Enter to end")
	expectIn(t, kubectl(0, "get pod jenkins-ci -o yaml"), "jenkins:2")
	_, _ = io.WriteString(keys, "\n")
	if err := debug.Wait(); err != nil {
		t.Error(err)
	}
	s.run(1, export+`; test -e "$KUBECONFIG"`)

	_, complaint := s.run(2, "settle debug case.yaml --step 4")
	expectIn(t, complaint, "the steps of case.yaml go from 1 to 3")
}

func TestADumpHasEveryStepAndNoSecret(t *testing.T) {
	s := newShell(t)
	s.write("case.yaml", twoImages)
	s.run(0, "settle replay case.yaml --dump dump")
	expectIn(t, read(t, s.dir, "dump/step-02.yaml"), "kind: Pod", "image: jenkins:1", "password: redacted")
	expectIn(t, read(t, s.dir, "dump/step-03.yaml"), "image: jenkins:2")
	expectIn(t, read(t, s.dir, "dump/operator.log"), "# step 3 is done")
	s.run(1, "grep -r -e correct-horse -e Y29ycmVjdC1ob3JzZ dump")

	s.write(filepath.Join("dump", "operator.log"), "mine")
	s.run(2, "settle replay case.yaml --dump dump")
	expect(t, "somebody's file", read(t, s.dir, "dump/operator.log"), "mine")
}
