package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Operation is a request to sync.
type Operation struct {
	Sync        *SyncOperation `json:"sync,omitempty"`
	InitiatedBy Initiator      `json:"initiatedBy,omitempty,omitzero"`
	Retry       Retry          `json:"retry,omitempty,omitzero"`
	Info        []NameValue    `json:"info,omitempty"`
}

// Initiator says who asked for an operation.
type Initiator struct {
	Automated bool   `json:"automated,omitempty"`
	Username  string `json:"username,omitempty"`
}

// Origin is a source and its resolved revision, in the single or in the list form.
type Origin struct {
	Revision  string   `json:"revision,omitempty"`
	Revisions []string `json:"revisions,omitempty"`
	Source    *Source  `json:"source,omitempty"`
	Sources   []Source `json:"sources,omitempty"`
}

// SyncOperation says what to sync and how.
type SyncOperation struct {
	Origin `json:",inline"`
	Prune  bool `json:"prune,omitempty"`
	DryRun bool `json:"dryRun,omitempty"`
	// Resources, unless empty, limits the sync to those named.
	Resources    []ResourceRef `json:"resources,omitempty"`
	SyncOptions  []string      `json:"syncOptions,omitempty"`
	SyncStrategy *SyncStrategy `json:"syncStrategy,omitempty"`
	Manifests    []string      `json:"manifests,omitempty"`
}

// ResourceRef names a resource.
type ResourceRef struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// SyncStrategy chooses between plain applying and hooks. The operator does not act on it.
type SyncStrategy struct {
	Apply *StrategyOptions `json:"apply,omitempty"`
	Hook  *StrategyOptions `json:"hook,omitempty"`
}

// StrategyOptions are the options of either strategy.
type StrategyOptions struct {
	Force bool `json:"force,omitempty"`
}

// Phase is the progress of an operation.
//
// +kubebuilder:validation:Enum=Running;Terminating;Succeeded;Failed;Error
type Phase string

// The phases of an operation.
const (
	PhaseRunning     Phase = "Running"
	PhaseTerminating Phase = "Terminating"
	PhaseSucceeded   Phase = "Succeeded"
	PhaseFailed      Phase = "Failed"
	PhaseError       Phase = "Error"
)

// OperationState records the latest operation.
type OperationState struct {
	Operation Operation   `json:"operation"`
	Phase     Phase       `json:"phase"`
	Message   string      `json:"message,omitempty"`
	StartedAt metav1.Time `json:"startedAt"`
	// FinishedAt is the end of the latest attempt, even when a retry is to follow.
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`
	RetryCount int64        `json:"retryCount,omitempty"`
	SyncResult *SyncResult  `json:"syncResult,omitempty"`
}

// SyncResult is what an attempt set out to sync, and how each resource fared.
type SyncResult struct {
	Origin                   `json:",inline"`
	Resources                []ResourceResult   `json:"resources,omitempty"`
	ManagedNamespaceMetadata *NamespaceMetadata `json:"managedNamespaceMetadata,omitempty"`
}

// ResourceResult is the outcome of an attempt for one resource.
type ResourceResult struct {
	// Group is written even when empty, since Argo CD's own CRD requires it.
	// +optional
	Group     string `json:"group"`
	Version   string `json:"version"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Status is Synced, SyncFailed, Pruned or PruneSkipped.
	Status    string `json:"status,omitempty"`
	Message   string `json:"message,omitempty"`
	HookPhase string `json:"hookPhase,omitempty"`
	HookType  string `json:"hookType,omitempty"`
	SyncPhase string `json:"syncPhase,omitempty"`
}
