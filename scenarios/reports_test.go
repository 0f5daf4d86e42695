package scenarios

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/object"
)

// The tests here use the reference operators' CRDs, which are as large and as ambiguous as real ones.
const referenceCRDs = "../operator/*/config/crd/*.yaml"

func importReport(t *testing.T, name string) (Imported, error) {
	return Import(name, []byte(mustRead(t, "testdata/reports/"+name)), ImportOptions{CRDs: loadCRDs(t, referenceCRDs)})
}

func TestReportWithOnlyLogs(t *testing.T) {
	if _, err := importReport(t, "only-logs.txt"); !errors.Is(err, ErrNoManifest) || !strings.Contains(err.Error(), "a Helm command (line 3); logs (line 8)") {
		t.Error(err)
	}
}

func TestReportWithTwoFlatCases(t *testing.T) {
	got, err := importReport(t, "two-cases.txt")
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
}

func TestReportWithAFlatDump(t *testing.T) {
	got, err := importReport(t, "flat-dump.txt")
	if err != nil || len(got.Cases) != 1 || len(got.Cases[0].Steps) != 1 {
		t.Fatal(got.Notes, err)
	}
	at := func(path string) any {
		value, _ := fieldpath.MustParse(path).Get(got.Cases[0].Steps[0].Apply.Object)
		return value
	}
	if phase, values := at("status.operationState.phase"), at("spec.source.helm.values"); phase != "Failed" || values != "password: redacted0001\n" {
		t.Errorf("the phase is %v, and the values are %q", phase, values)
	}
	if diff := cmp.Diff(at("spec.source"), at("status.operationState.syncResult.source")); diff != "" {
		t.Error(diff)
	}
}

func TestLargeCRDsSurviveLostIndentation(t *testing.T) {
	checkDamages(t, loadCRDs(t, referenceCRDs), slices.DeleteFunc(slices.Clone(damages), func(d damage) bool { return d.excuse != unsure }))
}

func TestFragmentsReplaceWhatTheyConflictWith(t *testing.T) {
	const app = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  project: default\n" +
		"  source: {repoURL: r, path: p}\n  destination: {server: s, namespace: ns}\n  syncPolicy: {automated: {prune: true, selfHeal: true}}\n"
	const jenkins = "apiVersion: jenkins.io/v1alpha2\nkind: Jenkins\nmetadata: {name: j}\nspec:\n  master:\n    volumes: [{name: v, emptyDir: {}}]\n" +
		"    containers: [{name: c, readinessProbe: {httpGet: {port: 1}, periodSeconds: 5}}]\n"
	opts := ImportOptions{CRDs: loadCRDs(t, referenceCRDs), Samples: mustManifests(t, app)}
	for _, test := range []struct{ before, fragment, want, note string }{
		{"", "destination: {name: here, namespace: m}\n", with(app, "server: s, namespace: ns", "name: here, namespace: m"), "to replace spec.destination.server"},
		{"", "source:\n  repoURL: q\n  chart: c\n", with(app, "repoURL: r, path: p", "repoURL: q, chart: c"), "to replace spec.source.path"},
		{"", "sources:\n- repoURL: q\n", with(app, "source: {repoURL: r, path: p}", "sources: [{repoURL: q}]"), "to replace spec.source"},
		{"", "destination:\n  namespace: m\n", with(app, "ns}", "m}"), "kept spec.destination.server from the sample"},
		{"", "project: default\nsource: {repoURL: r, path: p}\ndestination: {server: s, namespace: ns}\nsyncPolicy: {automated: {selfHeal: true}}\n",
			with(app, "prune: true, ", ""), "to replace spec.syncPolicy.automated.prune"},
		{app, "automated: {prune: true, allowEmpty: true}\n", with(app, "prune: true", "prune: true, allowEmpty: true"), "an edit"},
		{jenkins, "readinessProbe:\n  tcpSocket: {port: 1}\n", with(jenkins, "httpGet", "tcpSocket"), "readinessProbe.httpGet"},
		{jenkins, "volumes:\n- name: v\n  hostPath: {path: /}\n", with(jenkins, "emptyDir: {}", "hostPath: {path: /}"), "volumes[0].emptyDir"},
	} {
		got, err := Import("issue.txt", []byte(test.before+"\nI wrote:\n"+fenced(test.fragment)), opts)
		if err != nil {
			t.Fatal(err)
		}
		steps, notes := got.Cases[0].Steps, strings.Join(got.Notes, "\n")
		if diff := cmp.Diff(mustManifests(t, test.want)[0], steps[len(steps)-1].Apply); diff != "" || !strings.Contains(notes, test.note) {
			t.Errorf("%swant the note %q in\n%s\n%s", test.fragment, test.note, notes, diff)
		}
	}
}
