package docs_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestTheSimulatorAndTheScenariosImportNoEngine(t *testing.T) {
	const module = "github.com/settle/settle/"
	// These hold no knowledge of properties, searches or reports.
	leaves := []string{
		"bounded", "coverage", "document", "fieldpath", "keep", "native", "object", "podrefs", "progress", "runsecrets", "sandbox", "scratch", "secrets", "shape", "suggest",
	}
	out, err := exec.Command("go", "list", "-deps", "../sim/...", "../scenarios/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for imported := range strings.FieldsSeq(string(out)) {
		own, isOurs := strings.CutPrefix(imported, module)
		top, rest, _ := strings.Cut(own, "/")
		if isOurs && top != "sim" && top != "scenarios" && (top != "internal" || !slices.Contains(leaves, rest)) {
			t.Errorf("sim or scenarios imports %s", own)
		}
	}
}
