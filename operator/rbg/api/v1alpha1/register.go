// Package v1alpha1 holds the RoleBasedGroup API.
//
// +kubebuilder:object:generate=true
// +groupName=workloads.x-k8s.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "workloads.x-k8s.io", Version: "v1alpha1"}

// AddToScheme registers the types of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &RoleBasedGroup{}, &RoleBasedGroupList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
