package fake

import (
	"maps"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/applyconfigurations"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	fakeclient "sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/stamp"
)

// store is the fake client of one run. Writes go through the client, and what
// it leaves in its tracker is then completed.
type store struct {
	client   client.Client
	tracker  clienttesting.ObjectTracker
	scheme   *runtime.Scheme
	kinds    kinds
	source   *stamp.Source
	now      time.Time
	revision *int64
	changes  []server.Change
}

func newStore(setup server.Setup, revision *int64) (*store, error) {
	s := &store{scheme: runtime.NewScheme(), kinds: maps.Clone(builtinKinds()), source: stamp.NewSource(setup.Seed), now: setup.Now, revision: revision}
	if err := clientscheme.AddToScheme(s.scheme); err != nil {
		return nil, err
	}
	converter := typeConverter{applyconfigurations.NewTypeConverter(native.Scheme)}
	s.tracker = clienttesting.NewFieldManagedObjectTracker(s.scheme, serializer.NewCodecFactory(s.scheme).UniversalDecoder(), converter)
	s.connect()
	return s, nil
}

// connect makes a client that knows the current kinds.
func (s *store) connect() {
	builder := fakeclient.NewClientBuilder().WithScheme(s.scheme).WithObjectTracker(s.tracker).WithReturnManagedFields()
	for _, k := range s.kinds {
		if !s.scheme.Recognizes(k.stored) {
			s.scheme.AddKnownTypeWithName(k.stored, &unstructured.Unstructured{})
			s.scheme.AddKnownTypeWithName(k.stored.GroupVersion().WithKind(k.stored.Kind+"List"), &unstructured.UnstructuredList{})
		}
		if k.status {
			builder.WithStatusSubresource(k.object(client.ObjectKey{}))
		}
	}
	s.client = builder.Build()
}

// typeConverter deduces the schema of whatever is not built in.
type typeConverter struct{ managedfields.TypeConverter }

func (c typeConverter) ObjectToTyped(object runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	if native.Scheme.Recognizes(object.GetObjectKind().GroupVersionKind()) {
		return c.TypeConverter.ObjectToTyped(object, options...)
	}
	return managedfields.NewDeducedTypeConverter().ObjectToTyped(object, options...)
}

func (k kind) object(key client.ObjectKey) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(k.stored)
	object.SetNamespace(key.Namespace)
	object.SetName(key.Name)
	return object
}

// peek returns a copy of a stored object, or nil.
func (s *store) peek(k kind, key client.ObjectKey) client.Object {
	object, err := s.tracker.Get(k.trackerResource(), key.Namespace, key.Name)
	if err != nil {
		return nil
	}
	object.GetObjectKind().SetGroupVersionKind(k.stored)
	return object.(client.Object)
}

func (s *store) isActive(namespace string) bool {
	object := s.peek(s.kinds[corev1.SchemeGroupVersion.WithResource("namespaces")], client.ObjectKey{Name: namespace})
	return object != nil && object.GetDeletionTimestamp() == nil
}

// write runs a call of the fake client on one object. It returns the new state,
// the last one if the object went, and whether the object is new.
func (s *store) write(k kind, key client.ObjectKey, do func() error) (_ client.Object, created bool, err error) {
	before := s.peek(k, key)
	err = do()
	after := s.peek(k, key)
	// A patch that removes the last finalizer fails to read its object back.
	if gone := before != nil && after == nil; err != nil && (!gone || !apierrors.IsNotFound(err)) {
		return nil, false, err
	}
	switch {
	case before == nil && after == nil:
		return k.object(key), false, nil
	case after == nil:
		return before, false, s.record(watch.Deleted, k, before)
	case before == nil:
		label := k.plural + "/" + key.String()
		after.SetUID(s.source.UID(label))
		s.source.Use(label)
		after.SetCreationTimestamp(metav1.NewTime(s.now.Truncate(time.Second)))
		after.SetGeneration(1)
		return after, true, s.replace(watch.Added, k, after)
	}
	after.SetUID(before.GetUID())
	after.SetCreationTimestamp(before.GetCreationTimestamp())
	after.SetGeneration(before.GetGeneration())
	after.SetResourceVersion(before.GetResourceVersion())
	if after.GetDeletionTimestamp() != nil {
		stamp.DeletionOf(before).Next(0, s.now).Apply(after)
	}
	if sameBut(before, after) {
		return before, false, s.put(k, before)
	}
	if !sameBut(before, after, "metadata", "status") || !before.GetDeletionTimestamp().Equal(after.GetDeletionTimestamp()) {
		after.SetGeneration(before.GetGeneration() + 1)
	}
	return after, false, s.replace(watch.Modified, k, after)
}

// sameBut compares objects without their managed fields and the given top-level fields.
func sameBut(a, b client.Object, ignored ...string) bool {
	content := func(object client.Object) map[string]any {
		fields := toUnstructured(object).Object
		unstructured.RemoveNestedField(fields, "metadata", "managedFields")
		if fields["status"] == nil {
			delete(fields, "status")
		}
		for _, name := range ignored {
			delete(fields, name)
		}
		return fields
	}
	return equality.Semantic.DeepEqual(content(a), content(b))
}

// toUnstructured returns a copy. Every type in the scheme converts.
func toUnstructured(object runtime.Object) *unstructured.Unstructured {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject())
	return &unstructured.Unstructured{Object: fields}
}

func (s *store) replace(event watch.EventType, k kind, object client.Object) error {
	stamp.RealTo(s.now).ManagedFields(object)
	if err := s.record(event, k, object); err != nil {
		return err
	}
	return s.put(k, object)
}

// put overwrites an object without touching its managed fields.
func (s *store) put(k kind, object client.Object) error {
	if err := s.tracker.Delete(k.trackerResource(), object.GetNamespace(), object.GetName()); err != nil {
		return err
	}
	return s.tracker.Add(object)
}

func (s *store) record(event watch.EventType, k kind, object client.Object) error {
	*s.revision++
	object.SetResourceVersion(strconv.FormatInt(*s.revision, 10))
	s.changes = append(s.changes, server.Change{Type: event, Resource: k.stored.GroupVersion().WithResource(k.plural), Object: object})
	if k.stored != crdKind {
		return nil
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(toUnstructured(object).Object, &crd); err != nil {
		return err
	}
	defer s.connect()
	s.kinds.remove(&crd)
	if event == watch.Deleted {
		return nil
	}
	return s.kinds.add(&crd)
}
