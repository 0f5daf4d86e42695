package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

const unanswered = "nothing answers the operator's call to "

// examination is what the life of one sample showed.
type examination struct {
	obstacles []string
	// cannotStart is true if the operator does not even start.
	cannotStart bool
	// suspect is true if the obstacle is the failure of a property, and so may be a bug of the operator's.
	suspect bool
}

func hindered(obstacle string, suspect bool) examination {
	return examination{obstacles: []string{obstacle}, suspect: suspect}
}

// examine creates, restarts and deletes a sample twice.
func (d *doctor) examine(ctx context.Context, sample subject.Sample) examination {
	creation := d.Creation(sample.Objects)
	lives := creation
	lives.Steps = slices.Repeat(slices.Concat(creation.Steps, []scenarios.Step{{Restart: true}}, d.Deletion(sample.Objects)), 2)
	run, err := play.Play(d.Subject, lives, play.Options{})
	if unrest := (*sim.Unrest)(nil); errors.As(err, &unrest) {
		return examination{obstacles: []string{unrest.Detail}, cannotStart: true}
	} else if err != nil {
		return examination{obstacles: []string{err.Error()}, cannotStart: run == nil}
	}
	d.noteAbsentCRDs(run)
	obstacles := obstaclesIn(run)
	if end := run.Last(); end.Unrest != nil {
		blocked := evidence.BlockedRetries(end.Unrest, end.Span)
		return examination{obstacles: append(obstacles, cmp.Or(blocked, end.Unrest.Detail)), suspect: len(obstacles) == 0 && blocked == ""}
	} else if len(obstacles) > 0 || ctx.Err() != nil {
		return examination{obstacles: obstacles}
	}
	outcome, err := judge.New(d.Subject).Try(creation)
	if err == nil && !d.Traits().Repeatable && !d.told["timers"] {
		d.told["timers"] = true
		err = d.checkTimers(creation, outcome)
	}
	switch output := lastOutput(run.Checkpoints[0].Span); {
	case err != nil:
		return hindered(err.Error(), false)
	case outcome.Obstacle != "":
		return hindered(outcome.Obstacle+output, outcome.Broken)
	case len(outcome.Children) <= d.idleChildren():
		return hindered("the operator makes nothing of it: check which namespaces it watches, and whether it needs another resource"+output, false)
	}
	for _, c := range run.Checkpoints {
		for _, left := range view.New(c.State, nil, nil).Custom {
			if left.GetDeletionTimestamp() != nil {
				return hindered(fmt.Sprintf("the deletion of %s %s does not finish: it keeps the finalizers %v%s", left.GetKind(), left.GetName(), left.GetFinalizers(), lastOutput(c.Span)), true)
			}
		}
	}
	return examination{}
}

// noteAbsentCRDs tells of each CRD that the operator asks for and does without, since a pass says nothing of what it does with that.
func (d *doctor) noteAbsentCRDs(run *play.Recording) {
	absent := map[string]bool{}
	for _, e := range run.Trace {
		if e.Actor == trace.Operator && e.Resource == "customresourcedefinitions" {
			absent[e.Name] = e.Verb == "get" && e.Code == http.StatusNotFound
		}
	}
	for _, name := range slices.Sorted(maps.Keys(absent)) {
		if absent[name] && !d.told[name] {
			d.told[name] = true
			d.line("note", "it looks for the CRD "+name+", which is not installed. To test what it does with that, name the file with --crd")
		}
	}
}

// idleChildren counts what the operator makes with no resource at all.
func (d *doctor) idleChildren() int {
	if d.idle == nil {
		outcome, _ := judge.New(d.Subject).Try(d.Creation(nil)) // a sample has just run
		d.idle = &outcome
	}
	return len(d.idle.Children)
}

// obstaclesIn lists every call that went unanswered or was forbidden, so that one visit mends them all.
func obstaclesIn(run *play.Recording) (obstacles []string) {
	seen := map[string]bool{}
	add := func(key, obstacle string) {
		if !seen[key] {
			seen[key], obstacles = true, append(obstacles, obstacle)
		}
	}
	for _, e := range run.Trace {
		switch {
		case e.Kind == trace.Unanswered:
			add(fmt.Sprint(advice(unanswered+e.Message)), unanswered+e.Message)
		case e.Actor == trace.Operator && e.Code == http.StatusForbidden && strings.Contains(e.Message, `" cannot `):
			add(e.Resource, e.Message)
		}
	}
	if len(run.Rejected) > 0 && len(obstacles) == 0 {
		add("rejected", "the server rejects it: "+run.Rejected[0].Err.Error())
	}
	return obstacles
}

func lastOutput(span trace.Trace) string {
	var lines []string
	for _, e := range span {
		lines = append(lines, e.Logs...)
	}
	return "\n" + strings.Join(lines[max(0, len(lines)-shownOutput):], "\n")
}

// checkTimers looks for work that a binary does by a timer, after the short wait for rest has ended.
func (d *doctor) checkTimers(creation scenarios.Scenario, hasty judge.Outcome) error {
	patient := *d.Subject
	patient.Limits.EveryPoll = true
	whole, err := judge.New(&patient).Try(creation)
	same := func(o judge.Outcome) bool {
		return (o.Obstacle == "") == (whole.Obstacle == "") && slices.Equal(o.Kinds, whole.Kinds)
	}
	if err != nil || same(hasty) {
		return err
	}
	slower, command := *d.Subject, *d.Operator.Command
	slower.Operator.Command = &command
	for _, command.Quiet = range []time.Duration{2 * time.Second, 6 * time.Second, 16 * time.Second} {
		if hasty, err = judge.New(&slower).Try(creation); err != nil {
			return err
		}
		if same(hasty) {
			return fmt.Errorf("the operator goes on by a timer, and needs a quiet period of %v", command.Quiet)
		}
	}
	if slices.Equal(hasty.Kinds, whole.Kinds) {
		return fmt.Errorf("of two creations, only one becomes healthy: %s", cmp.Or(hasty.Obstacle, whole.Obstacle))
	}
	return fmt.Errorf("two creations end differently: with the children %v, and with %v", hasty.Kinds, whole.Kinds)
}
