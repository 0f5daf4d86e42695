package selftest

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/server/embedded"
)

var (
	seeds     = flag.Int("seeds", 8, "seeds whose traces to compare")
	processes = flag.Int("processes", 5, "processes, from 2 to 5, in which to run each seed")
	hashOrder = flag.String("hash-order", "", "for TestHashes: up, down or mixed")
)

// dayInTheLife has a StatefulSet and a Deployment role roll, rest for a day and be deleted, among random faults.
func dayInTheLife(seed int) scenarios.Scenario {
	group := scenarios.Ref{Kind: "RoleBasedGroup", Name: "serving"}
	sample := must(scenarios.Manifests("sample", must(os.ReadFile("../../operator/rbg/config/samples/dependent.yaml"))))[0]
	steps := []scenarios.Step{
		{Apply: sample},
		{Fault: &fault.Fault{Kind: fault.Random, Count: 4}},
		{Patch: &scenarios.Patch{Ref: group, Set: map[string]any{
			"spec.roles[0].template.spec.containers[0].image": "example.com/engine:2",
			"spec.roles[1].template.spec.containers[0].image": "example.com/router:2",
			"spec.roles[1].replicas":                          int64(3),
		}}},
		{Advance: &metav1.Duration{Duration: 24 * time.Hour}},
		{Delete: &scenarios.Delete{Ref: group, Propagation: []metav1.DeletionPropagation{"Background", "Foreground"}[seed%2]}},
	}
	return scenarios.Scenario{Seed: uint64(seed), Steps: steps}
}

// TestHashes is the child process of TestOneSeedGivesOneTrace.
func TestHashes(t *testing.T) {
	if *hashOrder == "" {
		t.Skip("run by TestOneSeedGivesOneTrace")
	}
	rbg, jenkins := reference(t, "rbg", embedded.New), reference(t, "jenkins", embedded.New)
	for i := range *seeds {
		seed := i
		if *hashOrder != "up" {
			seed = *seeds - 1 - i
		}
		if *hashOrder == "mixed" && i%4 == 0 {
			must(play.Play(jenkins, readScenario(t, "reports", "jenkins-pull-policy"), play.Options{}))
		}
		run := must(play.Play(rbg, dayInTheLife(seed), play.Options{}))
		if last := run.Last(); last.Unrest != nil || len(run.Rejected) > 0 || run.Trace[len(run.Trace)-1].At < 24*time.Hour {
			t.Fatalf("seed %d did not run to its end: %v %v", seed, last.Unrest, run.Rejected)
		}
		fmt.Printf("seed %d hash %s\n", seed, run.Trace.Hash())
	}
}

func TestOneSeedGivesOneTrace(t *testing.T) {
	line := regexp.MustCompile(`seed (\d+) hash (\w+)`)
	var first map[string]string
	for _, child := range []struct{ procs, order string }{{"1", "up"}, {"2", "down"}, {"8", "up"}, {"1", "down"}, {"8", "mixed"}}[:*processes] {
		command := exec.Command(os.Args[0], "-test.run=^TestHashes$", "-hash-order="+child.order, "-seeds="+strconv.Itoa(*seeds))
		command.Env = append(os.Environ(), "GOMAXPROCS="+child.procs)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		hashes, distinct := map[string]string{}, map[string]bool{}
		for _, m := range line.FindAllStringSubmatch(string(output), -1) {
			hashes[m[1]], distinct[m[2]] = m[2], true
		}
		if len(distinct) != *seeds {
			t.Fatalf("%d seeds gave %d traces", *seeds, len(distinct))
		}
		if first == nil {
			first = hashes
		}
		if diff := cmp.Diff(first, hashes); diff != "" {
			t.Errorf("%+v differs from the first process:\n%s", child, diff)
		}
	}
}
