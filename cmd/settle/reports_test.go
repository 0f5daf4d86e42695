//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle/settle/internal/present/report"
)

func jenkinsWith(master string) string {
	return "apiVersion: jenkins.io/v1alpha2\nkind: Jenkins\nmetadata: {name: ci}\nspec:\n  master: " + master + "\n"
}

func groupWith(spec, role, pod string) string {
	return "apiVersion: workloads.x-k8s.io/v1alpha1\nkind: RoleBasedGroup\nmetadata: {name: chat}\nspec:\n  " + spec +
		"\n  roles:\n  - name: web\n    " + role + "\n    template:\n      spec:\n        " + pod + "\n        containers: [{name: web, image: 'web:1'}]\n"
}

func appWith(destination, options string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: blog}\nspec:\n  project: default\n" +
		"  source: {repoURL: 'https://git.example.com/blog.git', path: prod}\n  destination: " + destination +
		"\n  syncPolicy: {automated: {prune: true}, syncOptions: [" + options + "]}\n"
}

func pasted(manifests ...string) string {
	return "This goes wrong:\n\n```yaml\n" + strings.Join(manifests, "```\n\nand after the edit:\n\n```yaml\n") + "```\n"
}

func said(outcome *report.Outcome) string {
	all := outcome.Reasons
	for _, note := range outcome.Notes {
		all = append(all, note.Summary)
	}
	return strings.Join(all, "\n")
}

func TestWhatAReportNamesIsSupplied(t *testing.T) {
	s := newShell(t)
	s.write("volumes.txt", pasted(jenkinsWith(`{volumes: [{name: a, configMap: {name: roots}}, {name: b, persistentVolumeClaim: {claimName: <home>}},
    {name: c, secret: {secretName: jenkins-operator-credentials-ci}}]}`)))
	s.write("pod.txt", pasted(groupWith("", "", "serviceAccountName: runner\n        priorityClassName: urgent\n        initContainers: "+
		"[{name: a, image: a, env: [{name: A, valueFrom: {secretKeyRef: {name: login, key: user}}}]}]")))
	s.write("moved.txt", pasted(appWith("{name: in-cluster, namespace: east}", ""), appWith("{name: in-cluster, namespace: west}", "")))
	outcome := s.json(0, "settle replay volumes.txt pod.txt moved.txt")
	expect(t, "judged cases", outcome.Counts.Judged, 3)
	expectIn(t, said(outcome), "supplied an empty ConfigMap roots", "a PersistentVolumeClaim home", "a ServiceAccount runner", "a PriorityClass urgent",
		"a Secret login with made-up values", "a Namespace east", "a Namespace west")
	expect(t, "a Secret that the operator makes is supplied", strings.Contains(said(outcome), "credentials"), false)

	expect(t, "the property", only(t, s.json(1, "settle import volumes.txt | settle replay --defect upstream -")).Property, "converges")
	expect(t, "the property", only(t, s.json(1, "settle replay --defect upstream moved.txt")).Property, "fresh")
}

func TestNothingIsSuppliedWhereAScenarioExpectsItsAbsence(t *testing.T) {
	s := newShell(t)
	s.write("waits.yaml", `settle: 1
steps:
- apply: {apiVersion: jenkins.io/v1alpha2, kind: Jenkins, metadata: {name: ci}, spec: {master: {volumes: [{name: a, secret: {secretName: late}}]}}}
- expect: {kind: Pod, name: jenkins-ci, absent: true}
`)
	expect(t, "the notes mention a stand-in", strings.Contains(said(s.json(0, "settle replay waits.yaml")), "supplied"), false)
}

func TestWhatAReferenceOperatorLacksIsInconclusive(t *testing.T) {
	s := newShell(t)
	plain := groupWith("", "", "")
	for name, text := range map[string]string{
		"leaders.txt":    pasted(groupWith("", "workload: {apiVersion: leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet}", "")),
		"novel-kind.txt": pasted(groupWith("", "workload: {kind: CloneSet}", "")),
		"gang.txt":       pasted(plain, groupWith("podGroupPolicy: {volcanoScheduling: {queue: q}}", "", "")),
		"remote.txt":     pasted(appWith("{server: 'https://far.example.com', namespace: default}", "")),
		"version.txt":    pasted(strings.Replace(plain, "v1alpha1", "v1beta1", 1)),
		"set.txt":        pasted(strings.Replace(plain, "RoleBasedGroup", "RoleBasedGroupSet", 1)),
		"novel.txt":      pasted(plain, groupWith("", "warmPool: 2", "")),
	} {
		s.write(name, text)
	}
	outcome := s.json(3, "settle replay leaders.txt gang.txt remote.txt version.txt set.txt novel.txt novel-kind.txt")
	expect(t, "inconclusive cases", outcome.Counts.Inconclusive, 7)
	expect(t, "pointers to --main", strings.Count(strings.Join(outcome.Reasons, "\n"), "--main"), 7)
	expect(t, "advice to give --crd", strings.Contains(said(outcome), "--crd"), false)
	expectIn(t, said(outcome), "implement LeaderWorkerSet roles", "implement CloneSet roles", "changes only spec.podGroupPolicy", "does not implement other clusters",
		"implements only RoleBasedGroup v1alpha1, and line 4 has RoleBasedGroup v1beta1", "has RoleBasedGroupSet", "changes only fields that are not in the schema")

	// Beside an edit that has an effect, an ignored field is only noted.
	s.write("both.txt", pasted(plain, groupWith("podGroupPolicy: {}", "replicas: 2", "")))
	expectIn(t, said(s.json(0, "settle replay both.txt")), "without effect: spec.podGroupPolicy")
}

