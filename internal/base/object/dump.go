package object

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
)

var serverFields = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp", "selfLink", "managedFields",
	"deletionTimestamp", "deletionGracePeriodSeconds", "ownerReferences",
}

func (o Object) metadata() map[string]any {
	metadata, _ := o.Object["metadata"].(map[string]any)
	return metadata
}

// IsDump reports whether o came back from a server.
func (o Object) IsDump() bool {
	metadata := o.metadata()
	return slices.ContainsFunc(serverFields[:6], func(key string) bool { return metadata[key] != nil })
}

// Strip removes what only a server sets, and returns the names of what there
// was. Owners go too: they are named by UID, so the garbage collector would
// delete o at once.
func (o Object) Strip() (removed []string) {
	if o.IsDump() && o.GetKind() == "Service" {
		if ip, _, _ := unstructured.NestedString(o.Object, "spec", "clusterIP"); ip != "" && ip != corev1.ClusterIPNone {
			unstructured.RemoveNestedField(o.Object, "spec", "clusterIP")
			unstructured.RemoveNestedField(o.Object, "spec", "clusterIPs")
			removed = append(removed, "clusterIP")
		}
	}
	metadata := o.metadata()
	for _, key := range serverFields {
		if metadata[key] != nil {
			removed = append(removed, key)
		}
		delete(metadata, key)
	}
	if annotations, isMap := metadata["annotations"].(map[string]any); isMap {
		if delete(annotations, corev1.LastAppliedConfigAnnotation); len(annotations) == 0 {
			delete(metadata, "annotations")
		}
	}
	return removed
}

// LastApplied returns the annotation in which kubectl keeps what it was given.
func (o Object) LastApplied() string {
	text, _, _ := unstructured.NestedString(o.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	return text
}

// Rebase counts the observedGeneration fields in status from a new object's
// generation, which is 1. An operator would otherwise take the status for one
// from the future. It reports whether anything changed.
func Rebase(status any, generation int64) (changed bool) {
	switch status := status.(type) {
	case []any:
		for _, element := range status {
			changed = Rebase(element, generation) || changed
		}
	case map[string]any:
		if observed, found := status["observedGeneration"].(int64); found {
			rebased := int64(0)
			if observed >= generation {
				rebased = 1
			}
			status["observedGeneration"], changed = rebased, rebased != observed
		}
		// Deeper ones are about other objects.
		changed = Rebase(status["conditions"], generation) || changed
	}
	return changed
}

// Differences lists the places at which two values differ.
func Differences(a, b any) []fieldpath.Path {
	var paths []fieldpath.Path
	var compare func(a, b any, path fieldpath.Path)
	compare = func(a, b any, path fieldpath.Path) {
		mapA, _ := a.(map[string]any)
		mapB, _ := b.(map[string]any)
		listA, _ := a.([]any)
		listB, _ := b.([]any)
		switch {
		case mapA != nil && mapB != nil:
			keys := slices.AppendSeq(slices.Collect(maps.Keys(mapA)), maps.Keys(mapB))
			slices.Sort(keys)
			for _, key := range slices.Compact(keys) {
				compare(mapA[key], mapB[key], append(path, fieldpath.Step{Key: key}))
			}
		case len(listA) > 0 && len(listA) == len(listB):
			for i := range listA {
				compare(listA[i], listB[i], append(path, fieldpath.Step{Index: i, InList: true}))
			}
		case !reflect.DeepEqual(a, b):
			paths = append(paths, slices.Clone(path))
		}
	}
	compare(a, b, nil)
	return paths
}

// List names the first few paths, for a message.
func List(paths []fieldpath.Path) string {
	const few = 4
	var names []string
	for _, path := range paths[:min(len(paths), few)] {
		names = append(names, path.String())
	}
	if len(paths) > few {
		return strings.Join(names, ", ") + " and more"
	}
	return strings.Join(names, ", ")
}

// Desired returns a copy of o's fields without the status.
func (o Object) Desired() map[string]any {
	fields := maps.Clone(o.Object)
	delete(fields, "status")
	return document.Copy(fields)
}
