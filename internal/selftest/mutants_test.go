package selftest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/trace"
)

var (
	harmfulMutants = flag.Int("mutants", 8, "how many harmful mutants to judge")
	unaided        = flag.Bool("unaided", false, "also let the default search look for each mutant, without the steps that show it")
	mutantSeed     = flag.Uint64("mutant-seed", 1, "the seed from which mutants are drawn")
)

// TestMutantsThatDoHarmFail measures the judge on bugs that it was not written for. Whether a
// mutant does harm is decided without the judge, from the correct operator's run of the same steps.
func TestMutantsThatDoHarmFail(t *testing.T) {
	loaders := []func() (string, *subject.Subject){}
	for _, style := range styles() {
		loaders = append(loaders, func() (string, *subject.Subject) { return style.name, must(subject.Load(style.suite)) })
	}
	for _, operator := range catalogue.Operators() {
		// Each has as much in it as several styles.
		loaders = append(loaders, slices.Repeat([]func() (string, *subject.Subject){
			func() (string, *subject.Subject) { return operator.Name, reference(t, operator.Name, embedded.New) },
		}, 4)...)
	}
	dice, engines, seen := rand.New(rand.NewPCG(*mutantSeed, 0)), map[string]*search.Search{}, map[string]bool{}
	drawn, harmful, failed, found, byWay := 0, 0, 0, 0, map[way]int{}
	for harmful < *harmfulMutants {
		name, correct := loaders[dice.IntN(len(loaders))]()
		if engines[name] == nil {
			correct.NoFaults, correct.Previous = true, nil
			engines[name] = must(search.New(correct))
		}
		correct = engines[name].Subject
		number := dice.IntN(1000)
		scenario := engines[name].Generator(number).Example(number).Scenario
		m, scenario, ok := drawMutant(dice, correct, scenario)
		if !ok || seen[name+m.String()] {
			continue
		}
		mutant := new(*correct)
		mutant.Operator = m.applyTo(correct.Operator)
		harm := harmDone(must(play.Play(correct, scenario, play.Options{})), must(play.Play(mutant, scenario, play.Options{})))
		if drawn++; harm == "" {
			continue
		}
		seen[name+m.String()] = true
		harmful++
		byWay[m.way]++
		if *unaided {
			if why := missedBySearch(mutant); why == "" {
				found++
			} else {
				t.Logf("not found: %s; %s: %s\n  harm: %s", name, m, why, harm)
			}
		}
		if r := must(judge.New(mutant).Judge(scenario, judge.Options{Generated: true})); r.Finding != nil {
			failed++
		} else {
			t.Logf("survives: %s; %s\n  harm: %s\n  verdict: %s %s %v %v", name, m, harm, r.Verdict, r.Reason, r.Excused, r.Questions)
			if testing.Verbose() {
				t.Log(string(must(scenario.Marshal())))
			}
		}
	}
	t.Logf("%d of %d harmful mutants fail; %d were drawn; the harmful ones by way: %v", failed, harmful, drawn, byWay)
	if *unaided {
		t.Logf("the default search finds %d of them unaided", found)
	}
	if 100*failed < 95*harmful {
		t.Error("that is under 95%")
	}
}

// missedBySearch says how the default search of a mutant ended, unless that was with a finding.
func missedBySearch(mutant *subject.Subject) string {
	mutant = new(*mutant)
	mutant.NoFaults = false
	engine, err := search.New(mutant)
	if err != nil {
		return err.Error()
	}
	summary := result.NewSummary()
	for c := range engine.Cases(*mutantSeed, 100) {
		if summary.Add(must(engine.Run(c))); summary.Verdict == result.Fail {
			return ""
		}
	}
	return report.Totals(summary)
}

