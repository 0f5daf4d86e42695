package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// RoleBasedGroup runs one workload for each of its roles.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=rbg
type RoleBasedGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status,omitempty"`
}

// RoleBasedGroupList is a list of groups.
//
// +kubebuilder:object:root=true
type RoleBasedGroupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []RoleBasedGroup `json:"items"`
}

// Spec is the wanted state of a group.
type Spec struct {
	// +kubebuilder:validation:MinItems=1
	// +listType=map
	// +listMapKey=name
	Roles []Role `json:"roles"`
	// PodGroupPolicy is accepted and not acted on.
	PodGroupPolicy *PodGroupPolicy `json:"podGroupPolicy,omitempty"`
}

// Role is a set of like Pods.
type Role struct {
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	Replicas *int32                 `json:"replicas,omitempty"`
	Template corev1.PodTemplateSpec `json:"template"`
	// +kubebuilder:default={apiVersion: "apps/v1", kind: "StatefulSet"}
	Workload        Workload         `json:"workload,omitempty"`
	RolloutStrategy *RolloutStrategy `json:"rolloutStrategy,omitempty"`
	// Dependencies are the roles that must be ready before this one is created.
	Dependencies []string `json:"dependencies,omitempty"`
	// ServicePorts are published in the discovery file.
	ServicePorts []corev1.ServicePort `json:"servicePorts,omitempty"`

	// RestartPolicy and the fields after it are accepted and not acted on.
	// +kubebuilder:validation:Enum=None;RecreateRBGOnPodRestart;RecreateRoleInstanceOnPodRestart
	RestartPolicy   string           `json:"restartPolicy,omitempty"`
	LeaderWorkerSet *LeaderWorkerSet `json:"leaderWorkerSet,omitempty"`
	EngineRuntimes  []EngineRuntime  `json:"engineRuntimes,omitempty"`
	ScalingAdapter  *ScalingAdapter  `json:"scalingAdapter,omitempty"`
}

// Workload names the kind that runs a role. LeaderWorkerSet is reported as unsupported.
type Workload struct {
	// +kubebuilder:default="apps/v1"
	// +kubebuilder:validation:Enum="apps/v1";"leaderworkerset.x-k8s.io/v1"
	APIVersion string `json:"apiVersion,omitempty"`
	// +kubebuilder:default=StatefulSet
	// +kubebuilder:validation:Enum=StatefulSet;Deployment;LeaderWorkerSet
	Kind string `json:"kind,omitempty"`
}

// RolloutStrategy says how a role's Pods are replaced.
type RolloutStrategy struct {
	// +kubebuilder:default=RollingUpdate
	// +kubebuilder:validation:Enum=RollingUpdate
	Type          string         `json:"type,omitempty"`
	RollingUpdate *RollingUpdate `json:"rollingUpdate,omitempty"`
}

// RollingUpdate sets the pace of a roll.
type RollingUpdate struct {
	// +kubebuilder:default=1
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(100|[1-9]?[0-9])%$`
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	// +kubebuilder:default=0
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(0|[1-9][0-9]{0,2})%$`
	MaxSurge *intstr.IntOrString `json:"maxSurge,omitempty"`
	// Partition keeps a StatefulSet's Pods below this ordinal as they are.
	// +kubebuilder:default=0
	// +kubebuilder:validation:Minimum=0
	Partition int32 `json:"partition,omitempty"`
}

// LeaderWorkerSet shapes the groups of a LeaderWorkerSet role.
type LeaderWorkerSet struct {
	// +kubebuilder:default=1
	Size *int32 `json:"size,omitempty"`
	// +kubebuilder:pruning:PreserveUnknownFields
	PatchLeaderTemplate *runtime.RawExtension `json:"patchLeaderTemplate,omitempty"`
	// +kubebuilder:pruning:PreserveUnknownFields
	PatchWorkerTemplate *runtime.RawExtension `json:"patchWorkerTemplate,omitempty"`
}

// EngineRuntime names a profile of sidecars.
type EngineRuntime struct {
	ProfileName      string   `json:"profileName"`
	InjectContainers []string `json:"injectContainers,omitempty"`
	// +kubebuilder:validation:items:XPreserveUnknownFields
	Containers []runtime.RawExtension `json:"containers,omitempty"`
}

// ScalingAdapter asks for an object through which the role can be scaled.
type ScalingAdapter struct {
	// +kubebuilder:default=false
	Enable bool `json:"enable,omitempty"`
}

// PodGroupPolicy asks for gang scheduling.
type PodGroupPolicy struct {
	KubeScheduling    *KubeScheduling    `json:"kubeScheduling,omitempty"`
	VolcanoScheduling *VolcanoScheduling `json:"volcanoScheduling,omitempty"`
}

// KubeScheduling configures the coscheduling plugin.
type KubeScheduling struct {
	// +kubebuilder:default=60
	ScheduleTimeoutSeconds *int32 `json:"scheduleTimeoutSeconds,omitempty"`
}

// VolcanoScheduling configures the Volcano scheduler.
type VolcanoScheduling struct {
	Queue             string `json:"queue,omitempty"`
	PriorityClassName string `json:"priorityClassName,omitempty"`
}

// Status is the observed state of a group.
type Status struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions holds Ready, which speaks of counts and not of revisions.
	// +listType=map
	// +listMapKey=type
	Conditions   []metav1.Condition `json:"conditions,omitempty"`
	RoleStatuses []RoleStatus       `json:"roleStatuses,omitempty"`
}

// RoleStatus counts a role's Pods.
type RoleStatus struct {
	Name          string `json:"name"`
	Replicas      int32  `json:"replicas"`
	ReadyReplicas int32  `json:"readyReplicas"`
}
