package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ApplicationStatus is the outcome of the latest refresh and the latest operation.
type ApplicationStatus struct {
	Sync           SyncStatus       `json:"sync,omitempty,omitzero"`
	Health         Health           `json:"health,omitempty,omitzero"`
	Resources      []ResourceStatus `json:"resources,omitempty"`
	Conditions     []Condition      `json:"conditions,omitempty"`
	OperationState *OperationState  `json:"operationState,omitempty"`
	History        []HistoryEntry   `json:"history,omitempty"`
	Summary        Summary          `json:"summary,omitempty,omitzero"`
	// ReconciledAt is the time of the latest refresh that found something new.
	ReconciledAt         *metav1.Time `json:"reconciledAt,omitempty"`
	ObservedAt           *metav1.Time `json:"observedAt,omitempty"`
	SourceType           string       `json:"sourceType,omitempty"`
	SourceTypes          []string     `json:"sourceTypes,omitempty"`
	ControllerNamespace  string       `json:"controllerNamespace,omitempty"`
	ResourceHealthSource string       `json:"resourceHealthSource,omitempty"`
}

// SyncCode says whether the cluster matches the source.
type SyncCode string

// The results of a comparison.
const (
	Synced      SyncCode = "Synced"
	OutOfSync   SyncCode = "OutOfSync"
	SyncUnknown SyncCode = "Unknown"
)

// SyncStatus is the result of the latest comparison.
type SyncStatus struct {
	Status     SyncCode    `json:"status"`
	Revision   string      `json:"revision,omitempty"`
	Revisions  []string    `json:"revisions,omitempty"`
	ComparedTo *ComparedTo `json:"comparedTo,omitempty"`
}

// ComparedTo is the part of the spec that a comparison used.
type ComparedTo struct {
	Destination       Destination        `json:"destination"`
	Source            *Source            `json:"source,omitempty"`
	Sources           []Source           `json:"sources,omitempty"`
	IgnoreDifferences []IgnoreDifference `json:"ignoreDifferences,omitempty"`
}

// HealthCode says whether resources work, whether or not they match the source.
type HealthCode string

// The states of health, from best to worst.
const (
	Healthy       HealthCode = "Healthy"
	Suspended     HealthCode = "Suspended"
	Progressing   HealthCode = "Progressing"
	Missing       HealthCode = "Missing"
	Degraded      HealthCode = "Degraded"
	HealthUnknown HealthCode = "Unknown"
)

// Health is the health of a resource or of an Application.
type Health struct {
	Status  HealthCode `json:"status,omitempty"`
	Message string     `json:"message,omitempty"`
}

// ResourceStatus is the state of one rendered or left-over resource.
type ResourceStatus struct {
	Group           string   `json:"group,omitempty"`
	Kind            string   `json:"kind,omitempty"`
	Namespace       string   `json:"namespace,omitempty"`
	Name            string   `json:"name,omitempty"`
	Version         string   `json:"version,omitempty"`
	Status          SyncCode `json:"status,omitempty"`
	Health          Health   `json:"health,omitempty,omitzero"`
	RequiresPruning bool     `json:"requiresPruning,omitempty"`
	Hook            bool     `json:"hook,omitempty"`
	SyncWave        int64    `json:"syncWave,omitempty"`
}

// ConditionType is the kind of a Condition.
type ConditionType string

// The conditions that the operator reports.
const (
	// InvalidSpecError refuses the spec, or a manifest that the server rejects.
	InvalidSpecError ConditionType = "InvalidSpecError"
	// ComparisonError refuses a source that cannot be rendered.
	ComparisonError ConditionType = "ComparisonError"
	// SyncError says why an automated sync is not under way. It is no refusal.
	SyncError ConditionType = "SyncError"
	// StandInWarning says that a source is not provided and has a stand-in.
	StandInWarning ConditionType = "StandInWarning"
	// UnsupportedRuleWarning says that part of ignoreDifferences has no effect.
	UnsupportedRuleWarning ConditionType = "UnsupportedRuleWarning"
)

// Condition holds for as long as it is listed.
type Condition struct {
	Type               ConditionType `json:"type"`
	Message            string        `json:"message"`
	LastTransitionTime *metav1.Time  `json:"lastTransitionTime,omitempty"`
}

// HistoryEntry records a successful sync of all resources.
type HistoryEntry struct {
	ID              int64 `json:"id"`
	Origin          `json:",inline"`
	DeployStartedAt *metav1.Time `json:"deployStartedAt,omitempty"`
	DeployedAt      metav1.Time  `json:"deployedAt"`
	InitiatedBy     Initiator    `json:"initiatedBy,omitempty,omitzero"`
}

// Summary lists what the resources use and expose.
type Summary struct {
	Images       []string `json:"images,omitempty"`
	ExternalURLs []string `json:"externalURLs,omitempty"`
}
