package gitops

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

// Ready reports whether the Application is Synced and Healthy.
func Ready(app *unstructured.Unstructured) bool {
	status := typed(app).Status
	return status.Sync.Status == v1alpha1.Synced && status.Health.Status == v1alpha1.Healthy
}

// Held reports whether the Application asks that changes not be carried out in full:
// it is not automated, or it ignores some differences.
func Held(app *unstructured.Unstructured) bool {
	spec := typed(app).Spec
	return policyOf(spec).Automated == nil || len(spec.IgnoreDifferences) > 0
}

// Prunes reports whether the Application asks that what its source no longer renders be deleted.
func Prunes(app *unstructured.Unstructured) bool {
	automated := policyOf(typed(app).Spec).Automated
	return automated != nil && automated.Prune
}

// SelfHeals reports whether the Application asks that edited and deleted children be restored.
func SelfHeals(app *unstructured.Unstructured) bool {
	automated := policyOf(typed(app).Spec).Automated
	return automated != nil && automated.SelfHeal
}

// Cascades reports whether deleting the Application deletes its children.
func Cascades(app *unstructured.Unstructured) bool {
	return slices.ContainsFunc(app.GetFinalizers(), isCascadeFinalizer)
}

// StandIn reports whether the status says that a source is not provided and has a stand-in.
func StandIn(app *unstructured.Unstructured) bool {
	return conditionOf(typed(app).Status, v1alpha1.StandInWarning) != nil
}

// typed reads an object that breaks the schema as an empty Application.
func typed(obj *unstructured.Unstructured) v1alpha1.Application {
	var app v1alpha1.Application
	if runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &app) != nil {
		return v1alpha1.Application{}
	}
	return app
}
