// Package jenkins is a reference operator for Jenkins: it runs one bare Pod
// with its credentials, scripts, account and Services, and replaces the Pod
// when its spec changes. It never talks to Jenkins itself. It is correct
// unless [Setup] is given some of its [Defects].
package jenkins

import (
	"embed"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/settle/settle/operator/defect"
	"github.com/settle/settle/operator/jenkins/api/v1alpha2"
)

//go:generate controller-gen object crd:generateEmbeddedObjectMeta=true,maxDescLen=0 rbac:roleName=jenkins-operator paths=./... output:crd:dir=config/crd output:rbac:dir=config/rbac

// +kubebuilder:rbac:groups=jenkins.io,resources=jenkins,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=jenkins.io,resources=jenkins/status;jenkins/finalizers,verbs=update
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;update
// +kubebuilder:rbac:groups="",resources=configmaps;services;serviceaccounts,verbs=list;watch;create;update
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=list;watch
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=roles,verbs=list;watch;create;update;escalate;bind
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,verbs=bind
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=rolebindings,verbs=list;watch;create;update;delete
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Config holds the CRD, the RBAC role and the samples.
//
//go:embed config
var Config embed.FS

// Setup adds the operator to mgr, whose scheme must hold [v1alpha2].
func Setup(mgr ctrl.Manager, defects defect.Set) error { return setup(mgr, defects, "v1.1.0") }

// SetupPrevious adds the previous version of the operator, for upgrade tests.
// It records another version in status, and makes the same Pod.
func SetupPrevious(mgr ctrl.Manager, defects defect.Set) error { return setup(mgr, defects, "v1.0.0") }

func setup(mgr ctrl.Manager, defects defect.Set, version string) error {
	r := &reconciler{
		client:   mgr.GetClient(),
		live:     mgr.GetAPIReader(),
		events:   mgr.GetEventRecorder("jenkins"),
		defects:  defects,
		version:  version,
		failures: map[string]failure{},
	}
	b := ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha2.Jenkins{}).
		Owns(&corev1.Pod{}).
		Owns(&corev1.Secret{}).
		Owns(&corev1.ConfigMap{}).
		Owns(&corev1.ServiceAccount{}).
		Owns(&rbacv1.Role{}).
		Owns(&rbacv1.RoleBinding{}).
		Watches(&corev1.Secret{}, r.enqueueMounters()).
		Watches(&corev1.ConfigMap{}, r.enqueueMounters()).
		Watches(&corev1.PersistentVolumeClaim{}, r.enqueueMounters())
	if !defects[unwatchedService] {
		b = b.Owns(&corev1.Service{})
	}
	return b.Complete(r)
}