func TestAnotherReleasesCRDIsNotBlamedOnTheOperator(t *testing.T) {
	s := newShell(t)
	version := func(name, status string) string {
		return "  - {name: " + name + ", served: true, storage: " + map[bool]string{true: "true", false: "false"}[name == "v1alpha1"] +
			", subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {" +
			"spec: {type: object, x-kubernetes-preserve-unknown-fields: true}, status: {type: object, x-kubernetes-preserve-unknown-fields: true" + status + "}}}}}\n"
	}
	const head = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rolebasedgroups.workloads.x-k8s.io}
spec:
  group: workloads.x-k8s.io
  scope: Namespaced
  names: {kind: RoleBasedGroup, plural: rolebasedgroups}
  versions:
`
	group := groupWith("", "workload: {apiVersion: apps/v1, kind: StatefulSet}", "")
	s.write("later.yaml", head+version("v1alpha1", ", required: [phase], properties: {phase: {type: string}}")+version("v2", ""))
	s.write("first.yaml", group)
	s.write("second.yaml", strings.Replace(group, "v1alpha1", "v2", 1))
	outcome := s.json(3, "settle replay --crd later.yaml first.yaml second.yaml")
	expectIn(t, said(outcome), "first.yaml: the reference operator rbg does not fit the CRD", "implements only RoleBasedGroup v1alpha1, and not v2")

	// A CRD that fits hides no bug.
	s.write("loops.yaml", jenkinsWith("{volumes: [{name: a, hostPath: {path: /a}}]}"))
	s.write("same.yaml", read(t, "../../operator/jenkins/config/crd/jenkins.io_jenkins.yaml"))
	s.json(1, "settle replay --crd same.yaml --defect upstream loops.yaml")
}

func TestUpstreamJenkinsLoopsOnEveryServerDefault(t *testing.T) {
	s := newShell(t)
	sidecar := func(fields string) string {
		return "{containers: [{name: jenkins-master}, {name: side, image: side, " + fields + "}]}"
	}
	for field, spellings := range map[string][2]string{
		"defaultMode": {"{volumes: [{name: a, downwardAPI: {%}}]}", "defaultMode: 420"},
		"type":        {"{volumes: [{name: a, hostPath: {path: /a, %}}]}", "type: ''"},
		"apiVersion":  {sidecar("env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name, %}}}]"), "apiVersion: v1"},
		"scheme":      {sidecar("lifecycle: {preStop: {httpGet: {path: /, port: 80, %}}}"), "scheme: HTTP"},
	} {
		s.write("short-"+field+".yaml", jenkinsWith(strings.Replace(spellings[0], "%", "", 1)))
		s.write("spelt-"+field+".yaml", jenkinsWith(strings.Replace(spellings[0], "%", spellings[1], 1)))
	}
	findings := s.json(1, "settle replay --defect upstream short-*.yaml").Findings
	expect(t, "findings", len(findings), 4)
	for i, field := range []string{"apiVersion", "defaultMode", "scheme", "type"}[:len(findings)] {
		expectIn(t, string(findings[i].Property)+" "+strings.Join(findings[i].Fields, " "), "converges", field)
	}
	s.json(0, "settle replay --defect server-defaults spelt-*.yaml")
	s.json(0, "settle replay short-*.yaml")
}

func TestCompanionsInOtherFiles(t *testing.T) {
	s := newShell(t)
	if err := os.Mkdir(filepath.Join(s.dir, "case"), 0o755); err != nil {
		t.Fatal(err)
	}
	s.write("case/ci.txt", pasted(jenkinsWith("{volumes: [{name: a, configMap: {name: roots}}]}")))
	s.write("case/notes.txt", "Nothing but words.\n")
	s.write("case/roots.yaml", "Pulled: example.com/roots:1\nDigest: sha256:0\n---\n{}\n---\n"+
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: roots, uid: u-1, resourceVersion: '9'}}\n")
	for _, files := range []string{"case", "case/ci.txt case/roots.yaml", "--install case/roots.yaml case/ci.txt"} {
		outcome := s.json(1, "settle replay --defect upstream "+files)
		expect(t, files+": a stand-in is supplied", strings.Contains(said(outcome), "supplied"), false)
		expectIn(t, only(t, outcome).Reproduce, "--install case/roots.yaml")
	}
}

func TestAMisspeltEditIsNamedBriefly(t *testing.T) {
	s := newShell(t)
	const head = "- apply: {apiVersion: jenkins.io/v1alpha2, kind: Jenkins, metadata: {name: ci}, spec: "
	s.write("typo.yaml", "settle: 1\nsteps:\n"+head+"{}}\n"+head+"{mastr: {}}}\n")
	_, stderr := s.run(2, "settle replay typo.yaml")
	expect(t, "the error", stderr, "settle: typo.yaml: step 2: strict decoding error: unknown field \"spec.mastr\"\n")
}

func TestImportTakesASampleOfAnyCRD(t *testing.T) {
	s := newShell(t)
	s.write("report.txt", "It fails with\n\n```\napiVersion: example.com/v1\nkind: Widget\n...\n```\n")
	stdout, _ := s.run(0, "settle import --crd widgets.yaml --sample widget.yaml report.txt")
	expectIn(t, stdout, "colour: red")
	expect(t, "an operator is named", strings.Contains(stdout, "operator:"), false)
}
