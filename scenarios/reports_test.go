package scenarios

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/object"
)

// The tests here read public reports and CRDs from beside the repository, and skip without them.
const shared = "../../shared/"

func TestPublicReports(t *testing.T) {
	opts := ImportOptions{CRDs: loadCRDs(t, shared+"crds/*/crd.yaml")}
	read := func(name string) (Imported, error) {
		return Import(name, []byte(mustRead(t, shared+"reports/"+name+".txt")), opts)
	}
	for _, name := range []string{"jenkins-home-mount", "jenkins-priority-class", "jenkins-pull-policy"} {
		if _, err := read(name); !errors.Is(err, ErrNoManifest) {
			t.Errorf("%s: %v", name, err)
		}
	}

	got, err := read("rbg-no-rollout")
	var edits []string
	for _, objects := range applied(got.Cases) {
		for i := 1; i < len(objects); i++ {
			edits = append(edits, object.List(object.Differences(objects[i-1].Object, objects[i].Object)))
		}
	}
	const pod = "spec.roles[0].template.spec"
	if diff := cmp.Diff([]string{pod + ".containers[0].image", pod + ".containers[0].securityContext"}, edits); err != nil || len(got.Cases) != 2 || diff != "" {
		t.Error(err, len(got.Cases), diff)
	}
	if !strings.Contains(strings.Join(got.Notes, "\n"), "could also be "+pod+".securityContext") {
		t.Errorf("no note names the Pod's securityContext: %q", got.Notes)
	}

	got, err = read("gitops-failed-sync")
	if err != nil || len(got.Cases) != 1 || len(got.Cases[0].Steps) != 1 {
		t.Fatal(got.Notes, err)
	}
	at := func(path string) any {
		value, _ := fieldpath.MustParse(path).Get(got.Cases[0].Steps[0].Apply.Object)
		return value
	}
	if phase := at("status.operationState.phase"); phase != "Failed" {
		t.Errorf("the phase is %v", phase)
	}
	for _, path := range []string{"status.operationState.syncResult.source", "status.sync.comparedTo.source", "status.history[0].source"} {
		if diff := cmp.Diff(at("spec.source"), at(path)); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
	if values, _ := at("spec.source.helm.values").(string); !strings.Contains(values, "password: redacted0001\n") {
		t.Error("the password in the Helm values is not replaced")
	}
}

func TestPublicCRDsSurviveLostIndentation(t *testing.T) {
	checkDamages(t, loadCRDs(t, shared+"crds/*/crd.yaml"), slices.DeleteFunc(slices.Clone(damages), func(d damage) bool { return d.excuse != unsure }))
}
