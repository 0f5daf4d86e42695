package importer

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/shape"
)

// madeByControllers are the kinds of which a dump shows an effect and not a cause.
var madeByControllers = []string{
	"Pod", "ReplicaSet", "StatefulSet", "Deployment", "DaemonSet", "Job", "ControllerRevision", "Endpoints", "EndpointSlice", "Event", "Node",
}

const crdKind = "CustomResourceDefinition"

// add makes an object of the text into a step.
func (im *importer) add(o object.Object, from origin) error {
	if err := im.reader.Count(o.Line); err != nil {
		return err
	}
	kind := im.completeKind(o.GroupVersionKind())
	s, custom := im.catalog.Of(kind), im.catalog.IsCustom(kind)
	owners, _, _ := unstructured.NestedFieldNoCopy(o.Object, "metadata", "ownerReferences")
	switch {
	case s == nil && im.wellFormed && (kind.Kind == crdKind || slices.ContainsFunc(im.current, func(crd object.Object) bool {
		return object.DefinedKind(crd.Unstructured) == kind.GroupKind()
	})):
		s = shape.Any
		im.holds(o.Line, o.String(), "give the CRD with --crd")
	case s == nil:
		return im.unknownKind(kind, o.Line)
	case !custom && (owners != nil && o.IsDump() || !im.wellFormed && (owners != nil || o.IsDump() && slices.Contains(madeByControllers, kind.Kind))):
		im.leaveOut(o.Line, "the dump of a child, "+o.String(), "ask for the custom resource that it was made from")
		return nil
	case !custom:
		im.holds(o.Line, "the built-in object "+o.String(), "")
	}
	if o.GetAPIVersion() == "" {
		im.Notes.Addf(o.Line, "apiVersion is missing: took %s", kind.GroupVersion())
	} else if o.GroupVersionKind() != kind {
		im.Notes.Addf(o.Line, "read the kind %.63q of %.253q as %s of %s", o.GetKind(), o.GetAPIVersion(), kind.Kind, kind.GroupVersion())
	}
	o.SetGroupVersionKind(kind)
	if from.elided {
		dropNulls(o.Object)
	}
	if !im.wellFormed {
		im.identify(o, custom)
		if err := object.Check(o.Object); err != nil {
			return document.Errorf(o.Line, "%s: %w", kind.Kind, err)
		}
	}
	if err := im.maybeStartCase(o, custom); err != nil {
		return err
	}
	o = im.undump(o, s, custom)
	im.marks(o, s)
	if from.elided {
		var err error
		if o, err = im.fillIn(o, s); err != nil {
			return err
		}
	}
	im.append(o, custom, from, im.conform(o, s, from))
	return nil
}

// dump is what is remembered of the last dump of an object.
type dump struct {
	lastApplied string
	live        map[string]any
}

// undump returns what the author of a dump had applied, with a custom resource's status.
func (im *importer) undump(o object.Object, s *shape.Shape, custom bool) object.Object {
	status, _ := o.Object["status"].(map[string]any)
	annotation, generation, isDump := o.LastApplied(), o.GetGeneration(), o.IsDump()
	if removed := o.Strip(); len(removed) > 0 {
		im.Notes.Addf(o.Line, "%s: removed the server's fields %s", o, strings.Join(removed, ", "))
	}
	delete(o.Object, "status")
	if annotation != "" {
		o = im.lastApplied(o, annotation, isDump)
	}
	if _, exists := im.latest[o.ID()]; !custom || len(status) == 0 || exists && !im.wellFormed {
		return o
	}
	if schema, _ := s.Field("status"); schema != nil {
		if fit := schema.Fit(status); len(fit.Mistyped)+len(fit.Missing) > 0 {
			im.Notes.Addf(o.Line, "%s: left out the status, which does not fit the schema at %s", o, object.List(append(fit.Mistyped, fit.Missing...)))
			return o
		}
	}
	o.Object["status"] = status
	im.Notes.Addf(o.Line, "%s: kept the status, so the run resumes from the state shown", o)
	if object.Rebase(status, max(generation, 1)) {
		im.Notes.Addf(o.Line, "%s: counted observedGeneration from 1, as a new object's generation is", o)
	}
	return o
}

func (im *importer) lastApplied(live object.Object, annotation string, isDump bool) object.Object {
	value, _ := document.Value(annotation) // reported just below
	fields, _ := value.(map[string]any)
	applied := object.New(fields, live.Line)
	if object.Check(fields) != nil || applied.GroupVersionKind() != live.GroupVersionKind() {
		im.Notes.Addf(live.Line, "%s: the last-applied annotation is damaged or of another version: took the object as shown", live)
		return live
	}
	applied.Strip()
	delete(fields, "status")
	applied.SetName(live.GetName())
	applied.SetNamespace(live.GetNamespace())

	before, seen := im.dumps[live.ID()]
	im.dumps[live.ID()] = dump{annotation, live.Object}
	if previous, exists := im.latest[live.ID()]; seen && exists && before.lastApplied == annotation {
		// kubectl edit and kubectl patch leave the annotation as it was.
		edited := object.New(previous.Desired(), live.Line)
		for _, path := range object.Differences(before.live, live.Object) {
			if value, _ := path.Get(live.Object); path[0].Key != "metadata" && path.Set(edited.Object, document.Copy(value)) != nil {
				return object.New(live.Desired(), live.Line)
			}
		}
		return edited
	}
	changed := slices.DeleteFunc(object.Differences(fields, live.Object), func(path fieldpath.Path) bool {
		value, _ := path.Get(fields)
		_, shown := path.Get(live.Object)
		return value == nil || !shown
	})
	if len(changed) > 0 && !isDump {
		im.Notes.Addf(live.Line, "%s was edited after its last-applied annotation was written: took the object as shown", live)
		return object.New(live.Desired(), live.Line)
	}
	im.Notes.Addf(live.Line, "%s: took the object from its last-applied annotation, which has no defaults filled in", live)
	if len(changed) > 0 {
		im.Notes.Addf(live.Line, "%s: the dump has other values than the annotation at %s; delete the annotation to take those", live, object.List(changed))
	}
	return applied
}

// dropNulls removes the keys whose values were all left out.
func dropNulls(value any) {
	fieldpath.Walk([]any{value}, func(_ fieldpath.Path, value any) {
		fields, _ := value.(map[string]any)
		maps.DeleteFunc(fields, func(_ string, field any) bool { return field == nil })
	})
}
