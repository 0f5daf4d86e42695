package scenarios

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/sim/fault"
)

const everyStep = `settle: 1
description: Every kind of step
operator: shop
profiles: [limit-range]
seed: 18446744073709551615
fails:
  property: rollout
  field: image
steps:
  - apply:
      apiVersion: example.com/v1
      kind: Shop
      metadata:
        name: demo
      spec:
        args: []
        big: 9007199254740993
        mode: "on"
        script: |
          one
          two
    wait: 0s
  - patch:
      kind: Shop
      name: demo
      set:
        spec.tiers[0].replicas: null
  - patch:
      kind: Shop
      name: demo
      merge:
        spec: {}
  - delete:
      kind: Pod
      name: web-0
      propagation: Orphan
  - advance: 2h
  - fault:
      kind: api-error
      error: "500"
      for: 1m30s
  - restart: true
  - upgrade: true
  - settle: true
  - expect:
      kind: Shop
      name: demo
      values:
        status.ready: true
`

func mustParse(t *testing.T, text string) Scenario {
	t.Helper()
	s, err := Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestParseAndMarshalAgree(t *testing.T) {
	s := mustParse(t, everyStep)
	if s.Seed != math.MaxUint64 || s.Steps[5].Fault.Error != fault.Internal || s.Steps[4].Advance.Duration != 2*time.Hour {
		t.Errorf("misread: %+v", s)
	}
	text, err := s.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(everyStep, string(text)); diff != "" {
		t.Error(diff)
	}
}

func awkwardString() *rapid.Generator[string] {
	piece := rapid.SampledFrom([]string{"\n", " ", "\t", "a", "no", "1", "0x", "e", ":", "#", "-", "---", "...", "<<", "~",
		"null", "2001-01-01", "'", `"`, `\`, "|", "*", "\r", "\u0085", "\u2028", "\uFEFF", "é", "😀", ".", "_", "{", "%"})
	return rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(piece, 0, 5), func(p []string) string { return strings.Join(p, "") }))
}

func jsonValue(depth int) *rapid.Generator[any] {
	choices := []*rapid.Generator[any]{
		awkwardString().AsAny(), rapid.Int64().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil),
		rapid.SampledFrom([]any{0.5, -1e-9, 1e30}),
	}
	if depth > 0 {
		inner := jsonValue(depth - 1)
		choices = append(choices, rapid.SliceOfN(inner, 0, 3).AsAny(), rapid.MapOfN(awkwardString(), inner, 0, 3).AsAny())
	}
	return rapid.OneOf(choices...)
}

func TestMarshalReadsBackEqual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := Scenario{
			Version: Version, Description: awkwardString().Draw(t, "description"), Seed: rapid.Uint64().Draw(t, "seed"),
			Profiles: []string{},
			Steps: []Step{
				{Advance: &metav1.Duration{Duration: time.Duration(rapid.Int64Min(1).Draw(t, "advance"))}},
				{Apply: &unstructured.Unstructured{Object: map[string]any{
					"apiVersion": "v1", "kind": "Thing", "metadata": map[string]any{"name": "a"}, "spec": jsonValue(3).Draw(t, "spec"),
				}}},
			},
		}
		text, err := s.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		back, err := Parse("s.yaml", text)
		if diff := cmp.Diff(s, back); err != nil || diff != "" {
			t.Fatalf("%v\n%s\n%s", err, text, diff)
		}
	})
}

func TestParseErrors(t *testing.T) {
	const head = "settle: 1\nsteps:\n"
	for text, want := range map[string]string{
		"":                                       "s.yaml:1: the file is empty",
		"steps: []":                              `s.yaml:1: the key "settle" is missing`,
		"novel: 1\nsettle: 2":                    "s.yaml:2: this scenario has format version 2, and this build reads up to version 1",
		"settle: v1":                             "s.yaml:1: settle: the format's version is a number",
		"settle: 1\nstpes: []":                   `s.yaml:2: unknown key "stpes": did you mean "steps"?`,
		"settle:\u00a01\nsteps: []":              "has a no-break space",
		"```yaml\nsettle: 1\n```":                "s.yaml:1: not valid YAML: this line is a Markdown fence",
		"settle: 1\nseed: -1":                    "s.yaml:2: seed: expected a whole number",
		"settle: 1\nsteps: []":                   "s.yaml:2: steps: a scenario needs at least one step",
		"settle: 1\nsettle: 1":                   `s.yaml:2: the key "settle" appears twice`,
		"settle: 1\n---\nsettle: 1":              "s.yaml:3: a second document",
		"settle: 1\ndescription: a\x00b":         "s.yaml:2: not valid YAML: control characters",
		"settle: 1\ndescription: *hunter2":       "s.yaml:2: not valid YAML: a value that starts with * needs quotes",
		"{\"settle\": 1,\n\"steps\": [}":         "s.yaml:2: not valid JSON",
		head + "- aply: {}":                      `s.yaml:3: unknown key "aply" in steps[0]: did you mean "apply"?`,
		head + "- xyzzy: {}":                     "use one of apply, patch, delete",
		head + "- restart":                       `s.yaml:3: steps[0]: expected "restart: true"`,
		head + "- restart: false":                "s.yaml:3: steps[0]: the step does nothing",
		head + "- advance: 5":                    "s.yaml:3: steps[0].advance: expected a duration",
		head + "- advance: -5s":                  "s.yaml:3: steps[0].advance: must be more than zero",
		head + "- apply: {kind: A}":              "s.yaml:3: steps[0].apply: apiVersion is missing",
		head + "- delete: {kind: A}":             "s.yaml:3: steps[0].delete: name is missing",
		head + "- fault:\n    kind: crsh":        `s.yaml:4: steps[0].fault.kind: unknown value "crsh": did you mean "crash"?`,
		head + "- settle: true\n  restart: true": "s.yaml:3: steps[0]: a step does one thing, and this has restart and settle",
		head + "- patch: {kind: A, name: a}":     "give exactly one of merge and set",
		head + "- patch:\n    kind: A\n    name: a\n    set:\n      a[*].b: 1":  "s.yaml:7: ",
		head + "- expect: {kind: A, name: a, absent: true, values: {a: 1}}":     "an absent object has no values",
		head + "- delete:\n    kind: A\n    name: a\n   namespace: b\n- a: b\n": "s.yaml:6: not valid YAML",
	} {
		if _, err := Parse("s.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestDeepCopySharesNothing(t *testing.T) {
	s := mustParse(t, everyStep)
	c := s.DeepCopy()
	if diff := cmp.Diff(s, c); diff != "" {
		t.Fatal(diff)
	}
	c.Profiles[0], c.Fails.Field, c.Steps[6].Restart = "", "", false
	c.Steps[0].Apply.SetName("other")
	c.Steps[0].Wait.Duration, c.Steps[4].Advance.Duration = 1, 1
	clear(c.Steps[1].Patch.Set)
	c.Steps[2].Patch.Merge["spec"].(map[string]any)["a"] = 1
	c.Steps[3].Delete.Name, c.Steps[5].Fault.Skip = "", 1
	clear(c.Steps[9].Expect.Values)
	if diff := cmp.Diff(mustParse(t, everyStep), s); diff != "" {
		t.Error(diff)
	}
}
