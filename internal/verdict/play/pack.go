package play

import (
	"encoding/json"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/trace"
)

// packed is a Recording as JSON. Each part embeds the original and shadows the
// fields that hold pointers by numbers, which count from 1 so that 0 is nil.
type packed struct {
	Objects     []packedObject
	Trace       []packedEntry
	Checkpoints []packedCheckpoint
	Rejected    []packedRejection
	// Failed stands for a StepError.
	Failed *packedRejection
}

type packedObject struct {
	// Type is empty for an unstructured object.
	Type schema.GroupVersionKind
	JSON json.RawMessage
}

type packedStored struct {
	Object   int
	Resource schema.GroupVersionResource
	Creator  string
}

type packedChange struct {
	// Plain has no objects.
	Plain trace.Change
	New   packedStored
	Old   int
}

type packedEntry struct {
	trace.Entry
	Changes []packedChange
	Within  int
}

type packedCheckpoint struct {
	Checkpoint
	Span    int
	Objects []packedStored
}

type packedRejection struct {
	Rejection
	Err string
}

func pack(run *Recording) (p packed, err error) {
	objects, entries := map[client.Object]int{}, map[*trace.Entry]int{}
	number := func(o client.Object) int {
		if o != nil && objects[o] == 0 {
			data, failure := json.Marshal(o)
			object := packedObject{JSON: data}
			if kinds, _, unknown := native.Scheme.ObjectKinds(o); unknown == nil && !isUnstructured(o) {
				object.Type = kinds[0]
			}
			p.Objects, err = append(p.Objects, object), errors.Join(err, failure)
			objects[o] = len(p.Objects)
		}
		return objects[o]
	}
	stored := func(o trace.Object) packedStored { return packedStored{number(o.Object), o.Resource, o.Creator} }
	for i, e := range run.Trace {
		entries[e] = i + 1
	}
	for _, e := range run.Trace {
		entry := packedEntry{Entry: *e, Within: entries[e.Within]}
		for _, c := range e.Changes {
			change := packedChange{Plain: c, New: stored(c.Object), Old: number(c.Old)}
			change.Plain.Object, change.Plain.Old = trace.Object{}, nil
			entry.Changes = append(entry.Changes, change)
		}
		p.Trace = append(p.Trace, entry)
	}
	for _, c := range run.Checkpoints {
		checkpoint := packedCheckpoint{Checkpoint: *c, Span: len(c.Span)}
		for _, o := range c.State.Objects {
			checkpoint.Objects = append(checkpoint.Objects, stored(o))
		}
		checkpoint.State = sim.State{Now: c.State.Now}
		p.Checkpoints = append(p.Checkpoints, checkpoint)
	}
	for _, r := range run.Rejected {
		p.Rejected = append(p.Rejected, packedRejection{r, r.Err.Error()})
	}
	return p, err
}

func isUnstructured(o client.Object) bool {
	_, is := o.(*unstructured.Unstructured)
	return is
}

func (p packed) unpack(scenario scenarios.Scenario) (*Recording, error) {
	if p.Failed != nil {
		return nil, &StepError{p.Failed.Step, errors.New(p.Failed.Err)}
	}
	objects := []client.Object{nil}
	for _, o := range p.Objects {
		object := native.New(o.Type)
		if object == nil {
			object = &unstructured.Unstructured{}
		}
		if err := json.Unmarshal(o.JSON, object); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	stored := func(o packedStored) trace.Object {
		return trace.Object{Object: objects[o.Object], Resource: o.Resource, Creator: o.Creator}
	}
	run := &Recording{Scenario: scenario}
	for i, e := range p.Trace {
		entry := &p.Trace[i].Entry
		if e.Within > 0 {
			entry.Within = &p.Trace[e.Within-1].Entry
		}
		for _, c := range e.Changes {
			c.Plain.Object, c.Plain.Old = stored(c.New), objects[c.Old]
			entry.Changes = append(entry.Changes, c.Plain)
		}
		run.Trace = append(run.Trace, entry)
	}
	rest := run.Trace
	for _, c := range p.Checkpoints {
		c.Checkpoint.Span, rest = rest[:c.Span:c.Span], rest[c.Span:]
		for _, o := range c.Objects {
			c.State.Objects = append(c.State.Objects, stored(o))
		}
		run.Checkpoints = append(run.Checkpoints, &c.Checkpoint)
	}
	for _, r := range p.Rejected {
		r.Rejection.Err = errors.New(r.Err)
		run.Rejected = append(run.Rejected, r.Rejection)
	}
	return run, nil
}
