package generate

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/settle/settle/internal/base/fieldpath"
)

func exampleOf(m Move, seed int) Case {
	return rapid.Custom(func(t *rapid.T) Case {
		rapid.Bool().Draw(t, "unused")
		return m(t)
	}).Example(seed)
}

func tourOf(g *Generator, seed int) (cases []Case) {
	for n := range g.Legs() {
		cases = append(cases, exampleOf(g.Chain(n, seed), 100*seed+n))
	}
	return cases
}

func TestAChainBuildsOnItsEditsAndUndoesThem(t *testing.T) {
	g := mustNew(t, widgets(t, templateSchema, templateSpec))
	for seed := range 3 {
		cases := append(tourOf(g, seed), exampleOf(g.Crowded(0), seed))
		checkPods(t, g, cases)
		for _, c := range cases[:g.Legs()] {
			all := transitions(c)
			turn := len(all) / 2
			if turn < 5 {
				t.Fatalf("seed %d: a chain of only %d edits", seed, len(all))
			}
			for i, out := range all[:turn] {
				if !equal(all[len(all)-1-i].now, out.old) {
					t.Errorf("seed %d: nothing undoes %v", seed, out.Paths)
				}
				if slices.ContainsFunc(fieldpath.Diff(out.old, out.now), func(d fieldpath.Difference) bool { return !d.StandsIn(all[turn-1].now) }) {
					t.Errorf("seed %d: the edit to %v is gone at the turn", seed, out.Paths)
				}
			}
		}
	}
}

func TestTheTourEditsEachOwnFieldAndKeepsToTheHints(t *testing.T) {
	config := widgets(t, ownSchema, ownSpec)
	config.GrowOnly = patterns("spec.diskSize")
	g := mustNew(t, config)
	for seed := range 5 {
		missed := strings.Fields("mode replicas workers ticket backupSchedule timeout tags password resources")
		for _, tr := range allTransitions(tourOf(g, seed)) {
			missed = slices.DeleteFunc(missed, func(field string) bool { return !equal(get(tr.old, "spec."+field), get(tr.now, "spec."+field)) })
			if !grew(get(tr.old, "spec.diskSize"), get(tr.now, "spec.diskSize")) {
				t.Errorf("seed %d: the disk shrinks", seed)
			}
		}
		if len(missed) > 0 {
			t.Errorf("seed %d: no chain edits %v", seed, missed)
		}
	}
}

func TestAroundKeepsToTheFieldsBesideTheEditedOne(t *testing.T) {
	const backup = "{type: object, properties: {enabled: {type: boolean}, keep: {type: integer}, compress: {type: boolean}}}"
	g := mustNew(t, widgets(t, "{type: object, properties: {size: {type: integer}, backup: "+backup+"}}", "{size: 1}"))
	around := g.Around(nil, objectsIn(t, widget("demo", "{size: 1, backup: {enabled: true}}"))[0])
	if got := jsonText(around.near[0].path) + jsonText(len(around.near)); !strings.Contains(got, "backup") || len(around.near) != 3 {
		t.Fatalf("the near fields begin with %s, want the three of backup", got)
	}
	if start := exampleOf(around.Chain, 0).Objects[0].Object; get(start, "spec.backup.enabled") != true {
		t.Errorf("a chain starts from %v", start)
	}
	if g.Around(nil, objectsIn(t, widget("other", "{size: 2}"))[0]) != nil || g.Around(nil, objectsIn(t, widget("demo", "{size: 1}"))[0]) != nil {
		t.Error("there is something to go on from in another resource, or in the sample itself")
	}
}

func TestContainersOfDifferentListsHaveDifferentNames(t *testing.T) {
	const list = "{type: array, items: {type: object, required: [name], properties: {name: {type: string}, image: {type: string}, " +
		"imagePullPolicy: {type: string}, workingDir: {type: string}, command: {type: array, items: {type: string}}, args: {type: array, items: {type: string}}}}}"
	g := mustNew(t, widgets(t, "{type: object, properties: {helpers: "+list+", setup: "+list+"}}", "{helpers: [{name: sidecar, image: 'a:1'}]}"))
	both := 0
	for _, tr := range allTransitions(campaign(g, 150)) {
		for _, name := range namesIn(get(tr.now, "spec.setup")) {
			if both++; contains(namesIn(get(tr.now, "spec.helpers")), name) {
				t.Fatalf("%s is in both lists", name)
			}
		}
	}
	if both == 0 {
		t.Error("the second list never had a container")
	}
}
