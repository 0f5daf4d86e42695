//go:build unix

package external

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/settle/settle/internal/base/progress"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/replay"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/trace"
)

func TestAChildThatCannotRunIsExplained(t *testing.T) {
	for command, want := range map[string]string{
		"echo no licence >&2; exit 4": "the operator exited (exit status 4): no licence",
		"./nowhere":                   "exit status 127",
		"echo dreaming; sleep 600":    "KUBECONFIG names\ndreaming",
	} {
		s := widgetSubject(t, &Flags{Exec: command}, "wait: {start: 2s}")
		_, err := play.Play(s, sizes("small"), play.Options{})
		wantText(t, fmt.Sprint(err), want)
	}
}

func TestAChildThatIgnoresSIGTERMEndsWithAllThatItStarted(t *testing.T) {
	record, f := write(t, "record", ""), widgetFlags("plain")
	// Whatever the operator starts holds this pipe open for as long as it lives.
	fifo := record + ".fifo"
	must(0, syscall.Mkfifo(fifo, 0o600))
	life := must(os.OpenFile(fifo, os.O_RDONLY|syscall.O_NONBLOCK, 0))
	f.Exec = fmt.Sprintf(`trap "" TERM; (sleep 60; echo alive) >%s & echo "$TMPDIR" >>%s; %s`, report.Command(fifo), report.Command(record), f.Exec)
	scenario := sizes("small")
	scenario.Steps = append(scenario.Steps, scenarios.Step{Restart: true})
	must(play.Play(widgetSubject(t, f, quickly), scenario, play.Options{}))

	if said, err := io.ReadAll(life); err != nil || len(said) > 0 {
		t.Errorf("a process is left: %q, %v", said, err)
	}
	folders := strings.Split(strings.TrimSpace(string(must(os.ReadFile(record)))), "\n")
	if len(folders) != 2 {
		t.Fatalf("got the folders %q, want one for each of two lives", folders)
	}
	for _, folder := range folders {
		if _, err := os.Stat(folder); err == nil {
			t.Errorf("%s is left behind", folder)
		}
	}
}

func TestMisbehaviourIsFound(t *testing.T) {
	for habit, want := range map[string]struct {
		suite.Property
		words string
	}{
		"panics":  {suite.NoPanic, "the operator panicked: out of widgets"},
		"quits":   {suite.NoPanic, "(exit status 3): giving up on widgets"},
		"fidgets": {suite.Converges, "rewrites data.at of ConfigMap one for ever"},
	} {
		r := must(judge.New(widgetSubject(t, widgetFlags(habit), quickly)).Judge(sizes("small"), judge.Options{}))
		if r.Finding == nil || r.Finding.Property != want.Property {
			t.Errorf("%s: got %s (%s) and %+v, want a failure of %s", habit, r.Verdict, r.Reason, r.Finding, want.Property)
			continue
		}
		wantText(t, r.Finding.Summary, want.words)
	}
}

func TestWhatIsNoBugPasses(t *testing.T) {
	for habit, want := range map[string]result.Counts{
		// It only logs its objection to the spec, after a deletion that fails harmlessly.
		"objects": {Refused: 1, Edits: 1},
		// The user's first size names an init container after its own container, which it reports.
		"clashes": {Judged: 1, Edits: 1, EditsJudged: 1, EditsReached: 1},
		// The order of a Service's ports differs between runs, and rolls nothing.
		"shuffles": {Judged: 1, Edits: 1, EditsJudged: 1, EditsReached: 1, MustStay: 1},
	} {
		r := must(judge.New(widgetSubject(t, widgetFlags(habit), quickly)).Judge(sizes("small", "large"), judge.Options{}))
		if r.Finding != nil {
			t.Errorf("%s: %s", habit, report.Finding(r.Finding))
		} else if r.Counts != want {
			t.Errorf("%s: got %+v (%s), want %+v", habit, r.Counts, r.Reason, want)
		}
	}
}

func TestConfirmationWaitsForTimers(t *testing.T) {
	s := widgetSubject(t, widgetFlags("dawdles"), "wait: {quiet: 30ms, confirm: 1500ms}")
	var said []string
	defer progress.To(func(line string) { said = append(said, line) })()
	run := must(play.Play(s, sizes("small", "large"), play.Options{Exact: true}))
	if !run.Last().Changed() {
		t.Error("the run came to rest before the operator's timer")
	}
	wantText(t, fmt.Sprint(said), "confirming in real time: waiting 1.5s")
}

func TestTheClockWaitsForABinaryThatStartsOrReconciles(t *testing.T) {
	run := must(play.Play(widgetSubject(t, widgetFlags("pauses"), "admin: true"), sizes("small"), play.Options{}))
	created := map[string]time.Duration{}
	for _, e := range slices.Backward(run.Trace) {
		if e.Verb == "create" && e.Name == "one" {
			created[e.Resource] = e.At
		}
	}
	for _, child := range []string{"pods", "configmaps"} {
		if at, made := created[child]; !made || at-created["widgets"] > 2*time.Second {
			t.Errorf("the virtual clock ran on before the operator made its %s: %v", child, created)
		}
	}
}

func TestInstalledManifestsShapeTheChild(t *testing.T) {
	s := widgetSubject(t, widgetFlags("plain"), quickly)
	if got, want := strings.Join(s.Operator.Command.Env, " "), "OWN_NAMESPACE=widget-system REGISTRY=example.com WIDGET_IMAGE=example.com/widget:1"; got != want {
		t.Errorf("the environment is %q, want %q", got, want)
	}
	wantText(t, fmt.Sprint(s.Skipped), "Certificate.cert-manager.io serving is not installed")
	r := must(replay.Run(judge.New(s), sizes("small", "huge")))
	wantText(t, fmt.Sprint(r.Verdict, r.Refusals), "inconclusive", "no room for it")
	for _, e := range r.Trace {
		if e.Kind == trace.Request && e.Resource == "pods" && e.Namespace == "widget-system" {
			t.Fatalf("the operator's own Deployment runs: %v", e)
		}
	}

	// It runs as its Deployment's ServiceAccount.
	narrow := write(t, "install.yaml", strings.Replace(string(must(os.ReadFile("testdata/install.yaml"))), "watch, create,", "watch,", 1))
	s = load(t, widgetFlags("plain"), quickly, nil, []string{narrow}, nil)
	if r := must(judge.New(s).Judge(sizes("small"), judge.Options{})); r.Finding == nil || r.Finding.Property != suite.Permitted {
		t.Errorf("got %s (%s), want a failure of permitted", r.Verdict, r.Reason)
	}
}
