package builtin

import (
	_ "embed"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubernetes/pkg/controller/certificates/rootcacertpublisher"

	"github.com/settle/settle/sim/internal/guest"
)

// rootCertificate signs nothing: its key was never kept.
//
//go:embed ca.crt
var rootCertificate string

// RootCA returns the ConfigMap that Kubernetes publishes in each namespace.
func RootCA() *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: guest.RootCA, Annotations: map[string]string{rootcacertpublisher.DescriptionAnnotation: rootcacertpublisher.Description}},
		Data:       map[string]string{corev1.ServiceAccountRootCAKey: rootCertificate},
	}
}
