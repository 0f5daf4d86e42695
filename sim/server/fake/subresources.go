package fake

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
)

func (s *store) bind(o operation) server.Response {
	var binding corev1.Binding
	if err := o.decodeInto(&binding); err != nil {
		return call.Failure(err)
	}
	current, _, err := s.get(o)
	if err != nil {
		return call.Failure(err)
	}
	if current.(*corev1.Pod).Spec.NodeName != "" {
		return call.Failure(apierrors.NewConflict(o.resource().GroupResource(), o.key.Name, errors.New("the Pod is already assigned to a node")))
	}
	_, err = s.set(o, current, ".spec.nodeName", binding.Target.Name)
	return success(http.StatusCreated, err)
}

// set updates one field of an object.
func (s *store) set(o operation, current client.Object, path string, value any) (client.Object, error) {
	object := toUnstructured(current)
	if err := unstructured.SetNestedField(object.Object, value, steps(path)...); err != nil || o.dryRun() {
		return object, err
	}
	updated, _, err := s.write(o.kind, o.key, func() error { return s.client.Update(o.Context(), object, o.manager()) })
	return updated, err
}

func steps(path string) []string { return strings.Split(strings.TrimPrefix(path, "."), ".") }

// scale is served here because the fake client knows it for four kinds only.
func (s *store) scale(o operation) server.Response {
	current, _, err := s.get(o)
	if err == nil && o.info.Verb != "get" {
		current, err = s.rescale(o, current)
	}
	if err != nil {
		return call.Failure(err)
	}
	return call.JSON(http.StatusOK, o.kind.scaleOf(current))
}

func (s *store) rescale(o operation, current client.Object) (client.Object, error) {
	scale := o.kind.scaleOf(current)
	if o.patchType() == types.JSONPatchType {
		before, err := json.Marshal(scale)
		if err != nil {
			return nil, err
		}
		patch, err := jsonpatch.DecodePatch(o.body)
		if err == nil {
			o.body, err = patch.Apply(before)
		}
		if err != nil {
			return nil, apierrors.NewBadRequest(err.Error())
		}
	}
	// A whole Scale leaves out a count of zero. Any other patch is read over the current one.
	if o.info.Verb == "update" || o.patchType() == types.JSONPatchType {
		scale.Spec.Replicas = 0
	}
	if err := o.decodeInto(scale); err != nil {
		return nil, err
	}
	if scale.ResourceVersion != "" {
		current.SetResourceVersion(scale.ResourceVersion)
	}
	return s.set(o, current, o.kind.scale.SpecReplicasPath, int64(scale.Spec.Replicas))
}

func (k kind) scaleOf(object client.Object) *autoscalingv1.Scale {
	content := toUnstructured(object).Object
	wanted, _, _ := unstructured.NestedInt64(content, steps(k.scale.SpecReplicasPath)...)
	have, _, _ := unstructured.NestedInt64(content, steps(k.scale.StatusReplicasPath)...)
	return &autoscalingv1.Scale{
		TypeMeta: metav1.TypeMeta{APIVersion: "autoscaling/v1", Kind: "Scale"},
		ObjectMeta: metav1.ObjectMeta{
			Name: object.GetName(), Namespace: object.GetNamespace(), UID: object.GetUID(),
			ResourceVersion: object.GetResourceVersion(), CreationTimestamp: object.GetCreationTimestamp(),
		},
		Spec:   autoscalingv1.ScaleSpec{Replicas: int32(wanted)},
		Status: autoscalingv1.ScaleStatus{Replicas: int32(have)},
	}
}
