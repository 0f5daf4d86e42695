package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/sim/trace"
)

// minTurns is how often a write must recur to be a cycle.
const minTurns = 4

// cycle is a stretch of a trace that repeats.
type cycle struct {
	// turn is the last whole repetition, and turns how many there were.
	turn  trace.Trace
	turns int
	// start is the first entry of the first.
	start *trace.Entry
}

// placeOf names the object of a change, without the names that differ on each turn.
func placeOf(c trace.Change) string {
	name := c.GetName()
	if owners := c.GetOwnerReferences(); c.Creator != trace.Operator && len(owners) > 0 && (c.Resource.Resource != "pods" || owners[0].Kind != "StatefulSet") {
		name = "" // Kubernetes names these by a hash or at random
	} else if c.Creator == trace.Operator && (c.GetGenerateName() != "" || c.Resource.Resource == "controllerrevisions") {
		name = c.GetGenerateName()
	}
	return c.Resource.Resource + "/" + name
}

// findCycle reports a cycle if the second half of a span does nothing that the first did not.
// What happens to an object that keeps being destroyed is never new: how far each life gets is a race.
func findCycle(span trace.Trace) (found cycle, ok bool) {
	occurrences, deaths, reconciles := map[string][]int{}, map[string]int{}, 0
	var operators []string
	for i, e := range span {
		if isReconcile(e) && i > len(span)/2 {
			reconciles++
		}
		for _, c := range e.Changes {
			if c.Idle {
				continue
			}
			place := placeOf(c)
			key := fmt.Sprint(e.Actor, e.Verb, e.Resource, c.Type, place)
			switch late := i > len(span)/2; {
			case occurrences[key] != nil:
			case late && deaths[place] < minTurns:
				return cycle{}, false
			case !late && e.Actor == trace.Operator:
				operators = append(operators, key)
			}
			if c.Type == watch.Deleted {
				deaths[place]++
			}
			occurrences[key] = append(occurrences[key], i)
		}
	}
	// The rarest write that still recurs marks whole turns.
	var marker []int
	for _, key := range operators {
		if at := occurrences[key]; len(at) >= minTurns && at[len(at)-2] > len(span)/2 && (marker == nil || len(at) < len(marker)) {
			marker = at
		}
	}
	if marker == nil {
		// It writes nothing, and wakes itself.
		return cycle{turn: span[len(span)-1:], turns: reconciles, start: span[len(span)/2]}, reconciles > 0 && !slices.ContainsFunc(span[len(span)/2:], func(e *trace.Entry) bool { return len(e.Changes) > 0 })
	}
	return cycle{turn: span[marker[len(marker)-2]:marker[len(marker)-1]], turns: len(marker), start: span[marker[0]]}, true
}

// explainCycle blames the write that keeps a cycle turning: the recreation of a
// child, else a change to a child, else a change to the resource itself.
func (t *trial) explainCycle(f *result.Finding, s *state, loop cycle) {
	var best *trace.Entry
	rank := func(e *trace.Entry) int {
		switch c := e.Changes[0]; {
		case c.Type == watch.Added && c.Resource.Resource != "controllerrevisions":
			return 3
		case c.Creator == trace.Operator && e.Verb != "delete":
			return 2
		}
		return 1
	}
	for _, e := range loop.turn {
		if e.Actor == trace.Operator && len(e.Changes) > 0 && !e.Changes[0].Idle && (best == nil || rank(e) > rank(best)) {
			best = e
		}
	}
	if best == nil {
		f.Summary += ", though it changes nothing"
		f.Remedy = "Requeue after a delay, and not at once."
		return
	}
	c := best.Changes[0]
	t.cite(s, f, best)
	if rank(best) == 3 {
		if i := slices.IndexFunc(loop.turn, func(e *trace.Entry) bool {
			return e.Actor == trace.Operator && e.Verb == "delete" && e.Resource == best.Resource
		}); i >= 0 {
			t.cite(s, f, loop.turn[i])
		}
		f.Summary = fmt.Sprintf("the operator deletes and recreates %s for ever", kindAndName(c.Object))
		t.blameAdmission(f, s, best)
		return
	}
	if rank(best) == 1 {
		// Writes that the server ignores may be what the status is about.
		if i := slices.IndexFunc(loop.turn, func(e *trace.Entry) bool {
			return e.Actor == trace.Operator && e.IsWrite() && !e.DryRun && e.Message == "" && len(e.Changes) == 0 && e.Name != best.Name
		}); i >= 0 {
			idle := loop.turn[i]
			f.Summary = fmt.Sprintf("the operator writes %s %s for ever, though the server stores it as it was", idle.Resource, idle.Name)
			f.Remedy = "Compare with what the server would store: fill in its defaults, compare quantities by value, or use a dry run."
			t.cite(s, f, idle)
			return
		}
	}
	differences := changed(c)
	if len(differences) == 0 {
		return
	}
	d := differences[0]
	other := previousWriter(s.Span, best, d.Path)
	f.Fields = []string{d.Path.String()}
	f.Blame = []result.Blame{blame(kindAndName(c.Object), d, other, "the operator")}
	if other == "the operator" {
		f.Summary = fmt.Sprintf("the operator rewrites %s of %s for ever", d.Path, kindAndName(c.Object))
		f.Remedy = "Write a value only when what it stands for has changed: each write is an event, which brings the next pass."
		t.blameDefaults(f, s, best)
	} else {
		f.Summary = fmt.Sprintf("the operator and %s undo each other's change to %s of %s for ever", other, d.Path, kindAndName(c.Object))
		f.Remedy = "Leave a field alone that another writer manages, for example by server-side apply without it."
	}
}

// changed lists what a modification changed, besides the server's bookkeeping.
func changed(c trace.Change) []fieldpath.Difference {
	if c.Type != watch.Modified {
		return nil
	}
	return slices.DeleteFunc(fieldpath.Diff(whole(c.Old), whole(c.Object.Object)), func(d fieldpath.Difference) bool {
		return len(d.Path) > 1 && d.Path[0].Key == "metadata" && (d.Path[1].Key == "resourceVersion" || d.Path[1].Key == "generation" || strings.HasSuffix(d.Path[len(d.Path)-1].Key, "last-applied-configuration"))
	})
}

func whole(o client.Object) map[string]any {
	o = o.DeepCopyObject().(client.Object)
	o.SetManagedFields(nil)
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(o) // it was decoded from storage
	return content
}

// previousWriter names who last changed path in the object that write changed.
func previousWriter(span trace.Trace, write *trace.Entry, path fieldpath.Path) string {
	for _, e := range slices.Backward(span[:max(0, slices.Index(span, write))]) {
		for _, c := range e.Changes {
			if c.GetUID() == write.Changes[0].GetUID() && touches(c, path) {
				return actorName(e.Actor)
			}
		}
	}
	return actorName(trace.Operator)
}

func touches(c trace.Change, path fieldpath.Path) bool {
	return slices.ContainsFunc(changed(c), func(d fieldpath.Difference) bool { return d.Path.Covers(path) || path.Covers(d.Path) })
}

func actorName(actor string) string {
	return cmp.Or(map[string]string{trace.Intruder: "another writer"}[actor], "the "+actor)
}
