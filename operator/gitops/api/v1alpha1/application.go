package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Application keeps a namespace in step with the manifests of a source.
// It has no status subresource, so status writes raise its generation.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=app;apps
// +kubebuilder:printcolumn:name="Sync Status",type=string,JSONPath=`.status.sync.status`
// +kubebuilder:printcolumn:name="Health Status",type=string,JSONPath=`.status.health.status`
type Application struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ApplicationSpec `json:"spec"`
	// Operation requests a sync. The operator removes it on completion.
	Operation *Operation        `json:"operation,omitempty"`
	Status    ApplicationStatus `json:"status,omitempty,omitzero"`
}

// ApplicationList is a list of Applications.
//
// +kubebuilder:object:root=true
type ApplicationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Application `json:"items"`
}

// ApplicationSpec says what to deploy, where and when.
type ApplicationSpec struct {
	Project     string      `json:"project"`
	Destination Destination `json:"destination"`
	Source      *Source     `json:"source,omitempty"`
	// Sources, unless empty, takes the place of Source.
	Sources           []Source           `json:"sources,omitempty"`
	SyncPolicy        *SyncPolicy        `json:"syncPolicy,omitempty"`
	IgnoreDifferences []IgnoreDifference `json:"ignoreDifferences,omitempty"`
	Info              []NameValue        `json:"info,omitempty"`
	// RevisionHistoryLimit is 10 when left out.
	// +kubebuilder:validation:Minimum=0
	RevisionHistoryLimit *int64 `json:"revisionHistoryLimit,omitempty"`
}

// Destination is a cluster, by Server or by Name, and the default namespace in it.
type Destination struct {
	Server string `json:"server,omitempty"`
	Name   string `json:"name,omitempty"`
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$`
	Namespace string `json:"namespace,omitempty"`
}

// NameValue is a named string.
type NameValue struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// SyncPolicy says when and how to sync.
type SyncPolicy struct {
	// Automated, when left out, means that only an Operation starts a sync.
	Automated                *Automated         `json:"automated,omitempty"`
	SyncOptions              []string           `json:"syncOptions,omitempty"`
	Retry                    *Retry             `json:"retry,omitempty"`
	ManagedNamespaceMetadata *NamespaceMetadata `json:"managedNamespaceMetadata,omitempty"`
}

// Automated says what a sync that the operator starts may do.
type Automated struct {
	Prune      bool `json:"prune,omitempty"`
	SelfHeal   bool `json:"selfHeal,omitempty"`
	AllowEmpty bool `json:"allowEmpty,omitempty"`
}

// Retry says how often a failed sync is repeated within one operation.
type Retry struct {
	// Limit is the number of retries. A negative one means no limit.
	Limit   int64    `json:"limit,omitempty"`
	Backoff *Backoff `json:"backoff,omitempty"`
}

// Backoff gives the wait before retry n: Duration × Factor^n, up to MaxDuration.
type Backoff struct {
	// Duration is a number of seconds or a Go duration; 5s when left out.
	// +kubebuilder:validation:Pattern=`^([0-9]*|([0-9]+(\.[0-9]+)?(ms|s|m|h))+)$`
	Duration string `json:"duration,omitempty"`
	// Factor is 2 when left out.
	Factor *int64 `json:"factor,omitempty"`
	// MaxDuration is 3m when left out.
	// +kubebuilder:validation:Pattern=`^([0-9]*|([0-9]+(\.[0-9]+)?(ms|s|m|h))+)$`
	MaxDuration string `json:"maxDuration,omitempty"`
}

// NamespaceMetadata is metadata for the destination namespace.
type NamespaceMetadata struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// IgnoreDifference names fields that do not make a resource OutOfSync.
type IgnoreDifference struct {
	Group                 string   `json:"group,omitempty"`
	Kind                  string   `json:"kind"`
	Name                  string   `json:"name,omitempty"`
	Namespace             string   `json:"namespace,omitempty"`
	JSONPointers          []string `json:"jsonPointers,omitempty"`
	JQPathExpressions     []string `json:"jqPathExpressions,omitempty"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers,omitempty"`
}
