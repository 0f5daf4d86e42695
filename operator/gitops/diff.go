package gitops

import (
	"context"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

const (
	lastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration"
	replicasPointer       = "/spec/replicas"
)

// differs reports whether applying the manifest would alter the live object, ignored fields aside.
func (r *reconciler) differs(ctx context.Context, app client.ObjectKey, res resource) bool {
	if res.live == nil || res.essence(res.lastApplied()) != res.essence(res.manifest) {
		return true
	}
	live := res.essence(res.live)
	inputs := digest(live, res.manifest.Object, res.ignored)
	if differs, known := r.verdicts.get(app, res.ref, inputs); known {
		return differs
	}
	differs, err := r.wouldAlter(ctx, res, live)
	if err != nil && !isRejection(err) {
		// The local merge found a difference, and the server could not be asked to overrule it.
		return true
	}
	r.verdicts.put(app, res.ref, verdict{inputs, differs})
	return differs
}

func (r *reconciler) wouldAlter(ctx context.Context, res resource, live string) (bool, error) {
	patch, err := res.patch(res.target(res.ignored))
	if err != nil {
		return true, nil
	}
	if r.defects[endlessSelfHeal] {
		return changesValues(patch), nil
	}
	// Decoding into the Go type respells quantities and drops empty lists, as the server does.
	if merged, err := strategicpatch.StrategicMergePatch(encode(res.live), patch, res.kind.object); err == nil {
		if predicted := res.kind.empty(); json.Unmarshal(merged, predicted) == nil && res.essence(predicted) == live {
			return false, nil
		}
	}
	// Only the server knows what defaulting and admission make of the rest.
	admitted := res.kind.empty()
	admitted.SetNamespace(res.ref.Namespace)
	admitted.SetName(res.ref.Name)
	if err := r.client.Patch(ctx, admitted, client.RawPatch(types.StrategicMergePatchType, patch), client.DryRunAll); err != nil {
		return true, err
	}
	return res.essence(admitted) != live, nil
}

// changesValues reports whether a patch does more than renew the last-applied annotation.
func changesValues(patch []byte) bool {
	var changes map[string]any
	if json.Unmarshal(patch, &changes) != nil {
		return true
	}
	if annotations, _, _ := unstructured.NestedMap(changes, "metadata", "annotations"); len(annotations) == 1 && annotations[lastAppliedAnnotation] != nil {
		unstructured.RemoveNestedField(changes, "metadata", "annotations")
	}
	if metadata, _, _ := unstructured.NestedMap(changes, "metadata"); len(metadata) == 0 {
		delete(changes, "metadata")
	}
	return len(changes) > 0
}

// essence is the part of obj that a comparison looks at.
func (res resource) essence(obj client.Object) string {
	content := decode(encode(obj))
	content.SetGroupVersionKind(res.kind.GroupVersionKind)
	dropBookkeeping(content)
	for _, pointer := range res.ignored {
		slotAt(content.Object, pointer).set(nil)
	}
	return string(encode(content.Object))
}

// decode reads anything but a JSON object as an empty one.
func decode(data []byte) *unstructured.Unstructured {
	var content map[string]any
	if json.Unmarshal(data, &content) != nil || content == nil {
		content = map[string]any{}
	}
	return &unstructured.Unstructured{Object: content}
}

func (res resource) lastApplied() *unstructured.Unstructured {
	return decode([]byte(res.live.GetAnnotations()[lastAppliedAnnotation]))
}

// target is the object to write: the manifest, but with the live values at the pointers in keep.
func (res resource) target(keep []string) *unstructured.Unstructured {
	target := res.manifest.DeepCopy()
	if res.live != nil {
		live := decode(encode(res.live))
		dropBookkeeping(live)
		// An autoscaler may own the count, so it is written only when the manifest's own changes.
		if reflect.DeepEqual(slotAt(res.lastApplied().Object, replicasPointer).get(), slotAt(target.Object, replicasPointer).get()) {
			keep = append([]string{replicasPointer}, keep...)
		}
		for _, pointer := range keep {
			if value := slotAt(live.Object, pointer).get(); value != nil {
				slotAt(target.Object, pointer).set(value)
			}
		}
	}
	target.SetAnnotations(labels.Merge(target.GetAnnotations(), labels.Set{lastAppliedAnnotation: string(encode(res.manifest.Object))}))
	return target
}

// patch merges three ways: it sets what target has, and removes what only the last apply had.
func (res resource) patch(target *unstructured.Unstructured) ([]byte, error) {
	schema, err := strategicpatch.NewPatchMetaFromStruct(res.kind.object)
	if err != nil {
		return nil, err
	}
	live := decode(encode(res.live))
	live.SetGroupVersionKind(res.kind.GroupVersionKind)
	return strategicpatch.CreateThreeWayMergePatch(encode(res.lastApplied().Object), encode(target.Object), encode(live.Object), schema, true)
}

// verdicts remembers the latest diff of each child, so that a refresh with nothing new asks the server nothing.
type verdicts struct {
	mutex sync.Mutex
	byApp map[client.ObjectKey]map[v1alpha1.ResourceRef]verdict
}

type verdict struct {
	inputs  string
	differs bool
}

func (v *verdicts) get(app client.ObjectKey, ref v1alpha1.ResourceRef, inputs string) (differs, known bool) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	latest := v.byApp[app][ref]
	return latest.differs, latest.inputs == inputs
}

func (v *verdicts) put(app client.ObjectKey, ref v1alpha1.ResourceRef, latest verdict) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.byApp == nil {
		v.byApp = map[client.ObjectKey]map[v1alpha1.ResourceRef]verdict{}
	}
	if v.byApp[app] == nil {
		v.byApp[app] = map[v1alpha1.ResourceRef]verdict{}
	}
	v.byApp[app][ref] = latest
}

func (v *verdicts) forget(app client.ObjectKey) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	delete(v.byApp, app)
}
