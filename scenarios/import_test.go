package scenarios

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	header = "apiVersion: example.com/v1\nkind: Shop\nmetadata:\n  name: demo\n"
	shop   = header + `spec:
  tiers:
  - name: web
    replicas: 2
    pod:
      containers:
      - name: app
        image: app:1
`
	secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\ntype: Opaque\n"
)

var (
	edited = with(shop, "app:1", "app:2")
	sample = with(shop, "demo", "sample")
)

func with(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func eachLine(text string, change func(i int, line string) string) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = change(i, line)
	}
	return strings.Join(lines, "\n") + "\n"
}

func prefixed(prefix, text string) string {
	return eachLine(text, func(_ int, line string) string { return prefix + line })
}

func flat(text string) string {
	return eachLine(text, func(_ int, line string) string { return strings.TrimLeft(line, " ") })
}

func fenced(text string) string { return "```yaml\n" + text + "```\n" }

func stream(documents ...string) string { return strings.Join(documents, "---\n") }

func mustManifests(t testing.TB, text string) []*unstructured.Unstructured {
	t.Helper()
	objects, err := Manifests("want", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func loadCRDs(t testing.TB, pattern string) []*apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	files, _ := filepath.Glob(pattern) // the patterns are constants
	if len(files) == 0 {
		t.Fatalf("nothing at %s", pattern)
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, file := range files {
		crd := new(apiextensionsv1.CustomResourceDefinition)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(mustManifests(t, mustRead(t, file))[0].Object, crd); err != nil {
			t.Fatal(err)
		}
		crds = append(crds, crd)
	}
	return crds
}

func mustRead(t testing.TB, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func shopOptions(t testing.TB) ImportOptions {
	return ImportOptions{CRDs: loadCRDs(t, "testdata/crd.yaml"), Samples: mustManifests(t, sample)}
}

func applied(cases []Scenario) [][]*unstructured.Unstructured {
	objects := make([][]*unstructured.Unstructured, len(cases))
	for i, s := range cases {
		for _, step := range s.Steps {
			objects[i] = append(objects[i], step.Apply)
		}
	}
	return objects
}

func asJSON(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// importTest is a text, the manifests of each case that it holds, and part of a note.
type importTest struct {
	name, text string
	want       []string
	note       string
}

func one(documents ...string) []string { return []string{stream(documents...)} }

func importTests(t testing.TB) []importTest {
	dumped := func(manifest, live string) string {
		annotation := asJSON(t, mustManifests(t, manifest)[0].Object)
		return with(live, "  name: demo\n", "  name: demo\n  uid: u-1\n  generation: 7\n  annotations:\n"+
			"    kubectl.kubernetes.io/last-applied-configuration: |\n      "+annotation+"\n") + "  mode: Open\n"
	}
	item := func(manifest string) string { return "-" + prefixed("  ", manifest)[1:] }
	child := "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web-0\n  uid: u-2\n  ownerReferences:\n  - {kind: Shop, name: demo}\n"
	const privileged = "        securityContext:\n          runAsUser: 0\n"
	const motto = header + "spec:\n  motto: |\n    Buy now\n\n    # or later\n  paused: true\n"
	const folded = header + "spec:\n  motto: the best shop for miles around and\n    the only one\n  paused: true\n"
	const labelled = header + "spec:\n  extra:\n    a: b\n    kind: web\n    metadata:\n      c: d\n"
	const tier = "  - name: db\n    pod:\n      containers:\n      - name: db\n        image: db:1\n"
	return []importTest{
		{"edit and revert", stream(shop, edited, shop), one(shop, edited, shop), ""},
		{"comments do not part manifests", stream(shop, "# Case 2: create\n"+shop), one(shop, shop), ""},
		{"empty documents", "---\n---\n# Source: a.yaml\n" + shop + "...\n---\n", one(shop), ""},
		{"unknown field", shop + "  colour: red\n", one(shop), `:13: Shop "demo": dropped spec.colour, which is not in the schema`},
		{"well-formed smart quotes", shop + "  motto: “hi”\n", one(shop + "  motto: “hi”\n"), ":13: kept the smart quotes"},
		{"list", "apiVersion: v1\nitems:\n" + item(shop) + item(child) + "kind: List\n", one(shop), `:15: left out the dump of a child, Pod "web-0"`},
		{"list after a prompt", fenced("$ kubectl get shop -o yaml\napiVersion: v1\nitems:\n" + item(shop) + "kind: List\nmetadata:\n  resourceVersion: ''\n"), one(shop), ""},
		{"list cut off", "$ kubectl get shop -o yaml\napiVersion: v1\nitems:\n" + item(shop), one(shop), ""},
		{"flat list", flat("apiVersion: v1\nitems:\n" + item(secret) + item(shop) + "kind: List\nmetadata:\n  resourceVersion: \"\"\n"), one(secret, shop), "rebuilt"},
		{"dump", dumped(shop, shop) + "status:\n  phase: Failed\n  observedGeneration: 7\n",
			one(shop + "status:\n  phase: Failed\n  observedGeneration: 1\n"), "resumes from the state shown"},
		{"dumps around kubectl edit", "$ kubectl get\n" + dumped(shop, shop) + "$ kubectl get\n" + dumped(shop, edited), one(shop, edited), "an edit"},
		{"dump edited by hand", dumped(shop, edited), one(shop), "other values than the annotation at spec.tiers[0].pod.containers[0].image"},
		{"dump from metadata on", "It is:\n\n" + shop[strings.Index(shop, "metadata"):], one(shop), ":3: the kind is missing"},
		{"no apiVersion", shop[strings.Index(shop, "kind"):], one(shop), "apiVersion is missing"},
		{"no separators", secret + "\n" + shop + edited, one(secret, shop, edited), ""},
		{"no separators, flat", flat(secret + shop + edited), one(secret, shop, edited), "rebuilt"},
		{"files joined without a line end", strings.TrimSpace(shop) + edited, one(shop, edited), ""},
		{"prose that parses", "My manifest:\n" + shop + "Kubernetes version: 1.30\n", one(shop), ""},
		{"logs in the fence", fenced(shop + "\nerror: no such thing here\n{\"level\":\"info\"}\n"), one(shop), ""},
		{"remark inside", with(shop, "    pod:", "(this is the odd part)\n    pod:"), one(shop), ":9: left out this line"},
		{"one line", "I use `" + strings.ReplaceAll(strings.TrimSpace(flat(shop)), "\n", " ") + "` and it breaks.", one(shop), "rebuilt"},
		{"nearest reading", flat(shop + privileged), one(shop + privileged),
			`:13: ambiguous without indentation: read "securityContext" as spec.tiers[0].pod.containers[0].securityContext; it could also be spec.tiers[0].pod.securityContext`},
		{"only the outer reading fits", flat(shop + "      securityContext:\n        fsGroup: 1\n"), one(shop + "      securityContext:\n        fsGroup: 1\n"), ""},
		{"a label named kind, flat", flat(labelled), one(labelled), ""},
		{"second tier, flat", flat(shop + tier), one(shop + tier), ""},
		{"bullet after a list", flat(shop+"        args:\n        - -v\n") + "- Wait for the Pods\n", one(shop + "        args:\n        - -v\n"), ""},
		{"text, flat", flat(motto), one(motto), ":6: took the next 3 lines as the text of spec.motto"},
		{"folded, flat", flat(folded), one(folded), ""},
		{"misindented line", with(shop, "    replicas", "   replicas"), one(shop), ":8: not valid YAML"},
		{"first line trimmed", "```\n" + strings.TrimSpace(prefixed("    ", shop)) + "\n```", one(shop), "lined the first line up"},
		{"elision at the margin", with(shop, "spec:", "...\nspec:"), one(shop), ":5: something is left out"},
		{"elided edit", fenced(shop) + "Change it:\n" + fenced(with(edited, "    replicas: 2", "    ....")), one(shop, edited), "took what is left out from line 2"},
		{"elided spec", header + "spec:\n  ...\n  paused: true\n", one(shop + "  paused: true\n"), `from the sample "sample"`},
		{"marks", fenced(with(shop, "demo", "<my shop>", "2", "xxxx") + "  motto: ***\n"),
			one(with(shop, "demo", "my-shop", "    replicas: 2\n", "") + "  motto: '***'\n"), "left out spec.tiers[0].replicas"},
		{"variables", "cat <<EOF | kubectl apply -f -\n" + with(shop, "demo", "${NAME}") + "EOF\n", one(with(shop, "demo", "name")), "variable"},
		{"diff", "```diff\n" + with(prefixed(" ", shop), "         image: app:1", "-        image: app:1\n+        image: app:2") + "```\n", one(shop, edited), ""},
		{"diff by hand", with(shop, "        image: app:1", "-       image: app:1\n+       image: app:2"), one(shop, edited), ""},
		{"hunk", shop + "\n--- a/shop.yaml\n+++ b/shop.yaml\n@@ -8,3 +8,2 @@\n   - name: web\n-    replicas: 2\n", one(shop, with(shop, "    replicas: 2\n", "")), ""},
		{"hunk that dedents", shop + "\n@@ -11,2 +11,3 @@\n       - name: app\n         image: app:1\n+  paused: true\n", one(shop, shop+"  paused: true\n"), ""},
		{"fragment from spec", "I set\n\nspec:\n  paused: true\n", one(sample + "  paused: true\n"), `:3: laid this fragment over the sample Shop "sample"`},
		{"deep fragment", fenced("securityContext:\n  privileged: true\n"), one(sample + "        securityContext:\n          privileged: true\n"), "at spec.tiers[0].pod.containers[0]"},
		{"deep fragment, flat", fenced("env:\n- name: A\nvalue: b\n"), one(sample + "        env:\n        - {name: A, value: b}\n"), "rebuilt"},
		{"fragment in two places", fenced("securityContext:\n  runAsUser: 0\n"), one(sample + "      securityContext:\n        runAsUser: 0\n"), "ambiguous: it also fits at spec.tiers[0].pod.containers[0]"},
		{"fragment of another container", fenced("containers:\n- name: mine\n  args: [a]\n"), one(with(sample, "name: app", "name: mine") + "        args: [a]\n"), ""},
		{"fragment as an edit", shop + "\nThen I change it to\n" + fenced("image: app:2\n"), one(shop, edited), "an edit"},
		{"patch command", shop + `$ kubectl patch shop demo --type merge -p '{"spec":{"paused":true}}'`, one(shop, shop+"  paused: true\n"), ""},
		{"other command", shop + "$ kubectl delete pod web-0\n", one(shop), ":13: left out the command kubectl delete"},
		{"quoted reply", shop + "Update to\n" + edited + "\n" + prefixed("> ", shop), one(shop, edited), "asks for nothing"},
		{"second create", "1. Create it\n" + secret + shop + "2. Update it\n" + edited + "3. Create a shop like this\n" + edited,
			[]string{stream(secret, shop, edited), stream(secret, edited)}, ":32: took this to start case 2"},
		{"create another", "Create one\n" + shop + "Create another one\n" + sample, one(shop, sample), ""},
		{"numbered case that edits", "## Case 1\n" + shop + "Edit:\n" + edited + "## Case 2\nInstead set\n" + fenced("paused: true\n"),
			[]string{stream(shop, edited), stream(shop, shop+"  paused: true\n")}, "also starts with"},
		{"issue JSON", asJSON(t, map[string]any{"title": "t", "body": "See\r\n" + fenced(shop), "comments": []any{map[string]any{"body": edited}}}), one(shop, edited), "JSON"},
		{"issue JSON in a fence", "```json\n{\"body\": " + asJSON(t, shop) + ",}\n```", one(shop), "JSON"},
		{"log line cut short", "{\"msg\":\"oh\n" + shop, one(shop), ""},
		{"cut by a stray fence", shop + "    ```\n  paused: true\n", one(shop, shop+"  paused: true\n"), ":13: not valid YAML from here on"},
		{"kind without a CRD beside", "See\n" + shop + with(shop, "Shop", "Mall"), one(shop), `:14: left out the kind "Mall"`},
		{"secret", stream(secret+"data:\n  password: aHVudGVyMg==\n", shop), one(secret+"data:\n  password: cmVkYWN0ZWQwMDAx\n", shop), "replaced the secrets in data.password"},
		{"misspelt field", "See\n" + fenced(with(shop, "replicas", "replcas")), one(with(shop, "    replicas: 2\n", "")),
			`:10: Shop "demo": dropped spec.tiers[0].replcas, which is not in the schema: did you mean "replicas"?`},
		{"unknown field, flat", flat(shop + "        colour: red\n"), one(shop), ":13: Shop \"demo\": dropped spec.tiers[0].pod.containers[0].colour"},
		{"unknown field of a built-in kind", stream(secret+"colour: red\n", shop), one(secret, shop), `:6: Secret "login": dropped colour`},
		{"unknown key in a fragment", fenced("env:\n- name: A\n  value: b\n  colour: red\n"), one(sample + "        env: [{name: A, value: b}]\n"),
			":5: Shop \"sample\": dropped spec.tiers[0].pod.containers[0].env[0].colour"},
		{"unknown key first in a fragment", fenced("colour: red\npaused: true\nmotto: hi\n"), one(sample + "  paused: true\n  motto: hi\n"), ":2: Shop \"sample\": dropped spec.colour"},
		{"misindented line beside an unknown key", with(shop, "    replicas", "     replicas", "  tiers:", "  pace:\n    step: 1\n  tiers:"), one(shop), ":6: Shop \"demo\": dropped spec.pace"},
		{"wrapped line in a fragment", fenced("env:\n- name: A\n  value: -a\n-b\nc\n- name: D\n"), one(sample + "        env: [{name: A, value: -a -b c}, {name: D}]\n"), ":6: took this line for the end"},
		{"wrapped line before a key", fenced("args:\n  - -a\n-b\nimage: app:2\n"), one(with(sample, "app:1", "app:2") + "        args: [-a -b]\n"), ":4: took this line for the end"},
		{"wrapped in a word", with(shop, "name: app", "name: a\npp"), one(shop), ":12: took this line for the end"},
		{"wrapped in quotes", fenced(header + "spec:\n  motto: 'buy\nit now'\n  paused: true\n"), one(header + "spec: {motto: buy it now, paused: true}\n"), "wrapped"},
		{"wrapped flag at the end", fenced(shop + "  motto: -a\n-b\n"), one(shop + "  motto: -a -b\n"), ":15: took this line for the end"},
		{"lost quotes in a fragment", fenced("env:\n- name: A\n  value: 4.10\n"), one(sample + "        env: [{name: A, value: '4.10'}]\n"), ":4: "},
		{"wrapped last line", fenced(shop + "  motto: buy\nnow\n"), one(shop + "  motto: buy\n"), ":15: left out the text from this line on"},
		{"lost quotes and dash", fenced(shop + "        env:\n          name: A\n  motto: 1.10\n  paused: 'true'\n"),
			one(shop + "        env: [{name: A}]\n  motto: '1.10'\n  paused: true\n"), `:16: Shop "demo": gave spec.motto the type`},
		{"required field", fenced(with(shop, "- name: web\n    replicas", "- replicas")), one(shop), "took spec.tiers[0].name, which its schema requires"},
		{"lower-case kinds", stream(with(secret, "Secret", "secret"), shop, with(edited, "Shop", "shop")), one(secret, shop, edited), `:20: read the kind "shop"`},
		{"plural kind, flat", flat(with(shop, "Shop", "shops")), one(shop), `read the kind "shops"`},
		{"manifest of another add-on", stream(shop, with(header, "example.com", "other.org", "Shop", "Monitor")), one(shop), `:14: left out the kind "Monitor"`},
		{"empty map and Helm's banner", stream("Pulled: example.com/shop:1\nDigest: sha256:0\n", "{}\n", shop, edited, edited), one(shop, edited, edited), ""},
		{"kind before apiVersion", fenced(with(shop, "apiVersion: example.com/v1\nkind: Shop", "kind: Shop\napiVersion: example.com/v1")), one(shop), ""},
		{"kind before apiVersion, flat", flat(with(shop, "apiVersion: example.com/v1\nkind: Shop", "kind: Shop\napiVersion: example.com/v1")), one(shop), ""},
		{"hidden names", fenced(with(shop, "web", "<My tier>", "name: app", "name: app-${ENV}")), one(with(shop, "web", "my-tier", "name: app", "name: app-env")), "made a valid name of"},
		{"fragment of another tier", fenced("tiers:\n- name: mine\n"), one(with(sample, "web", "mine", "    replicas: 2\n", "")), "to replace spec.tiers[0].replicas"},
		{"prose that is not UTF-8", "Voil\xe0\n" + shop, one(shop), ""},
	}
}

func TestImport(t *testing.T) {
	opts := shopOptions(t)
	for _, test := range importTests(t) {
		t.Run(test.name, func(t *testing.T) {
			got, err := Import("issue.txt", []byte(test.text), opts)
			if err != nil {
				t.Fatalf("%v\n%s", err, test.text)
			}
			var want [][]*unstructured.Unstructured
			for _, text := range test.want {
				want = append(want, mustManifests(t, text))
			}
			notes := strings.Join(got.Notes, "\n")
			if diff := cmp.Diff(want, applied(got.Cases)); diff != "" || !strings.Contains(notes, test.note) {
				t.Errorf("want the note %q in\n%s\n%s", test.note, notes, diff)
			}
		})
	}
	if diff := cmp.Diff(mustManifests(t, sample), opts.Samples); diff != "" {
		t.Errorf("the sample was changed: %s", diff)
	}
}

func TestImportSaysWhatATextIsInstead(t *testing.T) {
	opts := shopOptions(t)
	for text, want := range map[string]string{
		"":                          "the text is empty",
		"It broke.\nversion: 1.2\n": "only prose",
		"replicaCount: 2\nimage:\n  repository: app\n  tag: v1\n":                                                               "Helm values (line 1)",
		"My values.yaml:\n" + fenced("securityContext:\n  runAsUser: 0\n"):                                                      "Helm values (line 3): render the chart",
		"Name:         demo\nNamespace:    default\nAPI Version:  example.com/v1\nKind:         Shop\nSpec:\n  Paused:  true\n": "kubectl describe output (line 2)",
		with(shop, "Shop", "Mall"):             `the kind "Mall" of "example.com/v1", which has no CRD here (line 1): use one of Shop`,
		with(shop, "example.com", "other.org"): "which has no CRD here (line 1): give its CRD",
		flat(with(shop, "Shop", "Mall")):       `the kind "Mall"`,
		with(shop, "/v1", "/v2"):               "whose CRD serves only v1",
		secret:                                 `the built-in object Secret "login"`,
		"resource \"helm_release\" \"a\" {\n}": "Terraform",
		"local shop = import 'a.libsonnet';":   "Jsonnet",
		"helm install a b/c":                   "a Helm command",
		"kubectl apply -f shop.yaml":           "an install command",
		"[cr](https://example.com/files/1/a)":  "a link to an attachment",
		"![image](a.png)":                      "a screenshot",
		fenced("spec:\n  other: {a: 1}\n"):     "a fragment that fits no known CRD",
	} {
		if _, err := Import("issue.txt", []byte(text), opts); !errors.Is(err, ErrNoManifest) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestFragmentNeedsOneKindAndASample(t *testing.T) {
	opts := shopOptions(t)
	mall := opts.CRDs[0].DeepCopy()
	mall.Spec.Names.Kind = "Mall"
	both := ImportOptions{CRDs: append(opts.CRDs, mall), Samples: mustManifests(t, stream(sample, with(sample, "Shop", "Mall")))}
	text := fenced("paused: true\n")
	for want, opts := range map[string]ImportOptions{"give a sample": {CRDs: opts.CRDs}, "fits both Shop and Mall": both} {
		if _, err := Import("issue.txt", []byte(text), opts); !errors.Is(err, ErrNoManifest) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if got, err := Import("issue.txt", []byte("My Mall has\n"+text), both); err != nil || got.Cases[0].Steps[0].Apply.GetKind() != "Mall" {
		t.Errorf("the kind that the text names was not taken: %v %v", got, err)
	}
}

func TestImportRefusesAnUnreadableEdit(t *testing.T) {
	for text, want := range map[string]string{
		shop + "Then:\n" + shop + "        image: hunter2\n":   `issue.txt:26: the key "image" appears twice`,
		stream(shop, with(edited, "Shop", "Shpo")):             `issue.txt:14: the kind "Shpo" of "example.com/v1" is unknown: did you mean "Shop"?`,
		stream(with(secret, "Secret", "Secrit"), shop):         `issue.txt:1: the kind "Secrit" of "v1" is not one of Kubernetes' own`,
		header + "spec:\n  motto: \"hunter2\n  paused: true\n": "not valid YAML",
		with(shop, "replicas: 2", "replicas: {{ .hunter2 }}"):  "issue.txt:8: a key is a map or a list",
	} {
		_, err := Import("issue.txt", []byte(text), shopOptions(t))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestACaseThatLacksAnEditIsIncomplete(t *testing.T) {
	for text, want := range map[string]string{
		stream(shop, shop+"  colour: red\n"):                 `at line 14, the edit of Shop "demo" changes only fields that are not in the schema`,
		stream(shop+"  colour: red\n", shop):                 `at line 15, the edit of Shop "demo" changes only fields that are not in the schema`,
		stream(shop, with(edited, "/v1", "/v2")):             `at line 14, the kind "Shop" of "example.com/v2", whose CRD serves only v1, is left out`,
		shop + "Then\n" + fenced("spec:\n  colour: red\n"):   "at line 15, a spec that fits none of the resources before it is left out",
		with(shop, "containers", "boxes"):                    `at line 10, Shop "demo" lacks spec.tiers[0].pod.containers, and has spec.tiers[0].pod.boxes, which is not in the schema`,
		stream(shop+"  colour: red\n", edited+"  size: 1\n"): "",
	} {
		if got, err := Import("issue.txt", []byte(text), shopOptions(t)); err != nil || got.Incomplete[0] != want {
			t.Errorf("%sgot %q and %v, want %q", text, got.Incomplete[0], err, want)
		}
	}
}

func TestKindsInAScenarioAreRespelt(t *testing.T) {
	got, err := Import("s.yaml", []byte(with(everyStep, "Shop", "shop", "Pod", "pods")), shopOptions(t))
	if diff := cmp.Diff([]Scenario{mustParse(t, everyStep)}, got.Cases); err != nil || diff != "" || len(got.Notes) != 5 {
		t.Error(err, diff, got.Notes)
	}
}

func TestImportReadsScenariosAsWritten(t *testing.T) {
	withPassword := with(everyStep, `mode: "on"`, "password: hunter2")
	got, err := Import("s.yaml", []byte("# two\n"+stream(everyStep, withPassword)), ImportOptions{})
	if diff := cmp.Diff(Imported{Cases: []Scenario{mustParse(t, everyStep), mustParse(t, withPassword)}}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	got, err = Import("issue.txt", []byte("This fails:\n"+fenced(withPassword)), ImportOptions{})
	if diff := cmp.Diff([]Scenario{redacted(mustParse(t, withPassword))}, got.Cases); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for _, slip := range []string{"setle: 1", "settle: 1\nprofile: [a]"} {
		if _, err := Import("s.yaml", []byte(with(everyStep, "settle: 1", slip)), ImportOptions{}); err == nil || errors.Is(err, ErrNoManifest) {
			t.Errorf("%q gave %v", slip, err)
		}
	}
}

func TestManifests(t *testing.T) {
	want := mustManifests(t, stream(shop, secret))
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(with(stream(shop, secret), "\n", "\r\n"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"UTF-16":      string(wide),
		"filler":      stream("NAME: shop\nLAST DEPLOYED: today\nMANIFEST:\n", "{}\n", shop, "{kind: List, items: null}\n", secret),
		"BOM":         "\uFEFF" + stream(shop, secret),
		"JSON stream": asJSON(t, want[0]) + "\n" + asJSON(t, want[1]),
		"List":        fmt.Sprintf(`{"kind": "List", "items": %s}`, asJSON(t, want)),
	} {
		if diff := cmp.Diff(want, mustManifests(t, text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	escaped := mustManifests(t, `{"apiVersion": "v1", "kind": "A", "metadata": {"name": "\ud83d\ude00"}}`)
	if name := escaped[0].GetName(); name != "😀" {
		t.Errorf("a surrogate pair is read as %q", name)
	}
	got := mustManifests(t, header+"spec:\n  base: &b {a: yes, mode: 0644}\n  more: {<<: *b, a: 'no', day: 2024-01-02, big: 1e3}\n")[0].Object["spec"]
	if diff := cmp.Diff(map[string]any{
		"base": map[string]any{"a": true, "mode": int64(420)},
		"more": map[string]any{"a": "no", "mode": int64(420), "day": "2024-01-02", "big": int64(1000)},
	}, got); diff != "" {
		t.Error(diff)
	}
	if _, err := Manifests("m.yaml", []byte(stream(shop, "a: b\n"))); err == nil || err.Error() != "m.yaml:14: not a Kubernetes object: apiVersion is missing" {
		t.Error(err)
	}
}
