package generate

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
)

const (
	ownSchema = `{type: object, required: [mode],
    x-kubernetes-validations: [{rule: "!has(self.region) || has(self.cloud) && self.cloud == 'public'"}],
    properties: {
      mode: {type: string, enum: [fast, safe, idle]},
      engine: {type: string, default: standard},
      cloud: {type: string}, region: {type: string},
      replicas: {type: integer, minimum: 1, default: 1},
      workers: {type: integer, minimum: 100, maximum: 130, multipleOf: 10},
      ticket: {type: string, pattern: "^[A-Z]{3}-[0-9]{2}$"},
      tenant: {type: string, x-kubernetes-validations: [{rule: "self == oldSelf"}]},
      backupSchedule: {type: string}, timeout: {type: string}, diskSize: {type: string},
      tags: {type: array, maxItems: 3, x-kubernetes-list-type: set, items: {type: string}},
      password: {type: object, required: [name, key], properties: {name: {type: string}, key: {type: string}}},
      peerRef: {type: object, properties: {name: {type: string}}},
      resources: {type: object, properties: {
        limits: {type: object, additionalProperties: {x-kubernetes-int-or-string: true}},
        requests: {type: object, additionalProperties: {x-kubernetes-int-or-string: true}}}},
      stages: {type: array, items: {type: object, required: [name], properties: {
        name: {type: string}, retries: {type: integer}, dependsOn: {type: array, items: {type: string}}}}}}}`
	ownSpec = `{mode: safe, replicas: 2, tenant: one, diskSize: 2Gi, tags: [a, b], resources: {limits: {cpu: "1"}},
      stages: [{name: build, retries: 2}, {name: ship, dependsOn: [build]}]}`
)

func TestEveryOperationDoesWhatItSays(t *testing.T) {
	g := mustNew(t, widgets(t, ownSchema, ownSpec))
	k := g.kinds[0]
	all := func(tr transition, ok func(old, now any) bool) bool {
		for _, path := range tr.Paths {
			if !ok(valueAt(tr.old, path), valueAt(tr.now, path)) {
				return false
			}
		}
		return true
	}
	size := func(o object) int { return len(jsonText(o)) }
	sameOnServer := func(tr transition) bool {
		return tr.Effect == Neutral && equal(k.defaulted(tr.old), k.defaulted(tr.now))
	}
	holds := map[string]func(transition) bool{
		"set":    func(tr transition) bool { return size(tr.now) > size(tr.old) },
		"append": func(tr transition) bool { return size(tr.now) > size(tr.old) },
		"remove": func(tr transition) bool { return size(tr.now) < size(tr.old) },
		"change": func(tr transition) bool { return !equal(tr.old, tr.now) },
		"revert": func(tr transition) bool { return !equal(tr.old, tr.now) },
		"reorder": func(tr transition) bool {
			return all(tr, func(old, now any) bool { return grew(old, now) && grew(now, old) })
		},
		"scale": func(tr transition) bool {
			return tr.Effect == Scale && fmt.Sprint(tr.Paths) == "[spec.replicas]"
		},
		"spell-default": func(tr transition) bool { return sameOnServer(tr) && size(tr.now) > size(tr.old) },
		"drop-default":  func(tr transition) bool { return sameOnServer(tr) && size(tr.now) < size(tr.old) },
		"respell": func(tr transition) bool {
			return tr.Effect == Neutral && all(tr, func(old, now any) bool { return !exceeds(old, now) && !exceeds(now, old) })
		},
		"empty": func(tr transition) bool {
			return tr.Effect == Unknown && all(tr, func(old, now any) bool {
				return slices.Contains([]string{"null[]", "[]null", "null{}", "{}null"}, jsonText(old)+jsonText(now))
			})
		},
	}
	seen := map[string]bool{}
	for _, c := range campaign(g, 400) {
		var states []any
		for _, tr := range transitions(c) {
			seen[tr.Op] = true
			if holds[tr.Op] == nil || !holds[tr.Op](tr) || tr.Op == "revert" && !contains(states, tr.now) {
				t.Errorf("not a %s (%v):\n%s\n%s", tr.Op, tr.Effect, jsonText(tr.old), jsonText(tr.now))
			}
			states = append(states, tr.old)
		}
	}
	if got, want := sortedKeys(seen), sortedKeys(holds); !slices.Equal(got, want) {
		t.Errorf("saw %v, want %v", got, want)
	}
}

