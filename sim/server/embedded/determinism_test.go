package embedded_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/sim/server"
)

// versions matches a resourceVersion in an object, a message or a continue token.
var versions = regexp.MustCompile(`resourceVersion\\*":\\*"\d+|in record \(\d+|object meta: \d+|"continue":"[^"]*`)

const job = `{metadata: {name: j}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}}`

// transcript has every answer and change of a run that draws on all that is seeded.
func transcript(t *testing.T, seed uint64, now time.Time, extra ...string) []string {
	setup := objects(append([]string{node, labelled, priorityClass, limitRange, storageClass, policy, policyBinding,
		`{apiVersion: v1, kind: Namespace, metadata: {name: kube-system, labels: {a: b}}}`}, extra...)...)
	s := begin(t, embeddedServer, server.Setup{Seed: seed, Now: now, Objects: setup})
	var lines []string
	note := func(data []byte) { lines = append(lines, versions.ReplaceAllString(string(data), "")) }
	for _, step := range [][3]string{
		{"POST", core + "pods", pod("p")},
		{"POST", core + "pods?dryRun=All", pod("dry")},
		{"POST", core + "pods", strings.Replace(pod("x-"), "name:", "generateName:", 1)},
		{applyPatch, core + "pods/applied?fieldManager=m", pod("applied")},
		{"POST", core + "pods/p/binding", binding},
		{"POST", "/apis/policy/v1/namespaces/default/poddisruptionbudgets", `{metadata: {name: b}, spec: {selector: {}}}`},
		{mergePatch, "/apis/policy/v1/namespaces/default/poddisruptionbudgets/b/status", `{status: {observedGeneration: 1, disruptionsAllowed: 1}}`},
		{mergePatch, core + "pods/p/status", `{status: {phase: Running}}`},
		{"POST", core + "pods/p/eviction", `{apiVersion: policy/v1, kind: Eviction, metadata: {name: p}}`},
		{"POST", core + "services", `{metadata: {name: s}, spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}}`},
		{"POST", "/apis/batch/v1/namespaces/default/jobs", job},
		{"POST", "/api/v1/persistentvolumes", `{metadata: {name: v}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /v}}}`},
		{"POST", widgets, widget("w", "{}")},
		{"POST", widgets + "?dryRun=All", widget("dry", "{}")},
		{mergePatch, widgets + "/w/scale", `{spec: {replicas: 2}}`},
		{"POST", crds, sizedGadgets},
		{"POST", gadgets, gadget},
		{"POST", "/api/v1/namespaces", `{metadata: {name: other}}`},
		{"DELETE", "/api/v1/namespaces/other", ""},
		{"POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", "{}"},
		{"GET", "/apis/rbac.authorization.k8s.io/v1/clusterroles/view", ""},
		{"GET", crds, ""},
		{"GET", "/apis", ""},
		{"GET", "/api", ""},
	} {
		s.now = s.now.Add(time.Second)
		response := s.send(step[0], step[1], step[2])
		if response.Code >= 300 {
			t.Fatalf("%s %s: %s", step[0], step[1], response.Body)
		}
		note(response.Body)
	}
	for _, change := range s.changes() {
		data, err := json.Marshal(change)
		if err != nil {
			t.Fatal(err)
		}
		note(data)
	}
	return lines
}

func TestSameSeedSameBytes(t *testing.T) {
	// The first run serves its set-up, and the later ones replay it.
	unseen := `{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + fmt.Sprint("c", time.Now().UnixNano()) + `}}`
	served := transcript(t, 1, start, unseen)
	transcript(t, 2, start.Add(time.Hour), unseen)
	if diff := cmp.Diff(served, transcript(t, 1, start, unseen)); diff != "" {
		t.Error(diff)
	}
	year := `"` + time.Now().UTC().Format("2006-")
	for _, line := range served {
		if strings.Contains(line, year) {
			t.Errorf("a real time in %s", line)
		}
	}
}

