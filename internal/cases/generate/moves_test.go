package generate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func movesOf(g *Generator, seed int) (cases []Case) {
	for _, m := range g.Moves() {
		cases = append(cases, exampleOf(m, seed))
	}
	return cases
}

func TestEachFieldIsSetChangedAndRemovedOnEverySeed(t *testing.T) {
	g := mustNew(t, widgets(t, ownSchema, ownSpec))
	for seed := range 5 {
		did := map[string]bool{}
		for _, tr := range allTransitions(movesOf(g, seed)) {
			for _, field := range g.kinds[0].root.field("spec").fields {
				switch old, now := valueAt(tr.old, field.path), valueAt(tr.now, field.path); {
				case equal(old, now):
				case old == nil:
					did["set "+field.name] = true
				case now == nil:
					did["remove "+field.name] = true
				case equal(now, []any{}):
					did["empty "+field.name] = true
				default:
					did["change "+field.name] = true
				}
			}
		}
		want := []string{"change mode", "empty tags"}
		for _, field := range strings.Fields("replicas workers ticket backupSchedule timeout diskSize tags password resources") {
			want = append(want, "set "+field, "change "+field, "remove "+field)
		}
		if missed := slices.DeleteFunc(want, func(deed string) bool { return did[deed] }); len(missed) > 0 {
			t.Errorf("seed %d: no move did %q", seed, missed)
		}
	}
}

func TestMovesPassKubernetesValidationAndSwitchAlternatives(t *testing.T) {
	config := widgets(t, templateSchema, templateSpec)
	config.Observed = [][]*unstructured.Unstructured{objectsIn(t, children)}
	g := mustNew(t, config)
	for seed := range 3 {
		cases := movesOf(g, seed)
		for _, name := range []string{`"home"`, `"/home/app"`, `"POD_ROLE"`, `"gossip"`, `7946`, `"reloader"`, `"owned-by"`} {
			if !strings.Contains(jsonText(cases), name) {
				t.Errorf("seed %d: no move collides with %s", seed, name)
			}
		}
		const probe = "spec.template.spec.containers[0].livenessProbe"
		if !slices.ContainsFunc(allTransitions(cases), func(tr transition) bool {
			return get(tr.now, probe) != nil && slices.ContainsFunc(strings.Fields(exactlyOne["Probe"]), func(handler string) bool {
				return dig(get(tr.old, probe), handler) != nil && dig(get(tr.now, probe), handler) == nil
			})
		}) {
			t.Errorf("seed %d: no move switches a probe's handler", seed)
		}
		checkPods(t, g, movesOf(mustNew(t, widgets(t, templateSchema, templateSpec)), seed))
	}
}

func TestAMoveRepeatsTheOperatorsOwnMountOnEverySeed(t *testing.T) {
	config := widgets(t, templateSchema, templateSpec)
	config.Observed = [][]*unstructured.Unstructured{objectsIn(t, children)}
	g := mustNew(t, config)
	for seed := range 5 {
		if !slices.ContainsFunc(allTransitions(movesOf(g, seed)), func(tr transition) bool {
			return get(tr.now, "spec.template.spec.containers[0].volumeMounts[name=home].mountPath") == "/home/app" &&
				get(tr.now, "spec.template.spec.volumes[name=home]") == nil
		}) {
			t.Errorf("seed %d: no move mounts the operator's volume where the operator does", seed)
		}
	}
}

func TestAMapOfVariablesCollidesToo(t *testing.T) {
	config := widgets(t, "{type: object, properties: {extraEnv: {type: object, additionalProperties: {type: string}}}}", "{}")
	config.Observed = [][]*unstructured.Unstructured{objectsIn(t, children)}
	if !slices.ContainsFunc(allTransitions(movesOf(mustNew(t, config), 0)), func(tr transition) bool { return get(tr.now, "spec.extraEnv.POD_ROLE") != nil }) {
		t.Error("no move sets the operator's own variable")
	}
}