func TestValuesFitTheSchemaAndTheName(t *testing.T) {
	formats := map[string]string{
		"mode": "fast|safe|idle", "replicas": "[1-4]", "workers": "1[0-3]0", "ticket": "[A-Z]{3}-[0-9]{2}",
		"backupSchedule": `(\S+ ){4}\S+`, "timeout": `\d+[sm]`, "diskSize": `\d+Gi`, "engine": "standard", "region": ".+",
	}
	seen := map[string]bool{}
	for _, c := range campaign(mustNew(t, widgets(t, ownSchema, ownSpec)), 300) {
		for _, tr := range transitions(c) {
			spec, before := asObject(tr.now["spec"]), asObject(tr.old["spec"])
			for name, format := range formats {
				if v := spec[name]; v != nil {
					seen[name] = true
					if !regexp.MustCompile("^(" + format + ")$").MatchString(fmt.Sprint(v)) {
						t.Errorf("%s is %v", name, v)
					}
				}
			}
			if spec["region"] != nil && spec["cloud"] != "public" || spec["tenant"] != nil && before["tenant"] != nil && spec["tenant"] != before["tenant"] {
				t.Errorf("a CEL rule is broken by %s", jsonText(spec))
			}
			for _, stage := range asList(spec["stages"]) {
				for _, name := range asList(dig(stage, "dependsOn")) {
					if name == nameOf(stage) || !contains(namesIn(spec["stages"]), name) {
						t.Errorf("%s depends on %s in %s", nameOf(stage), name, jsonText(spec["stages"]))
					}
				}
			}
			if ref := spec["password"]; ref != nil {
				seen["password"] = true
				if !slices.ContainsFunc(c.Objects[:len(c.Objects)-1], func(o *unstructured.Unstructured) bool {
					return o.GetKind() == "Secret" && o.GetName() == nameOf(ref) && dig(o.Object, "data", asString(dig(ref, "key"))) != nil
				}) {
					t.Errorf("no Secret for %v comes before the resource", ref)
				}
			}
		}
	}
	if len(seen) != len(formats)+1 {
		t.Errorf("only %v were generated", sortedKeys(seen))
	}
}

func TestFocusSweepsEveryLeaf(t *testing.T) {
	g := mustNew(t, widgets(t, ownSchema, ownSpec))
	edits := allTransitions(campaign(g, 3*len(g.Leaves())))
	for _, leaf := range patterns(g.Leaves()...) {
		if !slices.ContainsFunc(edits, func(tr transition) bool { return slices.ContainsFunc(tr.Paths, leaf.Covers) }) {
			t.Errorf("%s was never edited", leaf)
		}
	}
	if len(g.Leaves()) != 20 {
		t.Errorf("leaves: %d, %v", len(g.Leaves()), g.Leaves())
	}
}

// Go varies map order within a process too, so a second generator stands in for a second process.
func TestCasesDependOnSeedAlone(t *testing.T) {
	digest := func(reverse bool) [32]byte {
		config := widgets(t, templateSchema, templateSpec)
		config.Observed = [][]*unstructured.Unstructured{objectsIn(t, children)}
		if reverse {
			slices.Reverse(config.Observed[0])
		}
		return sha256.Sum256([]byte(jsonText(campaign(mustNew(t, config), 200))))
	}
	if digest(false) != digest(true) {
		t.Error("two generators disagree")
	}
}

func TestCasesUnderRapidCheck(t *testing.T) {
	config := widgets(t, templateSchema, templateSpec)
	original := config.Samples[0][0].DeepCopy()
	g := mustNew(t, config)
	rapid.Check(t, func(t *rapid.T) {
		c := g.Case(-1).Draw(t, "case")
		if len(c.Edits) < 1 || len(c.Edits) > 4 {
			t.Fatalf("%d edits", len(c.Edits))
		}
		for _, tr := range transitions(c) {
			if tr.old == nil || len(tr.Paths) == 0 {
				t.Fatalf("%s edits nothing", tr.Op)
			}
		}
		clear(c.Objects[len(c.Objects)-1].Object) // a case shares nothing with the next
	})
	if !equal(original, config.Samples[0][0]) {
		t.Error("the sample was altered")
	}
}

