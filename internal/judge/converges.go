package judge

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

const stackLines = 12

// checkRest judges how a span ended. A run that did not come to rest cannot be
// judged further, so where its property is off it is inconclusive.
func (t *trial) checkRest(s *state) {
	if i := slices.IndexFunc(s.Span, func(e *trace.Entry) bool { return e.Kind == trace.Unanswered }); i >= 0 {
		t.Reason = "nothing answers the operator's call to " + s.Span[i].Message
		return
	}
	u := s.Unrest
	if u == nil {
		return
	}
	summary, stack, _ := strings.Cut(u.Detail, "\n")
	f := &result.Finding{Property: suite.Converges, Summary: summary, Detail: ownFrames(stack)}
	switch u.Cause {
	case sim.Restless:
		if f = t.restless(s, f); f == nil {
			t.Reason = summary + ", but it was still making progress: raise Limits.MaxReconciles to judge it"
			return
		}
	case sim.Busy:
		t.Reason = summary
		return
	case sim.Blocked:
		f.Remedy = "Return from Reconcile and requeue, in place of waiting in it."
	case sim.Stuck:
		// It may as well be a socket that the simulator cannot see past.
		f.Fatal, f.Remedy = true, "Nothing in a simulation may wait in real time: end the loop, or replace the socket, or release the mutex before the request."
	case sim.Panicked, sim.Exited:
		f.Property = suite.NoPanic
		if t.checkPermitted(s); !t.open() {
			return
		}
		if i := slices.IndexFunc(s.Span, func(e *trace.Entry) bool { return e.Kind == trace.Panic || e.Kind == trace.Exit }); i >= 0 {
			t.cite(s, f, s.Span[i])
			f.Fields = editedPaths(s)
		}
	case sim.InvariantBroken:
		name, message, _ := strings.Cut(u.Detail, ": ")
		f.Property, f.Summary, f.Detail = suite.Property(name), message, nil
		if i := lastIndex(s.Span, func(e *trace.Entry) bool { return e.Actor == trace.Operator && len(e.Changes) > 0 }); i >= 0 {
			t.cite(s, f, s.Span[i])
		}
	}
	if !t.fail(s, f) && t.open() {
		t.Reason = summary
	}
}

func lastIndex(span trace.Trace, is func(*trace.Entry) bool) int {
	for i, e := range slices.Backward(span) {
		if is(e) {
			return i
		}
	}
	return -1
}

// ownFrames keeps the top of a stack dump, without the runtime's and the simulator's frames.
func ownFrames(dump string) (lines []string) {
	all := strings.Split(dump, "\n")
	for i := 0; i+1 < len(all) && len(lines) < stackLines; i++ {
		function, place := all[i], all[i+1]
		if !strings.HasPrefix(place, "\t") || slices.ContainsFunc([]string{"runtime", "panic(", "internal/", "created by", "testing", "sigs.k8s.io/controller-runtime/", "github.com/settle/settle/sim.", "github.com/settle/settle/sim/internal"}, func(prefix string) bool {
			return strings.HasPrefix(function, prefix)
		}) {
			continue
		}
		place, _, _ = strings.Cut(strings.TrimSpace(place), " +0x")
		function = function[:max(0, strings.LastIndex(function, "("))]
		lines = append(lines, fmt.Sprintf("at %s (%s)", function[strings.LastIndex(function, "/")+1:], place[strings.LastIndex(place, "/")+1:]))
	}
	return lines
}

// restless explains passing the bound. It returns nil for an operator that is
// merely slow, unless the bound is the user's own.
func (t *trial) restless(s *state, f *result.Finding) *result.Finding {
	if e, c, d, found := reshuffle(s); found {
		f.Blame = []result.Blame{blame(kindAndName(c.Object), d, "the operator", "the operator, in a later pass")}
		blameOrder(f, d)
		t.cite(s, f, e)
		return f
	}
	cycle, found := findCycle(s.Span)
	if !found && t.Limits.MaxReconciles == 0 {
		return nil
	}
	if found {
		t.explainCycle(f, s, cycle)
	}
	return f
}

// checkQuiet looks at a resync. A change at two in a row is a loop that turns every
// ten hours, unless it is to a status: a resync is a timer, so that is a heartbeat.
func (t *trial) checkQuiet(s *state) {
	for _, e := range s.Span {
		if e.Actor != trace.Operator || !e.IsWrite() || e.DryRun || e.Resource == "events" || e.Resource == "leases" {
			continue
		}
		changes := slices.ContainsFunc(e.Changes, func(c trace.Change) bool {
			return !c.Idle && (c.Type != watch.Modified || slices.ContainsFunc(changed(c), func(d fieldpath.Difference) bool { return d.Path[0].Key != "status" }))
		})
		if changes && s.before.Resynced {
			f := &result.Finding{Property: suite.Converges, Summary: fmt.Sprintf("each resync makes the operator change %s %s", e.Resource, e.Name)}
			t.explainCycle(f, s, cycle{turn: s.Span})
			t.fail(s, f)
			return
		}
		if len(e.Changes) == 0 || changes {
			t.note(suite.Quiet, s.Step, "at rest, the operator still sends %s %s", e.Verb, e.Resource)
		}
	}
}
