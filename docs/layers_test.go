package docs_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheSimulatorAndTheScenariosImportNoEngine(t *testing.T) {
	const module = "github.com/settle/settle/"
	out, err := exec.Command("go", "list", "-deps", "../sim/...", "../scenarios/...", "../internal/base/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for imported := range strings.FieldsSeq(string(out)) {
		own, isOurs := strings.CutPrefix(imported, module)
		top, _, _ := strings.Cut(own, "/")
		if isOurs && top != "sim" && top != "scenarios" && !strings.HasPrefix(own, "internal/base/") {
			t.Errorf("sim, scenarios or internal/base imports %s", own)
		}
	}
}
