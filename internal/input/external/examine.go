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
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

const unanswered = "nothing answers the operator's call to "

// examine creates, restarts and deletes a sample twice. starts is false if the operator does not even start.
func (d *doctor) examine(ctx context.Context, sample subject.Sample) (obstacles []string, starts bool) {
	creation := d.Creation(sample.Objects)
	lives := creation
	lives.Steps = slices.Repeat(slices.Concat(creation.Steps, []scenarios.Step{{Restart: true}}, d.Deletion(sample.Objects)), 2)
	run, err := play.Play(d.Subject, lives, play.Options{})
	if unrest := (*sim.Unrest)(nil); errors.As(err, &unrest) {
		return []string{unrest.Detail}, false
	} else if err != nil {
		return []string{err.Error()}, run != nil
	}
	d.noteAbsentCRDs(run)
	if obstacles = obstaclesIn(run); len(obstacles) > 0 || ctx.Err() != nil {
		return obstacles, true
	}
	outcome, err := judge.New(d.Subject).Try(creation)
	if err == nil && !d.Traits().Repeatable && !d.told["timers"] {
		d.told["timers"] = true
		err = d.checkTimers(creation, outcome)
	}
	switch {
	case err != nil:
		return []string{err.Error()}, true
	case outcome.Obstacle != "":
		return []string{outcome.Obstacle + lastOutput(run.Checkpoints[0].Span)}, true
	case len(outcome.Children) <= d.idleChildren():
		return []string{"the operator makes nothing of it: check which namespaces it watches, and whether it needs another resource" + lastOutput(run.Checkpoints[0].Span)}, true
	}
	for _, c := range run.Checkpoints {
		for _, left := range view.New(c.State, nil, nil).Custom {
			if left.GetDeletionTimestamp() != nil {
				return []string{fmt.Sprintf("the deletion of %s %s does not finish: it keeps the finalizers %v%s", left.GetKind(), left.GetName(), left.GetFinalizers(), lastOutput(c.Span))}, true
			}
		}
	}
	return nil, true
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
	if unrest := run.Last().Unrest; unrest != nil {
		add("unrest", unrest.Detail)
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
