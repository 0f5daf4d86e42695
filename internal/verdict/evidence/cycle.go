package evidence

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

// minTurns is how often a write must recur to be a cycle.
const minTurns = 4

// Cycle is a stretch of a trace that repeats.
type Cycle struct {
	// Turn is the last whole repetition, and Turns how many there were.
	Turn  trace.Trace
	Turns int
	// Start is the first entry of the first.
	Start *trace.Entry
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

// prunesHistory recognises the deletion of an old revision, which begins only once a loop has made enough of them.
func prunesHistory(c trace.Change) bool {
	return c.Type == watch.Deleted && (c.Resource.Resource == "replicasets" && c.Creator != trace.Operator || c.Resource.Resource == "controllerrevisions")
}

// Cycle reports a cycle if s never came to rest, and the second half of its span does nothing that the first did not.
// What happens to an object that keeps being destroyed is never new: how far each life gets is a race.
func (s *Snapshot) Cycle() (found Cycle, ok bool) {
	if s.Unrest == nil || s.Unrest.Cause != sim.Restless {
		return Cycle{}, false
	}
	span := s.Span
	occurrences, deaths, reconciles := map[string][]int{}, map[string]int{}, 0
	var operators []string
	for i, e := range span {
		if IsReconcile(e) && i > len(span)/2 {
			reconciles++
		}
		for _, c := range e.Changes {
			if c.Idle || prunesHistory(c) {
				continue
			}
			place := placeOf(c)
			key := fmt.Sprint(e.Actor, e.Verb, e.Resource, place)
			// Whether a Pod goes at once depends on a race with its scheduling.
			if e.Verb != "delete" {
				key += string(c.Type)
			}
			switch late := i > len(span)/2; {
			case occurrences[key] != nil:
			case late && deaths[place] < minTurns:
				return Cycle{}, false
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
		writes := slices.ContainsFunc(span[len(span)/2:], func(e *trace.Entry) bool { return len(e.Changes) > 0 })
		return Cycle{Turn: span[len(span)-1:], Turns: reconciles, Start: span[len(span)/2]}, reconciles > 0 && !writes
	}
	return Cycle{Turn: span[marker[len(marker)-2]:marker[len(marker)-1]], Turns: len(marker), Start: span[marker[0]]}, true
}
