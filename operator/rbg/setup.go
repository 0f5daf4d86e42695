// Package rbg is a reference operator for RoleBasedGroup: it runs each role of
// a group as a StatefulSet or a Deployment. It is correct unless [Setup] is
// given some of its [Defects].
package rbg

import (
	"embed"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/settle/settle/operator/defect"
	"github.com/settle/settle/operator/rbg/api/v1alpha1"
)

//go:generate controller-gen object crd:generateEmbeddedObjectMeta=true,maxDescLen=0 rbac:roleName=rbg-operator paths=./... output:crd:dir=config/crd output:rbac:dir=config/rbac

// +kubebuilder:rbac:groups=workloads.x-k8s.io,resources=rolebasedgroups,verbs=get;list;watch
// +kubebuilder:rbac:groups=workloads.x-k8s.io,resources=rolebasedgroups/status;rolebasedgroups/finalizers,verbs=update
// +kubebuilder:rbac:groups=apps,resources=statefulsets;deployments;controllerrevisions,verbs=list;watch;create;update;delete
// +kubebuilder:rbac:groups="",resources=configmaps;services,verbs=list;watch;create;update;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;create
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Config holds the CRD, the RBAC role and the samples.
//
//go:embed config
var Config embed.FS

// Setup adds the operator to mgr, whose scheme must hold [v1alpha1].
func Setup(mgr ctrl.Manager, defects defect.Set) error {
	return setup(mgr, defects, discoveryMount{Path: discoveryPath})
}

// SetupPrevious adds the previous build of the operator, for upgrade tests.
// Its settings have one field fewer, and it makes the same Pods.
func SetupPrevious(mgr ctrl.Manager, defects defect.Set) error {
	return setup(mgr, defects, previousDiscoveryMount{Path: discoveryPath})
}

func setup(mgr ctrl.Manager, defects defect.Set, settings mountSettings) error {
	var groupFilter, workloadFilter predicate.Predicate = predicate.Funcs{}, predicate.Funcs{}
	if defects[droppedEvent] {
		groupFilter = predicate.GenerationChangedPredicate{}
		workloadFilter = predicate.Funcs{UpdateFunc: looksDifferent}
	}
	// A revision that we have just recorded calls for no further pass.
	ignoreCreation := predicate.Funcs{CreateFunc: func(event.CreateEvent) bool { return false }}

	b := ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.RoleBasedGroup{}, builder.WithPredicates(groupFilter)).
		Owns(&appsv1.StatefulSet{}, builder.WithPredicates(workloadFilter)).
		Owns(&appsv1.Deployment{}, builder.WithPredicates(workloadFilter)).
		Owns(&appsv1.ControllerRevision{}, builder.WithPredicates(ignoreCreation)).
		Owns(&corev1.ConfigMap{})
	if !defects[unwatchedService] {
		b = b.Owns(&corev1.Service{})
	}
	return b.Complete(&reconciler{
		client:   mgr.GetClient(),
		live:     mgr.GetAPIReader(),
		events:   mgr.GetEventRecorder("rbg"),
		defects:  defects,
		settings: settings,
	})
}