// drawMutant picks a mutation of something that the operator does in a scenario, and adds the fault that it needs to show.
func drawMutant(dice *rand.Rand, s *subject.Subject, scenario scenarios.Scenario) (m mutation, _ scenarios.Scenario, ok bool) {
	type write struct {
		trace.Change
		step int
	}
	m.way = []way{keepField, dropField, skipWrite, swallowError, loseEvent, stampTime}[dice.IntN(6)]
	var writes []write
	for _, snapshot := range evidence.Snapshots(must(play.Play(s, scenario, play.Options{})), nil) {
		for _, c := range snapshot.OperatorsChanges() {
			isUpdate := c.Type == watch.Modified && !evidence.BeginsDeletion(c)
			if c.Creator == trace.Operator && c.Resource.Resource != "controllerrevisions" && (isUpdate || m.way != keepField && m.way != dropField) {
				writes = append(writes, write{c, snapshot.Step})
			}
		}
	}
	if len(writes) == 0 {
		return m, scenario, false
	}
	w := writes[dice.IntN(len(writes))]
	m.kind, m.verb = w.GetObjectKind().GroupVersionKind().Kind, "update"
	if w.Type == watch.Added {
		m.verb = "create"
	} else if evidence.BeginsDeletion(w.Change) {
		m.verb = "delete"
	}
	withFault := func(at int, f fault.Fault) {
		f.Resource = w.Resource.Resource
		scenario.Steps = slices.Insert(slices.Clone(scenario.Steps[:w.step+1]), at, scenarios.Step{Fault: &f})
	}
	content := view.Content(w.Object.Object)
	switch m.way {
	case keepField:
		differences := fieldpath.Diff(view.Content(w.Old), content)
		if m.verb = ""; len(differences) == 0 {
			return m, scenario, false
		}
		m.field = wholeField(differences[dice.IntN(len(differences))].Path)
	case dropField:
		var leaves []fieldpath.Path
		fieldpath.Walk(content, func(path fieldpath.Path, _ any) { leaves = append(leaves, path) })
		m.verb, m.field = "", wholeField(leaves[dice.IntN(len(leaves))])
	case skipWrite:
		if m.verb == "create" {
			withFault(w.step+1, fault.Fault{Kind: fault.Remove})
		}
	case swallowError:
		withFault(w.step, fault.Fault{Kind: fault.APIError, Verb: "write", For: metav1.Duration{Duration: 10 * time.Minute}})
	case loseEvent:
		m.verb = []string{"update", "delete"}[dice.IntN(2)]
		withFault(w.step+1, fault.Fault{Kind: map[string]fault.Kind{"update": fault.Drift, "delete": fault.Remove}[m.verb]})
	case stampTime:
		if m.verb, m.field = "", fieldpath.MustParse("metadata.annotations"); view.NewChild(w.Object).At(view.TemplatePath) != nil {
			m.field = slices.Concat(view.TemplatePath, m.field)
		}
	}
	return m, scenario, true
}

// wholeField cuts a path down to a field that code would handle as one piece.
func wholeField(path fieldpath.Path) fieldpath.Path {
	wrappers := []string{"metadata", "spec", "template", "jobTemplate", "containers"}
	if i := slices.IndexFunc(path, func(step fieldpath.Step) bool { return !step.InList && !slices.Contains(wrappers, step.Key) }); i >= 0 {
		return path[:i+1]
	}
	return path
}

// harmDone says how a mutant's run is worse than the correct operator's, or is empty.
func harmDone(correct, mutant *play.Recording) string {
	if mutant.Last().Unrest != nil {
		return "it never comes to rest"
	}
	wanted := evidence.Snapshots(correct, nil)
	for i, got := range evidence.Snapshots(mutant, nil) {
		if a, b := outline(wanted[i]), outline(got); !slices.Equal(a, b) {
			return fmt.Sprintf("after step %d: %.600s", got.Step+1, strings.Join(strings.Fields(gocmp.Diff(a, b)), " "))
		}
		if a, b := podsDeleted(wanted[i]), podsDeleted(got); b > a {
			return fmt.Sprintf("step %d deletes %d Pods, not %d", got.Step+1, b, a)
		}
	}
	return ""
}

var randomName = regexp.MustCompile(`svc-\w+`)

// outline lists every value of every child, but for those that the operators in these tests make up.
func outline(s *evidence.Snapshot) (lines []string) {
	for _, c := range slices.Concat(s.All(), s.Claims, s.Jobs) {
		slot := randomName.ReplaceAllString(c.Slot, "")
		lines = append(lines, slot)
		fieldpath.Walk(c.Content, func(path fieldpath.Path, value any) {
			_, isMap := value.(map[string]any)
			_, isList := value.([]any)
			name, _ := path[:len(path)-1].Key("name").Get(c.Content)
			key := path[len(path)-1].Key
			if !isMap && !isList && key != stampKey && key != "nodePort" && name != "PASSWORD" && (c.Kind != "Secret" || path[0].Key != "data") {
				lines = append(lines, fmt.Sprint(slot, " ", path, "=", value))
			}
		})
	}
	slices.Sort(lines)
	return lines
}

func podsDeleted(s *evidence.Snapshot) (n int) {
	for _, e := range s.Span {
		for _, c := range e.Changes {
			if c.Resource.Resource == "pods" && evidence.BeginsDeletion(c) {
				n++
			}
		}
	}
	return n
}
