package model

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-base/version"

	"github.com/settle/settle/sim/internal/store"
)

const (
	nodeCount = 3
	// elsewhere is the address of a Node that does not exist, or has none.
	elsewhere = "239.88.0.254"
)

var nodeResource = corev1.Resource("nodes")

// Nodes returns what to install so that the cluster has Nodes that are ready at a time.
func Nodes(now time.Time) (objects []*unstructured.Unstructured) {
	for i := range nodeCount {
		content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(newNode(i, metav1.NewTime(now))) // a Node always converts
		node := &unstructured.Unstructured{Object: content}
		// Admission taints a new Node as not ready.
		untainted := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"taints": nil}}}
		untainted.SetGroupVersionKind(node.GroupVersionKind())
		untainted.SetName(node.GetName())
		objects = append(objects, node, untainted)
	}
	return objects
}

func newNode(i int, now metav1.Time) *corev1.Node {
	name := fmt.Sprintf("node-%d", i+1)
	capacity := corev1.ResourceList{
		"cpu": resource.MustParse("64"), "memory": resource.MustParse("256Gi"), "ephemeral-storage": resource.MustParse("1Ti"), "pods": resource.MustParse("110"),
	}
	condition := func(kind corev1.NodeConditionType, status corev1.ConditionStatus, reason string) corev1.NodeCondition {
		return corev1.NodeCondition{Type: kind, Status: status, Reason: reason, LastHeartbeatTime: now, LastTransitionTime: now}
	}
	return &corev1.Node{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
			corev1.LabelTopologyRegion: "north", corev1.LabelTopologyZone: fmt.Sprintf("north-%c", 'a'+i),
		}},
		Status: corev1.NodeStatus{
			Capacity: capacity, Allocatable: capacity,
			Addresses: []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: fmt.Sprintf("239.88.0.%d", i+2)}, {Type: corev1.NodeHostName, Address: name}},
			NodeInfo: corev1.NodeSystemInfo{
				OperatingSystem: "linux", Architecture: "amd64", OSImage: "Linux", KernelVersion: "6.12.0",
				ContainerRuntimeVersion: "containerd://2.1.0", KubeletVersion: "v" + version.DefaultKubeBinaryVersion + ".0",
			},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: 10250}},
			Conditions: []corev1.NodeCondition{
				condition(corev1.NodeMemoryPressure, corev1.ConditionFalse, "KubeletHasSufficientMemory"),
				condition(corev1.NodeDiskPressure, corev1.ConditionFalse, "KubeletHasNoDiskPressure"),
				condition(corev1.NodePIDPressure, corev1.ConditionFalse, "KubeletHasSufficientPID"),
				condition(corev1.NodeReady, corev1.ConditionTrue, "KubeletReady"),
			},
		},
	}
}

func addressOfNode(objects *store.Store, name string) string {
	if node := get[*corev1.Node](objects, nodeResource, "", name); node != nil {
		for _, address := range node.Status.Addresses {
			if address.Type == corev1.NodeInternalIP {
				return address.Address
			}
		}
	}
	return elsewhere
}