func TestEachSecretAndConfigMapIsEdited(t *testing.T) {
	config := widgets(t, ownSchema, ownSpec)
	config.Samples[0] = append(config.Samples[0], objectsIn(t, `
{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {pin: MTIzNA==}, stringData: {key: "-----BEGIN\nA\n", user: me}}
---
{apiVersion: v1, kind: Secret, metadata: {name: parsed}, stringData: {config: "{}"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: conf}, data: {a.yaml: "a: 1\n", b.json: "{}", port: "80", debug: "true", mode: fast}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: frozen}, immutable: true, data: {a: b}}`[1:]+"\n")...)
	got := map[string]string{}
	for _, c := range movesOf(mustNew(t, config), 0) {
		var spec any
		for _, tr := range transitions(c) {
			if name := tr.Object.GetName(); tr.Object.GetKind() == "Widget" {
				spec = tr.now["spec"]
			} else if !strings.HasPrefix(name, "extra-") {
				got[name] += jsonText(values(tr.now["data"], tr.now["stringData"]))
			} else if mentions(spec, name) && !equal(tr.old, tr.now) {
				got["generated"] = "edited while it is named"
			}
		}
	}
	want := map[string]string{
		"login":     `[{"pin":"cm90YXRlZC12YWx1ZQ=="},{"key":"-----BEGIN\nA\n","user":"rotated-value"}]`,
		"parsed":    `[{"extra":"cmV2aXNlZA=="},{"config":"{}"}]`,
		"conf":      `[{"a.yaml":"a: 1\n# revised\n","b.json":"{}\n","debug":"false","mode":"fast-revised","port":"81"},null]`,
		"generated": "edited while it is named",
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

// picky configures an operator that refuses whatever holds one of the texts, and counts how often it is asked about each thing.
func picky(config Config, asked map[string]int, texts ...string) Config {
	config.Refuses = func(objects []*unstructured.Unstructured) bool {
		text := jsonText(objects)
		asked[text]++
		return slices.ContainsFunc(texts, func(bad string) bool { return strings.Contains(text, bad) })
	}
	return config
}

func unfocused(g *Generator, seeds ...int) (cases []Case) {
	for _, seed := range seeds {
		cases = append(cases, g.Case(-1).Example(seed))
	}
	return cases
}

func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

func TestWhatIsRefusedIsLeftToTheMoves(t *testing.T) {
	config, asked := widgets(t, templateSchema, templateSpec), map[string]int{}
	config.Observed = [][]*unstructured.Unstructured{objectsIn(t, children)}
	refused := []string{`"/home/app"`, `"POD_ROLE"`, `"replicas":4`}
	g := mustNew(t, picky(config, asked, refused...))
	drawn, unguided := jsonText(unfocused(g, upTo(250)...)), jsonText(unfocused(mustNew(t, config), upTo(250)...))
	for _, text := range refused {
		if strings.Contains(drawn, text) || !strings.Contains(unguided, text) {
			t.Errorf("%s is drawn: %v with feedback, %v without", text, strings.Contains(drawn, text), strings.Contains(unguided, text))
		}
	}
	for _, text := range []string{`"home"`, `"replicas":3`} {
		if !strings.Contains(drawn, text) {
			t.Errorf("%s is accepted, and no longer drawn", text)
		}
	}
	if moves := jsonText(movesOf(g, 0)); !strings.Contains(moves, refused[0]) || !strings.Contains(moves, refused[1]) {
		t.Error("no move tries the refused names")
	}
	for text, times := range asked {
		if times > 1 {
			t.Errorf("asked %d times about %s", times, text)
		}
	}
}

func TestFeedbackDoesNotDependOnEarlierCases(t *testing.T) {
	config := picky(widgets(t, ownSchema, ownSpec), map[string]int{}, `"idle"`, `"ticket"`)
	seeds := upTo(60)
	forward := unfocused(mustNew(t, config), seeds...)
	slices.Reverse(seeds)
	backward := unfocused(mustNew(t, config), seeds...)
	if slices.Reverse(backward); jsonText(forward) != jsonText(backward) {
		t.Error("the order of the cases changes them")
	}
	if g := mustNew(t, config); !strings.Contains(jsonText(campaign(g, len(g.Leaves()))), `"ticket"`) {
		t.Error("the sweep passes over a refused field")
	}
}

func TestAChainDoesNotStartWithASectionThatIsRefused(t *testing.T) {
	const section = "{type: object, properties: {profile: {type: string, enum: [a, b]}}}"
	g := mustNew(t, picky(widgets(t, "{type: object, properties: {size: {type: integer}, runtime: "+section+", backup: "+section+"}}", "{size: 1}"), map[string]int{}, `"runtime"`))
	var starts, edits string
	for seed := range 40 {
		c := exampleOf(g.Chain(seed, 0), seed)
		starts, edits = starts+jsonText(c.Objects), edits+jsonText(c.Edits)
	}
	if strings.Contains(starts, `"runtime"`) || !strings.Contains(starts, `"backup"`) || !strings.Contains(edits, `"runtime"`) {
		t.Errorf("want chains that start with backup, and that reach runtime only by an edit; they start with %s", starts)
	}
}

func TestAFieldTakesThePlaceOfItsAlternative(t *testing.T) {
	config := widgets(t, "{type: object, properties: {host: {type: string}, size: {type: integer}, socketPath: {type: string}}}", "{host: db, size: 1}")
	config.Refuses = func(objects []*unstructured.Unstructured) bool {
		spec := objects[0].Object["spec"]
		return (dig(spec, "host") == nil) == (dig(spec, "socketPath") == nil)
	}
	if !slices.ContainsFunc(allTransitions(movesOf(mustNew(t, config), 0)), func(tr transition) bool {
		return get(tr.old, "spec.host") != nil && get(tr.now, "spec.host") == nil && get(tr.now, "spec.socketPath") != nil
	}) {
		t.Error("no move switches from host to socketPath")
	}
}

func TestEachOptionalSectionOfASampleIsSwitchedOffAndOn(t *testing.T) {
	const section = "{type: object, properties: {minutes: {type: integer}}}"
	g := mustNew(t, widgets(t, "{type: object, required: [core], properties: {core: "+section+", gang: "+section+", backup: "+section+"}}", "{core: {}, gang: {}}"))
	var states []string
	for _, m := range g.switchOffs() {
		for _, tr := range transitions(exampleOf(m, 0)) {
			states = append(states, fmt.Sprint(get(tr.now, "spec")))
		}
	}
	if want := []string{"map[core:map[]]", "map[core:map[] gang:map[]]"}; !slices.Equal(states, want) {
		t.Errorf("got %v, want %v", states, want)
	}
}
