package selftest

import (
	"flag"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/generate"
	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/server/embedded"
)

var oracleCases = flag.Int("oracle-cases", 40, "cases in which to compare the rollout oracle with the generator")

// setFlag sets a flag of rapid's for one test.
func setFlag(t *testing.T, name, value string) {
	was := flag.Lookup(name).Value.String()
	succeed(t, flag.Set(name, value))
	t.Cleanup(func() { succeed(t, flag.Set(name, was)) })
}

// The RBG operator passes its templates on as they are, so what the generator
// knows of a template holds of the Pods too.
func TestTheOracleAgreesWithTheGenerator(t *testing.T) {
	s := reference(t, "rbg", embedded.New)
	s.Profiles, s.NoFaults, s.Previous = []cluster.Profile{}, true, nil
	engine, err := search.New(s)
	succeed(t, err)
	setFlag(t, "rapid.checks", strconv.Itoa(*oracleCases))
	setFlag(t, "rapid.seed", "1")
	setFlag(t, "rapid.nofailfile", "true")
	setFlag(t, "rapid.shrinktime", "1s")

	var neutral, effective, ofPods, undecided int
	rapid.Check(t, func(t *rapid.T) {
		c := engine.Generator(-1).Draw(t, "case")
		r, err := engine.Run(c)
		if err != nil || r.Verdict == result.Fail {
			t.Fatalf("%v %+v", err, r.Finding)
		}
		for _, ruling := range r.Rulings {
			edit, generated := c.Edits[ruling.Step]
			// After a refusal the Pods lag behind the resource, which the generator cannot know.
			if !generated || r.Excused[result.Refused] > 0 || len(ruling.Pods) == 0 {
				continue
			}
			switch edit.Effect {
			case generate.Neutral, generate.Scale:
				if neutral++; ruling.Count(result.MustRoll) > 0 {
					t.Fatalf("%v changes no Pod, but the oracle says %+v", edit.Paths, ruling)
				}
			case generate.Effective:
				if effective++; ruling.Count(result.MustRoll)+ruling.Count(result.MayRoll) == 0 && hasPods(edit) {
					t.Fatalf("%v changes a Pod, but the oracle says %+v", edit.Paths, ruling)
				}
			}
			if slices.ContainsFunc(edit.Paths, roleTemplate.Covers) {
				if ofPods++; ruling.Count(result.MayRoll) > 0 && ruling.Count(result.MustRoll) == 0 {
					undecided++
				}
			}
		}
	})
	t.Logf("%d neutral and %d effective edits agree; %d of %d edits to Pod fields may roll", neutral, effective, undecided, ofPods)
	if neutral == 0 || effective == 0 || 10*undecided >= ofPods {
		t.Error("too few edits were decided")
	}
}

var roleTemplate = fieldpath.MustParse("spec.roles[*].template")

// hasPods is false for an edit to a role that is scaled to zero.
func hasPods(edit generate.Edit) bool {
	replicas, _ := edit.Paths[0][:3].Key("replicas").Get(edit.Object.Object)
	return replicas != int64(0)
}
