package keep_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestEveryStagingModuleIsKept(t *testing.T) {
	path, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.GoMod}}", "k8s.io/kubernetes").Output()
	if err != nil {
		t.Fatal(err)
	}
	read := func(path string) string {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	imports, ours := read("keep.go"), read("../../../go.mod")
	staging := regexp.MustCompile(`(?m)^\t(k8s\.io/\S+) v0\.0\.0\b[^-]`).FindAllStringSubmatch(read(strings.TrimSpace(string(path))), -1)
	if len(staging) == 0 {
		t.Fatal("found no staging module in the go.mod of Kubernetes")
	}
	for _, match := range staging {
		module := match[1]
		if !strings.Contains(imports, `"`+module+`"`) && !strings.Contains(imports, `"`+module+"/") {
			t.Errorf("keep.go imports nothing from %s", module)
		}
		if !strings.Contains(ours, "\t"+module+" v") {
			t.Errorf("go.mod does not require %s", module)
		}
	}
}
