package gitops

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

// report puts a comparison and its decision in the status. The same inputs leave it unchanged.
func report(app *v1alpha1.Application, c *comparison, d decision) {
	status := &app.Status
	earlier := *status
	status.Conditions = nil
	add := func(conditionType v1alpha1.ConditionType, message string) {
		condition := v1alpha1.Condition{Type: conditionType, Message: clip(message), LastTransitionTime: new(metav1.Now())}
		if shown := conditionOf(earlier, conditionType); shown != nil && shown.Message == condition.Message {
			condition = *shown
		}
		status.Conditions = append(status.Conditions, condition)
	}
	if d.refusal != nil {
		add(d.refusal.condition, d.refusal.message)
	}
	if d.syncError != "" {
		add(v1alpha1.SyncError, d.syncError)
	}
	if slices.ContainsFunc(app.Spec.IgnoreDifferences, func(rule v1alpha1.IgnoreDifference) bool {
		return len(rule.JQPathExpressions)+len(rule.ManagedFieldsManagers) > 0
	}) {
		add(v1alpha1.UnsupportedRuleWarning, "jqPathExpressions and managedFieldsManagers have no effect; use jsonPointers")
	}
	if c.refusal != nil {
		// The rest still describes the last comparison that could be made.
		if shown := conditionOf(earlier, v1alpha1.StandInWarning); shown != nil {
			add(shown.Type, shown.Message)
		}
		status.Sync.Status = v1alpha1.SyncUnknown
		status.Health = v1alpha1.Health{Status: v1alpha1.HealthUnknown}
		return
	}
	if len(c.standIns) > 0 {
		add(v1alpha1.StandInWarning, "A stand-in Deployment takes the place of what is not provided: "+strings.Join(c.standIns, ", "))
	}

	status.Sync = v1alpha1.SyncStatus{
		Status:    v1alpha1.Synced,
		Revision:  c.origin.Revision,
		Revisions: c.origin.Revisions,
		ComparedTo: &v1alpha1.ComparedTo{
			Destination: app.Spec.Destination, IgnoreDifferences: app.Spec.IgnoreDifferences,
			Source: c.origin.Source, Sources: c.origin.Sources,
		},
	}
	status.SourceType, status.SourceTypes = "", nil
	if c.origin.Source != nil {
		status.SourceType = sourceType(*c.origin.Source)
	}
	for _, source := range c.origin.Sources {
		status.SourceTypes = append(status.SourceTypes, sourceType(source))
	}
	reportResources(status, c.resources)
}

func reportResources(status *v1alpha1.ApplicationStatus, resources []resource) {
	status.Health = v1alpha1.Health{Status: v1alpha1.Healthy}
	status.Resources = nil
	var images []string
	for _, res := range resources {
		entry := v1alpha1.ResourceStatus{
			Group: res.ref.Group, Version: res.kind.Version, Kind: res.ref.Kind, Namespace: res.ref.Namespace, Name: res.ref.Name,
			SyncWave: res.wave, Status: v1alpha1.Synced, Health: v1alpha1.Health{Status: healthOf(res.live)}, RequiresPruning: res.leftover(),
		}
		if res.differs {
			entry.Status, status.Sync.Status = v1alpha1.OutOfSync, v1alpha1.OutOfSync
		}
		status.Health.Status = worse(status.Health.Status, entry.Health.Status)
		status.Resources = append(status.Resources, entry)
		images = append(images, imagesOf(res.live)...)
	}
	slices.Sort(images)
	status.Summary = v1alpha1.Summary{Images: slices.Compact(images)}
}

func sourceType(source v1alpha1.Source) string {
	switch {
	case source.Helm != nil || source.Chart != "":
		return "Helm"
	case source.Kustomize != nil:
		return "Kustomize"
	case source.Plugin != nil:
		return "Plugin"
	}
	return "Directory"
}

func conditionOf(status v1alpha1.ApplicationStatus, conditionType v1alpha1.ConditionType) *v1alpha1.Condition {
	if i := slices.IndexFunc(status.Conditions, func(c v1alpha1.Condition) bool { return c.Type == conditionType }); i >= 0 {
		return &status.Conditions[i]
	}
	return nil
}