func TestRelatedObjectsStayRelated(t *testing.T) {
	config := widgets(t, ownSchema, ownSpec)
	config.Samples[0] = objectsIn(t, strings.Join([]string{
		widget("front", "{mode: fast, peerRef: {name: back}, password: {name: login, key: pin}}"),
		widget("back", "{mode: safe}"),
		"{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {pin: '1'}}",
	}, "---\n"))
	first, long := map[string]bool{}, false
	for _, c := range campaign(mustNew(t, config), 200) {
		var names []string
		for _, o := range c.Objects {
			if o.GetKind() == "Widget" {
				names = append(names, o.GetName())
			} else if names != nil {
				t.Fatalf("%s comes after a Widget", o.GetKind())
			}
		}
		if !slices.Contains(names, "back") {
			t.Fatalf("back was renamed: %v", names)
		}
		first[names[0]], long = true, long || len(names[0]+names[1]) > 36
		for _, tr := range transitions(c) {
			spec := tr.now["spec"]
			if nameOf(tr.now["metadata"]) != "back" && (nameOf(dig(spec, "peerRef")) != "back" || !equal(dig(spec, "password"), object{"name": "login", "key": "pin"})) {
				t.Fatalf("a reference broke: %s", jsonText(spec))
			}
		}
	}
	if !first["front"] || !first["back"] || !long {
		t.Errorf("created first: %v; a long name: %v", sortedKeys(first), long)
	}
}

const children = `
apiVersion: v1
kind: Pod
metadata: {name: demo-0, labels: {owned-by: demo, controller-revision-hash: abc}}
spec:
  volumes: [{name: home, emptyDir: {}}, {name: kube-api-access-x1}]
  containers:
  - name: app
    env: [{name: POD_ROLE, value: a}]
    ports: [{name: http, containerPort: 80}, {name: gossip, containerPort: 7946}]
    volumeMounts: [{name: home, mountPath: /home/app}, {name: kube-api-access-x1, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]
  - {name: reloader}
---
apiVersion: v1
kind: Service
metadata: {name: demo, labels: {exposes: demo}}
`

func TestObservedNamesCollide(t *testing.T) {
	config := widgets(t, templateSchema, templateSpec)
	config.Observed = [][]*unstructured.Unstructured{objectsIn(t, children)}
	text := jsonText(campaign(mustNew(t, config), 600))
	for name, want := range map[string]bool{
		`"home"`: true, `"/home/app"`: true, `"POD_ROLE"`: true, `"gossip"`: true, `7946`: true, `"reloader"`: true, `"owned-by"`: true,
		"kube-api-access": false, "/var/run/secrets": false, "controller-revision-hash": false,
	} {
		if strings.Contains(text, name) != want {
			t.Errorf("%s is used: %v, want %v", name, !want, want)
		}
	}
}

func TestOrdinaryFeaturesComeUpOften(t *testing.T) {
	const container, cases = "spec.template.spec.containers[0].", 1500
	edited := func(tr transition, path string) bool {
		return tr.Effect == Effective && !equal(get(tr.old, path), get(tr.now, path))
	}
	wanted := map[string]struct {
		oneIn int
		in    func(transition) bool
	}{
		"a new image while a probe is partial": {60, func(tr transition) bool {
			return edited(tr, container+"image") && slices.ContainsFunc([]string{"readinessProbe", "livenessProbe", "startupProbe"}, func(probe string) bool {
				return get(tr.now, container+probe) != nil && get(tr.now, container+probe+".successThreshold") == nil
			})
		}},
		"a security context alone": {15, func(tr transition) bool { return edited(tr, container+"securityContext") }},
		"a mount":                  {15, func(tr transition) bool { return edited(tr, container+"volumeMounts") }},
		"an env entry removed": {60, func(tr transition) bool {
			return len(asList(get(tr.now, container+"env"))) < len(asList(get(tr.old, container+"env")))
		}},
		"a sidecar":       {20, func(tr transition) bool { return get(tr.now, "spec.template.spec.containers[1]") != nil }},
		"scaling":         {15, func(tr transition) bool { return tr.Effect == Scale }},
		"a neutral edit":  {3, func(tr transition) bool { return tr.Effect == Neutral }},
		"a label on a CR": {25, func(tr transition) bool { return get(tr.now, "metadata.labels") != nil }},
	}
	drawn := campaign(mustNew(t, widgets(t, templateSchema, templateSpec)), cases)
	for _, name := range sortedKeys(wanted) {
		hits := 0
		for _, c := range drawn {
			if slices.ContainsFunc(transitions(c), wanted[name].in) {
				hits++
			}
		}
		if t.Logf("%s: %d of %d cases", name, hits, cases); hits*wanted[name].oneIn < cases {
			t.Errorf("%s: want one case in %d", name, wanted[name].oneIn)
		}
	}
}
