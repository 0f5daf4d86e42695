//go:build unix

package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestBadInputIsNamed(t *testing.T) {
	s := newShell(t)
	s.write("prose.txt", "The Pod restarts again and again.\n")
	s.write("empty.txt", "\n")
	s.write("typo.yaml", "settle: 1\nsetps: []\n")
	s.write("profile.yaml", "settle: 1\noperator: rbg\nprofiles: [limit-rang]\nsteps: [{settle: true}]\n")
	s.write("rejected.yaml", strings.Replace(read(t, "testdata/jenkins.yaml"), "small", "Not_A_Name", 1))
	for line, want := range map[string]string{
		"replya":                                             "Did you mean this?",
		"replay":                                             "one or more files",
		"replay --defct x jenkins.yaml":                      "did you mean --defect?",
		"replay --operator jenkin jenkins.yaml":              "did you mean jenkins?",
		"replay --defect pul-policy jenkins.yaml":            "did you mean pull-policy?",
		"replay --profile limit-rang jenkins.yaml":           "did you mean limit-range?",
		"replay --server envtst jenkins.yaml":                "did you mean envtest?",
		"replay --server envtest jenkins.yaml":               "make envtest",
		"replay --defect dropped-event jenkins.yaml":         "one of rbg's",
		"replay --operator rbg --profile each jenkins.yaml":  "jenkins.yaml is for the operator jenkins",
		"replay --exec true --defect upstream jenkins.yaml":  "do not go with --exec",
		"replay --json jenkins.yaml missing.yaml":            "missing.yaml",
		"replay --operator jenkins --profile each empty.txt": "empty.txt is empty",
		"replay --operator jenkins prose.txt":                "settle replay --operator jenkins --profile each prose.txt",
		"replay --profile each - < prose.txt":                "standard input",
		"replay typo.yaml":                                   "typo.yaml:2",
		"replay profile.yaml":                                "profile.yaml",
		"replay rejected.yaml":                               "rejected.yaml",
		"replay --crd widgets.yaml widget.yaml":              "--exec",
		"import --crd widget.yaml widget.yaml":               "widget.yaml holds no CustomResourceDefinition",
		"fuzz":                                               "--operator",
		"fuzz --sample prose.txt":                            "prose.txt",
		"fuzz --operator rbg --cases 0":                      "more than zero",
		"fuzz --operator rbg --cases 1 --duration 1s":        "not both",
		"fuzz --operator rbg --shard 2/2":                    "I from 0",
		"fuzz --operator rbg --workers 0":                    "at least 1",
		"fuzz --operator rbg --out prose.txt":                "prose.txt",
		"report .":                                           "holds no campaign",
		"doctor":                                             "--exec",
		"list defcts":                                        "did you mean defects?",
	} {
		stdout, stderr := s.run(2, "settle "+line)
		expect(t, line+": standard output", stdout, "")
		expectIn(t, stderr, want)
	}
}

func TestEveryFileHasALimit(t *testing.T) {
	s := newShell(t)
	s.write("huge.txt", strings.Repeat("#", 16<<20+1))
	for _, line := range []string{
		"replay huge.txt", "replay - < huge.txt", "replay --crd huge.txt jenkins.yaml", "replay --install huge.txt jenkins.yaml", "replay --install - jenkins.yaml < huge.txt",
		"fuzz --sample huge.txt", "fuzz --settings huge.txt", "fuzz --operator rbg --known huge.txt",
	} {
		_, stderr := s.run(2, "settle "+line)
		expectIn(t, stderr, "over the limit of 16 MiB")
	}
}

func TestHabits(t *testing.T) {
	s := newShell(t)
	for line, want := range map[string]string{
		"--version":       "Kubernetes v1.",
		"help fuzz":       "Examples:",
		"completion bash": "__start_settle",
		"__complete replay --operator rbg --defect ''": "dropped-event",
		"list":                "always-pull-images",
		"list defects --json": `"upstream": true`,
		"import jenkins.yaml": "operator: jenkins",
		"import --crd widgets.yaml --seed 7 - < widget.yaml": "seed: 7",
	} {
		stdout, _ := s.run(0, "settle "+line)
		expectIn(t, stdout, want)
	}
}

// The manuals' sh blocks name files that a reader would have, so only their flags are checked.
// Their console blocks are run.
func TestManualsAreTrue(t *testing.T) {
	s := newShell(t)
	manuals := read(t, "../../README.md")
	for _, page := range []string{"command-line", "campaigns", "getting-started", "findings", "pull-requests", "real-operators"} {
		manuals += read(t, "../../docs", page+".md")
	}
	blocks := regexp.MustCompile("(?s)```(sh|console)\n(.*?)```").FindAllStringSubmatch(manuals, -1)
	checked := map[string]int{}
	for _, block := range blocks {
		if checked[block[1]]++; block[1] == "console" {
			line, want, _ := strings.Cut(strings.TrimPrefix(block[2], "$ "), "\n")
			stdout, _ := s.run(1, line)
			expectIn(t, stdout, strings.Split(want, "...\n")...)
			continue
		}
		for _, line := range regexp.MustCompile(`(?m)^settle [^#>\n]*`).FindAllString(block[2], -1) {
			s.run(0, line+" --help")
		}
	}
	if len(checked) != 2 {
		t.Errorf("found only the blocks %v", checked)
	}
}
