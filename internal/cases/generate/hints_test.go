package generate

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/settle/settle/internal/base/fieldpath"
)

func TestHints(t *testing.T) {
	const retries = "spec.stages[name=build].retries"
	differs := func(path string) func(transition) bool {
		return func(tr transition) bool { return !equal(get(tr.old, path), get(tr.now, path)) }
	}
	for name, test := range map[string]struct {
		hint func(*Config)
		// forbidden must happen without the hint and never with it; allowed must still happen.
		forbidden, allowed func(transition) bool
	}{
		"pin": {
			func(c *Config) { c.Pin = patterns(retries) },
			func(tr transition) bool { return get(tr.now, retries) != int64(2) },
			differs("spec.stages[name=ship].retries"),
		},
		"pin keeps the parent": {
			func(c *Config) { c.Pin = patterns("spec.resources.limits.cpu") },
			func(tr transition) bool { return get(tr.now, "spec.resources.limits.cpu") != "1" },
			differs("spec.resources.limits.memory"),
		},
		"pin the name": {
			func(c *Config) { c.Pin = patterns("metadata.name") },
			func(tr transition) bool { return get(tr.now, "metadata.name") != "demo" },
			differs("spec.mode"),
		},
		"exclude": {
			func(c *Config) { c.Exclude = patterns("spec.ticket", "spec.tags") },
			func(tr transition) bool {
				return get(tr.now, "spec.ticket") != nil || !equal(get(tr.now, "spec.tags"), words("a b"))
			},
			differs("spec.mode"),
		},
		"create-only": {
			func(c *Config) { c.CreateOnly = patterns("spec.mode") },
			differs("spec.mode"),
			func(tr transition) bool { return get(tr.old, "spec.mode") != "safe" },
		},
		"grow-only quantity": {
			func(c *Config) { c.GrowOnly = patterns("spec.diskSize") },
			func(tr transition) bool {
				return differs("spec.diskSize")(tr) && get(tr.old, "spec.diskSize") != nil && !exceeds(get(tr.now, "spec.diskSize"), get(tr.old, "spec.diskSize"))
			},
			differs("spec.diskSize"),
		},
		"grow-only list": {
			func(c *Config) { c.GrowOnly = patterns("spec.tags") },
			func(tr transition) bool {
				return len(asList(get(tr.now, "spec.tags"))) < len(asList(get(tr.old, "spec.tags")))
			},
			differs("spec.tags"),
		},
		"values": {
			func(c *Config) {
				c.Values = []Values{{fieldpath.MustParse("spec.stages[*].retries"), rapid.IntRange(70, 79).AsAny()}}
			},
			func(tr transition) bool { return get(tr.now, retries) == int64(1) || get(tr.now, retries) == int64(3) },
			func(tr transition) bool { return exceeds(get(tr.now, retries), int64(69)) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			config := widgets(t, ownSchema, ownSpec)
			if !slices.ContainsFunc(allTransitions(campaign(mustNew(t, config), 120)), test.forbidden) {
				t.Error("the hint has nothing to prevent")
			}
			test.hint(&config)
			edits := allTransitions(campaign(mustNew(t, config), 200))
			if i := slices.IndexFunc(edits, test.forbidden); i >= 0 {
				t.Errorf("%s breaks the hint:\n%s\n%s", edits[i].Op, jsonText(edits[i].old), jsonText(edits[i].now))
			}
			if !slices.ContainsFunc(edits, test.allowed) {
				t.Error("the hint prevents too much")
			}
		})
	}
}

func TestBadConfig(t *testing.T) {
	for want, spoil := range map[string]func(*Config){
		"no sample":                             func(c *Config) { c.Samples = nil },
		"sample 1: none of its objects":         func(c *Config) { c.CRDs = nil },
		"sample 1: object 1 has no kind":        func(c *Config) { c.Samples[0][0] = nil },
		"widgets.example.com has no version v2": func(c *Config) { c.Samples[0][0].SetAPIVersion("example.com/v2") },
		"it has no openAPIV3Schema":             func(c *Config) { c.CRDs[0].Spec.Versions[0].Schema = nil },
		"pin spec.mood: no sample's CRD":        func(c *Config) { c.Pin = patterns("spec.mood") },
		"grow-only spec.stages.retries: no":     func(c *Config) { c.GrowOnly = patterns("spec.stages.retries") },
		"values for spec.mode: the generator":   func(c *Config) { c.Values = []Values{{Path: fieldpath.MustParse("spec.mode")}} },
		"nothing to edit":                       func(c *Config) { c.Pin = patterns("spec", "metadata") },
	} {
		config := widgets(t, ownSchema, ownSpec)
		spoil(&config)
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
