package external

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/sim"
)

const widgetModel = `
application:
  exec:
    - {command: other *, code: 1}
    - {pod: o*, container: main, command: widgetctl *, stdout: "$(POD_NAME) leads"}
  logs: [{stdout: started}]
  http: [{method: GET, host: "*:8080", path: /health, body: fine}]
  ready: {after: 1m, when: self.metadata.labels.joined == "yes"}
  actors:
    - apply: {apiVersion: v1, kind: Pod, metadata: {name: $(POD_NAME), labels: {joined: "yes"}}}
`

// bothWays tests the operator that asks its Pod questions, as a binary and in this process.
func bothWays(t *testing.T, settings string, test func(*testing.T, *subject.Subject)) {
	s := widgetSubject(t, widgetFlags("asks"), quickly+settings)
	t.Run("binary", func(t *testing.T) { test(t, s) })
	s.Operator.Command = nil
	s.Operator.Setup = func(mgr ctrl.Manager) error { return setupWidgets(mgr, "example.com/widget:1", "asks") }
	t.Run("in-process", func(t *testing.T) { test(t, s) })
}

func TestTheModelAnswers(t *testing.T) {
	bothWays(t, widgetModel, func(t *testing.T, s *subject.Subject) {
		last := must(play.Play(s, sizes("small"), play.Options{})).Last()
		var facts map[string]string
		for _, c := range sim.All[*corev1.ConfigMap](last.State) {
			if c.Name == "one" {
				facts = c.Data
			}
		}
		if diff := cmp.Diff(map[string]string{"size": "small", "young": "true", "exec": "one leads", "logs": "started", "http": "fine"}, facts); diff != "" {
			t.Fatalf("unrest: %v\n%s", last.Unrest, diff)
		}
		pod := sim.All[*corev1.Pod](last.State)[0]
		for _, c := range pod.Status.Conditions {
			if took := c.LastTransitionTime.Sub(pod.Status.StartTime.Time); c.Type == corev1.PodReady && took != time.Minute {
				t.Errorf("the Pod turned ready after %v", took)
			}
		}
	})
}

func TestAnUnansweredCallIsNamed(t *testing.T) {
	bothWays(t, "application: {logs: [{}], http: [{}]}", func(t *testing.T, s *subject.Subject) {
		r := must(judge.New(s).Judge(sizes("small"), judge.Options{}))
		wantText(t, string(r.Verdict)+" "+r.Reason, string(result.Inconclusive), "/pods/one/exec with the command widgetctl role")
	})
}

func TestAPodStaysUnreadyUntilItsConditionHolds(t *testing.T) {
	s := widgetSubject(t, widgetFlags("plain"), quickly+`application: {ready: {when: self.metadata.labels.joined == "yes"}}`)
	wantText(t, must(judge.New(s).Try(sizes("small"))).Obstacle, "Pod one is not ready")
}

func TestTheSettingsSayHowAPodEnds(t *testing.T) {
	s := widgetSubject(t, widgetFlags("plain"), quickly+"application: {exits: [{pod: other, never: true}, {pod: o*, after: 1m, code: 3}]}")
	exit := s.Operator.Application.New(sim.Surroundings{}).Exits
	named := func(name string) *sim.Exit { return exit(&corev1.Pod{ObjectMeta: ctrl.ObjectMeta{Name: name}}) }
	if diff := cmp.Diff([]*sim.Exit{{After: -1}, {After: time.Minute, Code: 3}, nil}, []*sim.Exit{named("other"), named("one"), named("two")}); diff != "" {
		t.Error(diff)
	}
}
