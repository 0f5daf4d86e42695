package play

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/scenarios"
)

// input is one of the user's objects: as last applied, and with later patches.
type input struct{ applied, wanted *unstructured.Unstructured }

type inputs []*input

func (all inputs) wanted() (objects []*unstructured.Unstructured) {
	for _, in := range all {
		objects = append(objects, in.wanted)
	}
	return objects
}

func (all inputs) find(o *unstructured.Unstructured) *input {
	for _, in := range all {
		if Same(in.wanted, o) {
			return in
		}
	}
	return nil
}

// Same reports whether two manifests are about one object.
func Same(a, b client.Object) bool {
	return a.GetObjectKind().GroupVersionKind().GroupKind() == b.GetObjectKind().GroupVersionKind().GroupKind() && a.GetName() == b.GetName() &&
		cmp.Or(a.GetNamespace(), metav1.NamespaceDefault) == cmp.Or(b.GetNamespace(), metav1.NamespaceDefault)
}

func (p *player) apply(object *unstructured.Unstructured) error {
	if namespace := object.GetNamespace(); namespace != "" && namespace != metav1.NamespaceDefault {
		if err := p.ensureNamespace(namespace); err != nil {
			return err
		}
	}
	if err := p.run.Apply(object); err != nil {
		return err
	}
	p.next.Writes++
	manifest := object.DeepCopy()
	delete(manifest.Object, "status")
	in := p.inputs.find(manifest)
	if in == nil {
		if status, _ := object.Object["status"].(map[string]any); len(status) > 0 {
			p.next.Resumed, p.next.Pristine = true, false
		}
		p.inputs = append(p.inputs, &input{manifest, manifest})
		return nil
	}
	p.next.Pristine = false
	if in.wanted == in.applied {
		in.applied, in.wanted = manifest, manifest
		return nil
	}
	// What a patch added stays, as it does on the server.
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(encode(in.applied), encode(manifest), encode(in.wanted))
	if err != nil {
		return err
	}
	in.applied = manifest
	return in.merge(patch)
}

func (p *player) ensureNamespace(name string) error {
	namespace := &unstructured.Unstructured{}
	namespace.SetGroupVersionKind(schema.GroupVersionKind{Version: "v1", Kind: "Namespace"})
	namespace.SetName(name)
	for _, o := range p.run.State().Objects {
		if Same(o.Object, namespace) {
			return nil
		}
	}
	return client.IgnoreAlreadyExists(p.run.Client().Create(context.Background(), namespace))
}

func (in *input) merge(patch []byte) error {
	merged, err := jsonpatch.MergePatch(encode(in.wanted), patch)
	if err != nil {
		return err
	}
	in.wanted = &unstructured.Unstructured{}
	return in.wanted.UnmarshalJSON(merged)
}

func encode(o *unstructured.Unstructured) []byte {
	data, _ := o.MarshalJSON() // it holds only JSON values
	return data
}

// get reads the object that ref names.
func (p *player) get(ref scenarios.Ref) (*unstructured.Unstructured, error) {
	key := client.ObjectKey{Namespace: cmp.Or(ref.Namespace, metav1.NamespaceDefault), Name: ref.Name}
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
	for _, o := range p.run.State().Objects {
		kind := o.GetObjectKind().GroupVersionKind()
		if ref.APIVersion == "" && kind.Kind == ref.Kind && o.GetName() == ref.Name && (o.GetNamespace() == "" || o.GetNamespace() == key.Namespace) {
			live.SetGroupVersionKind(kind)
		}
	}
	if live.GetAPIVersion() == "" {
		return nil, apierrors.NewNotFound(schema.GroupResource{Resource: ref.Kind}, ref.Name)
	}
	return live, p.run.Client().Get(context.Background(), key, live)
}

func (p *player) patch(step scenarios.Patch) error {
	live, err := p.get(step.Ref)
	if err != nil {
		return err
	}
	patch, err := json.Marshal(step.Merge)
	if step.Merge == nil {
		patch, err = patchToSet(live, step.Set)
	}
	if err != nil {
		return err
	}
	if err := p.run.Client().Patch(context.Background(), live, client.RawPatch(types.MergePatchType, patch), client.FieldValidation(metav1.FieldValidationStrict)); err != nil {
		return err
	}
	in := p.inputs.find(live)
	if in == nil {
		p.next.Tampered = true
		return nil
	}
	p.next.Writes++
	return in.merge(patch)
}

func patchToSet(live *unstructured.Unstructured, values map[string]any) ([]byte, error) {
	edited := live.DeepCopy()
	for _, text := range slices.Sorted(maps.Keys(values)) {
		path, err := fieldpath.Parse(text)
		if err == nil {
			err = path.Set(edited.Object, values[text])
		}
		if err != nil {
			return nil, fmt.Errorf("patching %s %s: %w", live.GetKind(), live.GetName(), err)
		}
	}
	return jsonpatch.CreateMergePatch(encode(live), encode(edited))
}

func (p *player) delete(step scenarios.Delete) error {
	live, err := p.get(step.Ref)
	if err != nil {
		return err
	}
	policy := cmp.Or(step.Propagation, metav1.DeletePropagationBackground)
	if err := p.run.Client().Delete(context.Background(), live, client.PropagationPolicy(policy)); err != nil {
		return err
	}
	isNamespace := live.GetKind() == "Namespace"
	if !isNamespace && p.inputs.find(live) == nil {
		p.next.Tampered = true
		return nil
	}
	p.inputs = slices.DeleteFunc(p.inputs, func(in *input) bool {
		return Same(in.wanted, live) || isNamespace && in.wanted.GetNamespace() == live.GetName()
	})
	p.next.Writes++
	p.next.Deleted = append(p.next.Deleted, live)
	p.next.Orphaned = p.next.Orphaned || policy == metav1.DeletePropagationOrphan
	return nil
}
