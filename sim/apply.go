package sim

import (
	"context"
	"encoding/json"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/base/native"
)

const (
	strict  = client.FieldValidation(metav1.FieldValidationStrict)
	kubectl = client.FieldOwner("kubectl-client-side-apply")
)

// Apply creates or edits an object as kubectl apply does, in the namespace
// "default" if it names none. If a new object is unstructured and has a status,
// that is restored too.
func (r *Run) Apply(object client.Object) error {
	ctx := context.Background()
	want, status, err := r.manifest(object)
	if err != nil {
		return err
	}
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(want.GroupVersionKind())
	err = r.client.Get(ctx, client.ObjectKeyFromObject(want), live)
	if apierrors.IsNotFound(err) {
		return r.create(ctx, want, status)
	}
	if err != nil {
		return err
	}
	patch, err := threeWayPatch(want, live)
	if err != nil {
		return err
	}
	if data, err := patch.Data(live); err != nil || string(data) == "{}" {
		return err
	}
	return r.client.Patch(ctx, live, patch, strict, kubectl)
}

// manifest returns object with its namespace and last-applied annotation, and apart from it its status.
func (r *Run) manifest(object client.Object) (want *unstructured.Unstructured, status any, err error) {
	want = &unstructured.Unstructured{}
	if want.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject()); err != nil {
		return nil, nil, err
	}
	kind, err := r.client.GroupVersionKindFor(object)
	if err != nil {
		return nil, nil, err
	}
	want.SetGroupVersionKind(kind)
	namespaced, err := r.client.IsObjectNamespaced(want)
	if err != nil {
		return nil, nil, err
	}
	if !namespaced {
		want.SetNamespace("")
	} else if want.GetNamespace() == "" {
		want.SetNamespace(metav1.NamespaceDefault)
	}
	if _, isDump := object.(*unstructured.Unstructured); isDump {
		status = want.Object["status"]
	}
	delete(want.Object, "status")
	unstructured.RemoveNestedField(want.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	applied, err := json.Marshal(want.Object)
	if err != nil {
		return nil, nil, err
	}
	if annotations, _, _ := unstructured.NestedFieldNoCopy(want.Object, "metadata", "annotations"); annotations == nil {
		unstructured.RemoveNestedField(want.Object, "metadata", "annotations")
	}
	return want, status, unstructured.SetNestedField(want.Object, string(applied), "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
}

func (r *Run) create(ctx context.Context, want *unstructured.Unstructured, status any) error {
	// An edit's patch would remove them too.
	dropNulls(want.Object)
	if status == nil {
		return r.client.Create(ctx, want, strict, kubectl)
	}
	// The status is not held to the schema, since a dump may be from another release.
	if err := r.client.Create(ctx, want.DeepCopy(), strict, kubectl, client.DryRunAll); apierrors.IsBadRequest(err) {
		return err
	}
	// A kind without a status subresource takes its status at creation.
	created := &unstructured.Unstructured{Object: maps.Clone(want.Object)}
	created.Object["status"] = status
	if err := r.client.Create(ctx, created, kubectl); err != nil {
		return err
	}
	created.Object["status"] = status
	return client.IgnoreNotFound(r.client.Status().Update(ctx, created))
}

func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { return field == nil })
		for _, field := range value {
			dropNulls(field)
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

func threeWayPatch(want, live *unstructured.Unstructured) (client.Patch, error) {
	original := []byte(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation])
	modified, err := want.MarshalJSON()
	if err != nil {
		return nil, err
	}
	current, err := live.MarshalJSON()
	if err != nil {
		return nil, err
	}
	typed := native.New(want.GroupVersionKind())
	if typed == nil {
		data, err := jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, current)
		return client.RawPatch(types.MergePatchType, data), err
	}
	patchMeta, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, err
	}
	data, err := strategicpatch.CreateThreeWayMergePatch(original, modified, current, patchMeta, true)
	return client.RawPatch(types.StrategicMergePatchType, data), err
}
