// Package gitops is a reference operator for Argo CD's Application: it renders a source, compares
// the result with the cluster, and syncs by request or by policy. [Setup] is the entry point.
//
// Nothing is ever fetched. A ConfigMap in the Application's namespace is one directory or chart:
// its keys are manifest files, an edit of it is a commit, and these annotations say what it serves:
//
//	gitops.settle.test/repoURL
//	gitops.settle.test/path or gitops.settle.test/chart
//	gitops.settle.test/targetRevision (optional: without it, any revision)
//
// A source that is not provided gets a stand-in Deployment that carries the inline Helm inputs.
//
// It departs from Argo CD in these ways:
//   - A source may hold ServiceAccounts, Secrets, ConfigMaps, Services, DaemonSets, Deployments and
//     StatefulSets. Files are taken as they are, with no Helm, Kustomize, Jsonnet, plugins or hooks.
//   - Sync waves order the writes, but do not wait for health.
//   - Of ignoreDifferences, only jsonPointers take effect.
//   - A workload's replicas are written only when the manifest's own count changes.
//   - managedNamespaceMetadata has no effect.
//   - No wait between retries is longer than five minutes.
package gitops

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/settle/settle/operator/defect"
	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

//go:generate controller-gen object crd:generateEmbeddedObjectMeta=true,maxDescLen=0 rbac:roleName=gitops-operator paths=./... output:crd:dir=config/crd output:rbac:dir=config/rbac

// +kubebuilder:rbac:groups=argoproj.io,resources=applications,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups="",resources=configmaps;secrets;serviceaccounts;services,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=apps,resources=daemonsets;deployments;statefulsets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=list
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Config holds the CRD, the RBAC role and the samples, under config/.
//
//go:embed config
var Config embed.FS

// Setup adds the operator to mgr, with sources served from ConfigMaps.
// The manager's scheme must know client-go's types and Application.
func Setup(mgr ctrl.Manager, defects defect.Set) error {
	r := &reconciler{
		client:  mgr.GetClient(),
		cached:  view{mgr.GetClient(), configMaps{mgr.GetClient()}},
		live:    view{mgr.GetAPIReader(), configMaps{mgr.GetAPIReader()}},
		events:  mgr.GetEventRecorder("gitops-operator"),
		defects: defects,
	}
	builder := ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.Application{}).
		Watches(&corev1.Namespace{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
			return r.applications(ctx, corev1.NamespaceAll)
		})).
		WithOptions(controller.Options{
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](100*time.Millisecond, time.Minute),
			// Starting during an outage is no reason to exit.
			CacheSyncTimeout: 24 * time.Hour,
		})
	for _, k := range kinds {
		if err := mgr.GetFieldIndexer().IndexField(context.Background(), k.empty(), ownerIndex, k.indexOwner); err != nil {
			return fmt.Errorf("indexing %s: %w", k.Kind, err)
		}
		builder = builder.Watches(k.empty(), handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, obj client.Object) []ctrl.Request {
			var requests []ctrl.Request
			if _, isSource := obj.GetAnnotations()[repoURLAnnotation]; isSource {
				requests = r.applications(ctx, obj.GetNamespace())
			}
			if app, tracked := k.owner(obj); tracked {
				requests = append(requests, ctrl.Request{NamespacedName: app})
			}
			return requests
		}))
	}
	return builder.Complete(r)
}

func (r *reconciler) applications(ctx context.Context, namespace string) []ctrl.Request {
	var apps v1alpha1.ApplicationList
	if err := r.cached.List(ctx, &apps, client.InNamespace(namespace)); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list Applications; the next refresh will see the change")
		return nil
	}
	var requests []ctrl.Request
	for i := range apps.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&apps.Items[i])})
	}
	slices.SortFunc(requests, func(a, b ctrl.Request) int { return strings.Compare(a.String(), b.String()) })
	return requests
}
