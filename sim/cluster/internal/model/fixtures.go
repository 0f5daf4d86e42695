package model

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	storageclient "k8s.io/client-go/kubernetes/typed/storage/v1"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

const (
	fixtureActor = "cluster-admin"
	defaultClass = "storageclass.kubernetes.io/is-default-class"
)

// Furniture says what the fixtures are.
type Furniture struct {
	InEachNamespace []func(namespace string) *unstructured.Unstructured
	// RootCA, if set, is published in each namespace.
	RootCA *corev1.ConfigMap
	// BindingMode is that of the default StorageClass.
	BindingMode *storagev1.VolumeBindingMode
}

// Fixtures are what a cluster has before any operator comes: a default StorageClass, and in each namespace the root CA and
// what the profiles put there. Each is made just before the first request that could notice it, so many runs never pay for it.
type Fixtures struct {
	actor
	Furniture
	hasStorage               bool
	newNamespaces, withoutCA []string
}

// NewFixtures returns the fixtures of one run, none of them made.
func NewFixtures(h *guest.World, furniture Furniture) *Fixtures {
	return &Fixtures{actor: newActor(h, fixtureActor), Furniture: furniture}
}

// Observe notes new namespaces.
func (f *Fixtures) Observe(c trace.Change) {
	if _, is := c.Object.Object.(*corev1.Namespace); is && c.Type == watch.Added {
		f.newNamespaces, f.withoutCA = append(f.newNamespaces, c.GetName()), append(f.withoutCA, c.GetName())
	}
}

// Prepare makes what a request about resource could notice.
func (f *Fixtures) Prepare(resource string) {
	namespaces := f.newNamespaces
	f.newNamespaces = nil
	for _, namespace := range namespaces {
		for _, build := range f.InEachNamespace {
			o := build(namespace)
			plural, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
			_, _ = f.dynamic().Resource(plural).Namespace(o.GetNamespace()).Apply(f.Context, o.GetName(), o, metav1.ApplyOptions{FieldManager: fixtureActor})
		}
	}
	if resource == "configmaps" && f.RootCA != nil {
		namespaces, f.withoutCA = f.withoutCA, nil
		for _, namespace := range namespaces {
			_, _ = f.core().ConfigMaps(namespace).Create(f.Context, f.RootCA, metav1.CreateOptions{})
		}
	}
	if !f.hasStorage && (resource == classResource.Resource || resource == claimResource.Resource) {
		f.hasStorage = true
		// Of two default classes the newer one counts, and the user's own must.
		isDefault := !slices.ContainsFunc(f.Store.List(classResource), func(o trace.Object) bool { return o.GetAnnotations()[defaultClass] == "true" })
		_, _ = storageclient.NewForConfigOrDie(f.Direct(fixtureActor)).StorageClasses().Create(f.Context, &storagev1.StorageClass{
			ObjectMeta:  metav1.ObjectMeta{Name: "standard", Annotations: map[string]string{defaultClass: strconv.FormatBool(isDefault)}},
			Provisioner: provisioner, AllowVolumeExpansion: new(true), VolumeBindingMode: f.BindingMode,
		}, metav1.CreateOptions{})
	}
}
