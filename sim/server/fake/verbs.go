package fake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/storage/names"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
)

// operation is a request on a resource.
type operation struct {
	*http.Request
	info *request.RequestInfo
	body []byte
	kind kind
	key  client.ObjectKey
}

func (o operation) resource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: o.info.APIGroup, Version: o.info.APIVersion, Resource: o.info.Resource}
}

func (o operation) manager() client.FieldOwner {
	agent, _, _ := strings.Cut(o.UserAgent(), "/")
	return client.FieldOwner(cmp.Or(o.URL.Query().Get("fieldManager"), agent))
}

func (o operation) dryRun() bool { return o.URL.Query().Has("dryRun") }

func (o operation) patchType() types.PatchType {
	mediaType, _, _ := strings.Cut(o.Header.Get("Content-Type"), ";")
	return types.PatchType(mediaType)
}

// content reads the body as an object of any kind.
func (o operation) content() (*unstructured.Unstructured, error) {
	content, err := call.Content(o.body)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	return &unstructured.Unstructured{Object: content}, nil
}

// object reads the body as an object of the kind and in the namespace of the path.
func (o operation) object() (*unstructured.Unstructured, error) {
	object, err := o.content()
	if err != nil {
		return nil, err
	}
	if o.key.Name != "" && cmp.Or(object.GetName(), o.key.Name) != o.key.Name {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the name of the object (%s) does not match the name on the URL (%s)", object.GetName(), o.key.Name))
	}
	object.SetName(cmp.Or(o.key.Name, object.GetName()))
	object.SetGroupVersionKind(o.kind.stored)
	object.SetNamespace(o.key.Namespace)
	return object, nil
}

// present gives an object in the version, and the form, that was asked for.
func (o operation) present(object client.Object) map[string]any {
	content := toUnstructured(object)
	if strings.Contains(o.Header.Get("Accept"), "as=PartialObjectMetadata") {
		return map[string]any{"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": content.Object["metadata"]}
	}
	content.SetGroupVersionKind(o.resource().GroupVersion().WithKind(o.kind.stored.Kind))
	return content.Object
}

func (o operation) respond(object client.Object, created bool, err error) server.Response {
	switch {
	case err != nil:
		return call.Failure(err)
	case created:
		return call.JSON(http.StatusCreated, o.present(object))
	}
	return call.JSON(http.StatusOK, o.present(object))
}

func (s *store) answer(o operation) server.Response {
	var known bool
	if o.kind, known = s.kinds[o.resource()]; !known {
		return call.Failure(errNoResource)
	}
	if o.key.Name = o.info.Name; o.kind.namespaced {
		o.key.Namespace = o.info.Namespace
	}
	switch sub, pod := o.info.Subresource, o.resource().GroupResource() == (schema.GroupResource{Resource: "pods"}); {
	case sub == "scale" && o.kind.scale != nil:
		return s.scale(o)
	case sub == "binding" && pod:
		return s.bind(o)
	case sub == "eviction" && pod:
		_, err := s.delete(o, o.key, metav1.DeleteOptions{})
		return success(http.StatusCreated, err)
	case sub == "finalize" && o.info.Resource == "namespaces", sub == "status" && o.kind.status, sub == "":
	default:
		return call.Failure(errNoResource)
	}
	switch o.info.Verb {
	case "get":
		return o.respond(s.get(o))
	case "create":
		return o.respond(s.create(o))
	case "update":
		return o.respond(s.update(o))
	case "patch":
		return o.respond(s.patch(o))
	case "list":
		return s.list(o)
	case "delete", "deletecollection":
		return s.deleteAll(o)
	}
	return call.Failure(apierrors.NewMethodNotSupported(o.resource().GroupResource(), o.Method))
}

func success(code int, err error) server.Response {
	if err != nil {
		return call.Failure(err)
	}
	return call.JSON(code, metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusSuccess, Code: int32(code)})
}

func (s *store) get(o operation) (client.Object, bool, error) {
	if object := s.peek(o.kind, o.key); object != nil {
		return object, false, nil
	}
	return nil, false, apierrors.NewNotFound(o.resource().GroupResource(), o.key.Name)
}

func (s *store) create(o operation) (client.Object, bool, error) {
	object, err := o.object()
	if err != nil {
		return nil, false, err
	}
	if object.GetName() == "" && object.GetGenerateName() != "" {
		utilrand.Seed(int64(s.source.Number(o.info.Path)))
		object.SetName(names.SimpleNameGenerator.GenerateName(object.GetGenerateName()))
	}
	if o.dryRun() {
		return object, true, nil
	}
	return s.write(o.kind, client.ObjectKeyFromObject(object), func() error { return s.client.Create(o.Context(), object, o.manager()) })
}

func (s *store) update(o operation) (client.Object, bool, error) {
	object, err := o.object()
	if err != nil || o.dryRun() {
		return object, false, err
	}
	return s.write(o.kind, o.key, func() error {
		if o.info.Subresource == "status" {
			return s.client.Status().Update(o.Context(), object, o.manager())
		}
		return s.client.Update(o.Context(), object, o.manager())
	})
}

