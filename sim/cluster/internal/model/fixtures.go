package model

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	storageclient "k8s.io/client-go/kubernetes/typed/storage/v1"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

const (
	nodeCount    = 3
	fixtureActor = "cluster-admin"
)

func nodeName(i int) string { return fmt.Sprintf("node-%d", i+1) }

// Fixtures are what a cluster has before any operator comes: Nodes, a default
// StorageClass, and what the profiles put in each namespace. Each is made just
// before the first request that could notice it, so most runs never pay for it.
type Fixtures struct {
	actor
	hasNodes, hasStorage bool
	inEachNamespace      []func(namespace string) *unstructured.Unstructured
	newNamespaces        []string
}

// NewFixtures returns the fixtures of one run, none of them made.
func NewFixtures(h *guest.World, inEachNamespace []func(string) *unstructured.Unstructured) *Fixtures {
	return &Fixtures{actor: newActor(h, fixtureActor), inEachNamespace: inEachNamespace}
}

// Observe notes new namespaces.
func (f *Fixtures) Observe(c trace.Change) {
	if _, is := c.Object.Object.(*corev1.Namespace); is && c.Type == watch.Added {
		f.newNamespaces = append(f.newNamespaces, c.GetName())
	}
}

// Prepare makes what a request about resource could notice.
func (f *Fixtures) Prepare(resource string) {
	namespaces := f.newNamespaces
	f.newNamespaces = nil
	for _, namespace := range namespaces {
		for _, build := range f.inEachNamespace {
			o := build(namespace)
			plural, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
			_, _ = f.dynamic().Resource(plural).Namespace(o.GetNamespace()).Apply(f.Context, o.GetName(), o, metav1.ApplyOptions{FieldManager: fixtureActor})
		}
	}
	if !f.hasNodes && slices.Contains([]string{"nodes", "daemonsets", "endpointslices"}, resource) {
		f.hasNodes = true
		for i := range nodeCount {
			f.createNode(i)
		}
	}
	if !f.hasStorage && slices.Contains([]string{"storageclasses", "persistentvolumeclaims"}, resource) {
		f.hasStorage = true
		_, _ = storageclient.NewForConfigOrDie(f.Direct(fixtureActor)).StorageClasses().Create(f.Context, &storagev1.StorageClass{
			ObjectMeta:  metav1.ObjectMeta{Name: "standard", Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}},
			Provisioner: provisioner, AllowVolumeExpansion: new(true),
		}, metav1.CreateOptions{})
	}
}

func (f *Fixtures) createNode(i int) {
	capacity := corev1.ResourceList{"cpu": resource.MustParse("64"), "memory": resource.MustParse("256Gi"), "pods": resource.MustParse("110")}
	node, err := f.core().Nodes().Create(f.Context, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName(i), Labels: map[string]string{
			corev1.LabelHostname: nodeName(i), corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
			corev1.LabelTopologyRegion: "north", corev1.LabelTopologyZone: fmt.Sprintf("north-%c", 'a'+i),
		}},
		Status: corev1.NodeStatus{
			Capacity: capacity, Allocatable: capacity,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}, metav1.CreateOptions{})
	if err == nil && len(node.Spec.Taints) > 0 {
		// Admission taints a new Node as not ready.
		node.Spec.Taints = nil
		_, _ = f.core().Nodes().Update(f.Context, node, metav1.UpdateOptions{})
	}
}
