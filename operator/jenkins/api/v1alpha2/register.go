// Package v1alpha2 holds the Jenkins API.
//
// +kubebuilder:object:generate=true
// +groupName=jenkins.io
package v1alpha2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "jenkins.io", Version: "v1alpha2"}

// AddToScheme registers the types of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Jenkins{}, &JenkinsList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