func (s *store) patch(o operation) (client.Object, bool, error) {
	object, options := o.kind.object(o.key), &client.PatchOptions{FieldManager: string(o.manager())}
	if o.patchType() == types.ApplyYAMLPatchType {
		var err error
		if object, err = o.object(); err != nil {
			return nil, false, err
		}
		if o.body, err = object.MarshalJSON(); err != nil {
			return nil, false, err
		}
		options.Force = new(o.URL.Query().Get("force") == "true")
	}
	if o.dryRun() {
		if current := s.peek(o.kind, o.key); current != nil {
			return current, false, nil
		}
		return object, false, nil
	}
	patch := client.RawPatch(o.patchType(), o.body)
	return s.write(o.kind, o.key, func() error {
		if o.info.Subresource == "status" {
			return s.client.Status().Patch(o.Context(), object, patch, &client.SubResourcePatchOptions{PatchOptions: *options})
		}
		return s.client.Patch(o.Context(), object, patch, options)
	})
}

func (s *store) selected(o operation) ([]unstructured.Unstructured, error) {
	byLabel, labelErr := labels.Parse(o.URL.Query().Get("labelSelector"))
	byField, fieldErr := fields.ParseSelector(o.URL.Query().Get("fieldSelector"))
	if err := errors.Join(labelErr, fieldErr); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(o.kind.stored.GroupVersion().WithKind(o.kind.stored.Kind + "List"))
	if err := s.client.List(o.Context(), list, client.InNamespace(o.key.Namespace), client.MatchingLabelsSelector{Selector: byLabel}); err != nil {
		return nil, err
	}
	items := slices.DeleteFunc(list.Items, func(item unstructured.Unstructured) bool {
		values := fields.Set{}
		for _, term := range byField.Requirements() {
			if value, found, _ := unstructured.NestedFieldNoCopy(item.Object, strings.Split(term.Field, ".")...); found {
				values[term.Field] = fmt.Sprint(value)
			}
		}
		return !byField.Matches(values)
	})
	slices.SortFunc(items, func(a, b unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return items, nil
}

func (s *store) list(o operation) server.Response {
	selected, err := s.selected(o)
	if err != nil {
		return call.Failure(err)
	}
	items := []any{}
	for _, item := range selected {
		items = append(items, o.present(&item))
	}
	list := o.present(o.kind.object(client.ObjectKey{}))
	list["kind"], list["items"] = fmt.Sprint(list["kind"], "List"), items
	list["metadata"] = metav1.ListMeta{ResourceVersion: strconv.FormatInt(*s.revision, 10)}
	return call.JSON(http.StatusOK, list)
}

func (s *store) deleteAll(o operation) server.Response {
	var options metav1.DeleteOptions
	if len(o.body) > 0 {
		if err := o.decodeInto(&options); err != nil {
			return call.Failure(err)
		}
	}
	if o.info.Verb == "delete" {
		object, err := s.delete(o, o.key, options)
		return o.respond(object, false, err)
	}
	selected, err := s.selected(o)
	for i := 0; i < len(selected) && err == nil; i++ {
		_, err = s.delete(o, client.ObjectKeyFromObject(&selected[i]), options)
	}
	return success(http.StatusOK, err)
}

func (o operation) decodeInto(out any) error {
	content, err := o.content()
	if err != nil {
		return err
	}
	data, err := json.Marshal(content.Object)
	if err == nil {
		err = json.Unmarshal(data, out)
	}
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	return nil
}

func (s *store) delete(o operation, key client.ObjectKey, options metav1.DeleteOptions) (client.Object, error) {
	o.key = key
	current, _, err := s.get(o)
	if err != nil {
		return nil, err
	}
	if p := options.Preconditions; p != nil && p.UID != nil && *p.UID != current.GetUID() {
		return nil, apierrors.NewConflict(o.resource().GroupResource(), key.Name, errors.New("the UID in the precondition does not match"))
	}
	if o.dryRun() || len(options.DryRun) > 0 {
		return current, nil
	}
	object, _, err := s.write(o.kind, key, func() error {
		if namespace, is := s.peek(o.kind, key).(*corev1.Namespace); is {
			return s.terminate(o.kind, namespace.DeepCopy())
		}
		return s.client.Delete(o.Context(), o.kind.object(key), &client.DeleteOptions{Preconditions: options.Preconditions})
	})
	return object, err
}

// terminate keeps a namespace until it has been emptied. If it went at once, its contents would look left over.
func (s *store) terminate(k kind, namespace *corev1.Namespace) error {
	if namespace.DeletionTimestamp != nil {
		return nil
	}
	namespace.DeletionTimestamp, namespace.Status.Phase = new(metav1.NewTime(s.now)), corev1.NamespaceTerminating
	namespace.Spec.Finalizers = []corev1.FinalizerName{corev1.FinalizerKubernetes}
	return s.put(k, namespace)
}
