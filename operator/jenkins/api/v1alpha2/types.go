package v1alpha2

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Jenkins runs one Jenkins controller as a bare Pod.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:path=jenkins,singular=jenkins
type Jenkins struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status,omitempty"`
}

// JenkinsList is a list of instances.
//
// +kubebuilder:object:root=true
type JenkinsList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Jenkins `json:"items"`
}

// Spec is the wanted state of an instance. The operator writes its defaults here.
type Spec struct {
	Master         Master         `json:"master,omitempty"`
	Service        Service        `json:"service,omitempty"`
	SlaveService   Service        `json:"slaveService,omitempty"`
	ServiceAccount ServiceAccount `json:"serviceAccount,omitempty,omitzero"`
	// Roles are bound to the instance's ServiceAccount.
	Roles []RoleRef `json:"roles,omitempty"`

	Configuration `json:",inline"`
}

// Master describes the Pod.
type Master struct {
	Labels            map[string]string             `json:"labels,omitempty"`
	Annotations       map[string]string             `json:"annotations,omitempty"`
	NodeSelector      map[string]string             `json:"nodeSelector,omitempty"`
	SecurityContext   *corev1.PodSecurityContext    `json:"securityContext,omitempty"`
	ImagePullSecrets  []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	Volumes           []corev1.Volume               `json:"volumes,omitempty"`
	Tolerations       []corev1.Toleration           `json:"tolerations,omitempty"`
	HostAliases       []corev1.HostAlias            `json:"hostAliases,omitempty"`
	PriorityClassName string                        `json:"priorityClassName,omitempty"`
	// Containers starts with jenkins-master; the rest are sidecars.
	Containers            []Container `json:"containers,omitempty"`
	BasePlugins           []Plugin    `json:"basePlugins,omitempty"`
	Plugins               []Plugin    `json:"plugins,omitempty"`
	LatestPlugins         bool        `json:"latestPlugins,omitempty"`
	DisableCSRFProtection bool        `json:"disableCSRFProtection,omitempty"`
}

// Container is the part of a Kubernetes container that a user may set.
type Container struct {
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name  string `json:"name"`
	Image string `json:"image,omitempty"`
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	ImagePullPolicy corev1.PullPolicy           `json:"imagePullPolicy,omitempty"`
	Resources       corev1.ResourceRequirements `json:"resources,omitempty"`
	Command         []string                    `json:"command,omitempty"`
	Args            []string                    `json:"args,omitempty"`
	WorkingDir      string                      `json:"workingDir,omitempty"`
	Ports           []corev1.ContainerPort      `json:"ports,omitempty"`
	Env             []corev1.EnvVar             `json:"env,omitempty"`
	EnvFrom         []corev1.EnvFromSource      `json:"envFrom,omitempty"`
	VolumeMounts    []corev1.VolumeMount        `json:"volumeMounts,omitempty"`
	LivenessProbe   *corev1.Probe               `json:"livenessProbe,omitempty"`
	ReadinessProbe  *corev1.Probe               `json:"readinessProbe,omitempty"`
	Lifecycle       *corev1.Lifecycle           `json:"lifecycle,omitempty"`
	SecurityContext *corev1.SecurityContext     `json:"securityContext,omitempty"`
}

// Plugin is installed when the Pod starts.
type Plugin struct {
	// +kubebuilder:validation:Pattern=`^[0-9a-zA-Z_.-]+$`
	Name string `json:"name"`
	// +kubebuilder:validation:Pattern=`^[0-9a-zA-Z_.+-]+$`
	Version string `json:"version"`
	// +kubebuilder:validation:Pattern=`^\S*$`
	DownloadURL string `json:"downloadURL,omitempty"`
}

// Service describes how a port of the Pod is exposed.
type Service struct {
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type corev1.ServiceType `json:"type,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65535
	NodePort                 int32             `json:"nodePort,omitempty"`
	Labels                   map[string]string `json:"labels,omitempty"`
	Annotations              map[string]string `json:"annotations,omitempty"`
	LoadBalancerIP           string            `json:"loadBalancerIP,omitempty"`
	LoadBalancerSourceRanges []string          `json:"loadBalancerSourceRanges,omitempty"`
}

// ServiceAccount describes the account that the Pod runs as.
type ServiceAccount struct {
	Annotations map[string]string `json:"annotations,omitempty"`
}

// RoleRef names a Role or a ClusterRole.
type RoleRef struct {
	// +kubebuilder:validation:Enum="";"rbac.authorization.k8s.io"
	APIGroup string `json:"apiGroup,omitempty"`
	// +kubebuilder:validation:Enum=Role;ClusterRole
	Kind string `json:"kind"`
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[^/%]+$`
	Name string `json:"name"`
}

// Status is the observed state of an instance.
type Status struct {
	// Conditions holds Ready.
	// +listType=map
	// +listMapKey=type
	Conditions      []metav1.Condition `json:"conditions,omitempty"`
	OperatorVersion string             `json:"operatorVersion,omitempty"`
	// UserAndPasswordHash covers the credentials that the Pod started with.
	UserAndPasswordHash string       `json:"userAndPasswordHash,omitempty"`
	ProvisionStartTime  *metav1.Time `json:"provisionStartTime,omitempty"`
}
