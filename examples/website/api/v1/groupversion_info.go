// Package v1 is the Website API.
// +kubebuilder:object:generate=true
// +groupName=web.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// AddToScheme registers Website and its list.
func AddToScheme(s *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "web.example.com", Version: "v1"}
	s.AddKnownTypes(version, &Website{}, &WebsiteList{})
	metav1.AddToGroupVersion(s, version)
	return nil
}
