package evidence

import (
	"encoding/json"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/sim/trace"
)

// IsReconcile reports whether e is one of the operator's reconciles.
func IsReconcile(e *trace.Entry) bool { return e.Kind == trace.Reconcile && e.Actor == trace.Operator }

// IsOperatorsWrite reports whether e asks to store something other than an Event or a Lease.
func IsOperatorsWrite(e *trace.Entry) bool {
	return e.Actor == trace.Operator && e.IsWrite() && !e.DryRun && e.Resource != "events" && e.Resource != "leases"
}

// Last returns the last entry of a span that matches, or nil.
func Last(span trace.Trace, matches func(*trace.Entry) bool) *trace.Entry {
	for _, e := range slices.Backward(span) {
		if matches(e) {
			return e
		}
	}
	return nil
}

// FirstWrite returns the request that created c, or nil.
func (s *Snapshot) FirstWrite(c *view.Child) *trace.Entry {
	for _, e := range s.Run.Trace {
		if len(e.Changes) > 0 && e.Changes[0].GetUID() == c.GetUID() {
			return e
		}
	}
	return nil
}

// LastWrite returns the operator's latest write to c up to s, or nil.
func (s *Snapshot) LastWrite(c *view.Child) *trace.Entry {
	for ; s != nil; s = s.Before {
		if e := Last(s.Span, func(e *trace.Entry) bool {
			return IsOperatorsWrite(e) && e.Resource == c.Resource.Resource && e.Name == c.GetName()
		}); e != nil {
			return e
		}
	}
	return nil
}

// LastWriter returns the actor that last changed path in c, or in the template that c was made from.
func (s *Snapshot) LastWriter(c *view.Child, path fieldpath.Path) string {
	for ; s != nil; s = s.Before {
		for _, e := range slices.Backward(s.Span) {
			for _, change := range e.Changes {
				if change.GetUID() == c.GetUID() && Touches(change, path) ||
					c.Workload != nil && change.GetUID() == c.Workload.GetUID() && Touches(change, slices.Concat(view.TemplatePath, path)) {
					return e.Actor
				}
			}
		}
	}
	return trace.Operator
}

// BeginsDeletion reports whether c is the first that is seen of an object's deletion.
func BeginsDeletion(c trace.Change) bool {
	return c.Old != nil && c.Old.GetDeletionTimestamp() == nil && (c.Type == watch.Deleted || c.GetDeletionTimestamp() != nil)
}

// Deletions returns the requests in the span that began the deletion of an object of o's name.
func (s *Snapshot) Deletions(o trace.Object) (requests []*trace.Entry) {
	for _, e := range s.Span {
		for _, c := range e.Changes {
			if BeginsDeletion(c) && c.Resource == o.Resource && c.GetName() == o.GetName() && c.GetNamespace() == o.GetNamespace() {
				requests = append(requests, e)
			}
		}
	}
	return requests
}

// OperatorsDeletions are those of the Deletions that the operator asked for.
func (s *Snapshot) OperatorsDeletions(o trace.Object) []*trace.Entry {
	return slices.DeleteFunc(s.Deletions(o), func(e *trace.Entry) bool { return e.Actor != trace.Operator })
}

// OperatorsChanges yields what the operator stored in the span, less Events, Leases and heartbeats.
func (s *Snapshot) OperatorsChanges() iter.Seq2[*trace.Entry, trace.Change] {
	return func(yield func(*trace.Entry, trace.Change) bool) {
		for _, e := range s.Span {
			for _, c := range e.Changes {
				if e.Actor == trace.Operator && !c.Idle && !yield(e, c) {
					return
				}
			}
		}
	}
}

// Changed lists what a modification changed, besides the server's bookkeeping.
func Changed(c trace.Change) []fieldpath.Difference {
	if c.Type != watch.Modified {
		return nil
	}
	return slices.DeleteFunc(fieldpath.Diff(Whole(c.Old), Whole(c.Object.Object)), func(d fieldpath.Difference) bool {
		return len(d.Path) > 1 && d.Path[0].Key == "metadata" &&
			(d.Path[1].Key == "resourceVersion" || d.Path[1].Key == "generation" || d.Path[len(d.Path)-1].Key == corev1.LastAppliedConfigAnnotation)
	})
}

// Touches reports whether c changed something at, above or below path.
func Touches(c trace.Change, path fieldpath.Path) bool {
	return slices.ContainsFunc(Changed(c), func(d fieldpath.Difference) bool { return d.Path.Covers(path) || path.Covers(d.Path) })
}

// Whole returns all of o but its managedFields.
func Whole(o client.Object) map[string]any {
	o = o.DeepCopyObject().(client.Object)
	o.SetManagedFields(nil)
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(o) // it was decoded from storage
	return content
}

// Sent reads the body of a request. What is no object, such as a JSON patch, is empty.
func Sent(e *trace.Entry) *unstructured.Unstructured {
	o := &unstructured.Unstructured{Object: map[string]any{}}
	if json.Valid(e.Body) {
		_ = o.UnmarshalJSON(e.Body)
	} else if typed, kind, err := protobuf.NewSerializer(native.Scheme, native.Scheme).Decode(e.Body, nil, nil); err == nil {
		o.Object, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		o.SetGroupVersionKind(*kind)
	}
	return o
}

// LeavesOut reports whether the operator, when it created c or c's workload, left path to the server.
func (s *Snapshot) LeavesOut(c *view.Child, path fieldpath.Path) bool {
	if c.Workload != nil {
		c, path = c.Workload, slices.Concat(view.TemplatePath, path)
	}
	create := s.FirstWrite(c)
	if create == nil {
		return false
	}
	value, _ := path.Get(Sent(create).Object)
	return value == nil
}
