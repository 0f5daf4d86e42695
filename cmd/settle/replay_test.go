//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/settle/settle/internal/present/report"
)

func TestReproduceLinesReproduce(t *testing.T) {
	s := newShell(t)
	const awkward = `-it's $(touch run) <b>.yaml`
	s.write(awkward, read(t, "testdata/jenkins.yaml"))
	const replay = "settle replay --defect pull-policy --profile always-pull-images --seed 5 "
	for _, line := range []string{
		replay + report.Command("./"+awkward),
		replay + "- < jenkins.yaml",
		"HOME=/dev/null XDG_CACHE_HOME=/dev/null " + replay + "- < jenkins.yaml",
	} {
		first := s.json(1, line)
		f := only(t, first)
		expect(t, "profiles", f.Profiles, []string{"always-pull-images"})
		expectIn(t, f.Fields[0], "imagePullPolicy")
		again := s.json(1, f.Reproduce)
		expect(t, f.Reproduce, only(t, again).Cause, f.Cause)
		expect(t, "the trace's hash", again.TraceHash, first.TraceHash)
	}
	s.run(1, "test -e run")
}

func TestReplayOfSeveralOperators(t *testing.T) {
	s := newShell(t)
	s.write("stated.yaml", "settle: 1\noperator: jenkins\nfails: {property: expect}\nsteps: [{expect: {kind: ConfigMap, name: settings}}]\n")
	s.write("settings.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}\n")
	outcome := s.json(1, "settle replay --defect pull-policy --html page.html jenkins.yaml rbg.yaml stated.yaml")
	expect(t, "cases", outcome.Cases, 3)
	expect(t, "the property", only(t, outcome).Property, "expect")
	expectIn(t, report.Remarks(outcome.Summary), "stated.yaml: this is the failure that the scenario states")
	expectIn(t, read(t, s.dir, "page.html"), "Timeline", "settle replay --operator jenkins --defect pull-policy stated.yaml")

	outcome = s.json(0, "settle replay --install settings.yaml stated.yaml")
	expectIn(t, report.Remarks(outcome.Summary), "it passes, but states that expect fails")
}

func TestOneInconclusiveCaseSpoilsAPass(t *testing.T) {
	s := newShell(t)
	s.write("restricted.yaml", read(t, "../../operator/jenkins/config/samples/plain.yaml"))
	s.write("app.yaml", strings.Replace(read(t, "../../operator/gitops/config/samples/directory.yaml"), "runAsNonRoot: true", "runAsNonRoot: false", 1))
	outcome := s.json(3, "settle replay --profile pod-security-restricted restricted.yaml app.yaml restricted.yaml")
	expect(t, "inconclusive cases", outcome.Counts.Inconclusive, 1)
	expectIn(t, strings.Join(outcome.Reasons, "\n"), "app.yaml: ")

	// Unless it comes from a profile that nobody named.
	outcome = s.json(0, "settle replay --profile each app.yaml")
	expectIn(t, report.Remarks(outcome.Summary), "could not be judged under pod-security-restricted")
}

func TestEachProfileForAReportWithNoManifest(t *testing.T) {
	s := newShell(t)
	s.write("report.txt", "The Pod restarts again and again.\n")
	outcome := s.json(1, "settle replay --sample jenkins.yaml --defect priority-class --profile each report.txt")
	expect(t, "profiles", only(t, outcome).Profiles, []string{"default-priority-class"})
	s.json(1, only(t, outcome).Reproduce)

	s.write("always.yaml", "settle: 1\noperator: jenkins\nsteps: [{expect: {kind: ConfigMap, name: settings}}]\n")
	expect(t, "profiles", only(t, s.json(1, "settle replay --profile each always.yaml")).Profiles, []string{})
}