// child runs the calling test alone in a new process, and returns all that it printed.
func child(t *testing.T, environment ...string) string {
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env = append(append(os.Environ(), childVariable+"=1"), environment...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestSameBytesInAnotherProcess(t *testing.T) {
	if os.Getenv(childVariable) == "" {
		// Here the set-up is replayed from another seed and time. In the child it is served.
		transcript(t, 8, start.Add(time.Hour))
	}
	digest := fmt.Sprintf("%x\n", sha256.Sum256([]byte(strings.Join(transcript(t, 7, start), "\n"))))
	if os.Getenv(childVariable) != "" {
		fmt.Print(digest)
	} else if got := child(t, "GOMAXPROCS=1"); !strings.HasPrefix(got, digest) {
		t.Errorf("got %s, want %s", got, digest)
	}
}

func TestRefusalsDoNotFollowMapOrder(t *testing.T) {
	s := begin(t, embeddedServer, server.Setup{})
	for range 50 {
		refusal := s.expect(422, "POST", widgets, `{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, labels: {a: "!", b: "?"}}}`)
		s.equal("first cause", strings.Contains(at(refusal, "details", "causes", 0, "message").(string), `"!"`), true)
		s.equal("first in the message", strings.Contains(at(refusal, "message").(string), `[metadata.labels: Invalid value: "!"`), true)
	}
}

func TestSeedsDiffer(t *testing.T) {
	drawn := func(seed uint64) []any {
		s := begin(t, embeddedServer, server.Setup{Seed: seed})
		p := s.create(core+"pods", strings.Replace(pod("x-"), "name:", "generateName:", 1))
		service := s.create(core+"services", `{metadata: {name: s}, spec: {type: NodePort, ports: [{port: 80}]}}`)
		j := s.create("/apis/batch/v1/namespaces/default/jobs", job)
		s.equal("selector of the Job", at(j, "spec", "selector", "matchLabels", "batch.kubernetes.io/controller-uid"), j.GetUID())
		s.ok("DELETE", core+"services/s", "")
		if again := s.create(core+"services", `{metadata: {name: s}, spec: {ports: [{port: 80}]}}`); again.GetUID() == service.GetUID() {
			t.Error("a Service that was created again has its old UID")
		}
		return []any{s.changes()[0].Object.GetUID(), p.GetName(), at(p, "spec", "volumes", 0, "name"), j.GetUID(), at(service, "spec", "clusterIP"), at(service, "spec", "ports", 0, "nodePort")}
	}
	other := drawn(2)
	for i, value := range drawn(1) {
		if value == other[i] {
			t.Errorf("both seeds give %v", value)
		}
	}
}

func TestManagedFieldsInVirtualTime(t *testing.T) {
	s := begin(t, embeddedServer, server.Setup{})
	managers := func(object *unstructured.Unstructured) (all []string) {
		for _, entry := range object.GetManagedFields() {
			all = append(all, fmt.Sprint(entry.Manager, " ", entry.Time.Sub(start)))
		}
		return all
	}
	// The server defaults within this atomic list, so each apply differs from what is stored until then.
	const statefulSet = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: o}, spec: {selector: {matchLabels: {a: b}}, volumeClaimTemplates: [` + claim + `],
		template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: app}]}}}}`
	for uri, body := range map[string]string{"/apis/apps/v1/namespaces/default/statefulsets/o": statefulSet, widgets + "/o": widget("o", "{colour: red}")} {
		s.now = start
		s.send(applyPatch, uri+"?fieldManager=z", body)
		s.now = start.Add(time.Minute)
		body = strings.Replace(body, "{name: o}", "{name: o, labels: {a: b}}", 1)
		s.equal("managers", managers(s.ok(applyPatch, uri+"?fieldManager=a&force=true", body)), "[z 0s a 1m0s]")
		s.changes()
		s.now = start.Add(time.Hour)
		s.ok(applyPatch, uri+"?fieldManager=a&force=true", body)
		s.ok(mergePatch, uri, `{metadata: {labels: {a: b}}}`)
		s.expectChanges()
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	live := func(resets int) uint64 {
		for i := range resets {
			s := begin(t, embeddedServer, server.Setup{Seed: uint64(i), Objects: objects(node, policy, policyBinding)})
			s.create(core+"configmaps", `{metadata: {generateName: c-}}`)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapObjects
	}
	const resets = 1000
	if before, after := live(100), live(resets); after > before+resets {
		t.Errorf("live objects grew from %d to %d over %d resets", before, after, resets)
	}
}
