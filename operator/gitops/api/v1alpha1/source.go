package v1alpha1

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Source is a directory or a chart in a repository.
type Source struct {
	RepoURL string `json:"repoURL"`
	Path    string `json:"path,omitempty"`
	Chart   string `json:"chart,omitempty"`
	// TargetRevision is HEAD when left out.
	TargetRevision string     `json:"targetRevision,omitempty"`
	Ref            string     `json:"ref,omitempty"`
	Helm           *Helm      `json:"helm,omitempty"`
	Kustomize      *Kustomize `json:"kustomize,omitempty"`
	Directory      *Directory `json:"directory,omitempty"`
	Plugin         *Plugin    `json:"plugin,omitempty"`
}

// Helm holds the inputs of a chart.
type Helm struct {
	ReleaseName string `json:"releaseName,omitempty"`
	// Values is a YAML mapping.
	Values string `json:"values,omitempty"`
	// ValuesObject takes the place of Values.
	// +kubebuilder:pruning:PreserveUnknownFields
	ValuesObject            *runtime.RawExtension `json:"valuesObject,omitempty"`
	Parameters              []HelmParameter       `json:"parameters,omitempty"`
	ValueFiles              []string              `json:"valueFiles,omitempty"`
	FileParameters          []HelmFileParameter   `json:"fileParameters,omitempty"`
	IgnoreMissingValueFiles bool                  `json:"ignoreMissingValueFiles,omitempty"`
	PassCredentials         bool                  `json:"passCredentials,omitempty"`
	SkipCRDs                bool                  `json:"skipCrds,omitempty"`
	Version                 string                `json:"version,omitempty"`
}

// HelmParameter sets one value.
type HelmParameter struct {
	Name        string `json:"name,omitempty"`
	Value       string `json:"value,omitempty"`
	ForceString bool   `json:"forceString,omitempty"`
}

// HelmFileParameter sets one value from a file.
type HelmFileParameter struct {
	Name string `json:"name,omitempty"`
	Path string `json:"path,omitempty"`
}

// Kustomize holds overrides of a kustomization. The operator does not act on it.
type Kustomize struct {
	CommonAnnotations         map[string]string  `json:"commonAnnotations,omitempty"`
	CommonAnnotationsEnvsubst bool               `json:"commonAnnotationsEnvsubst,omitempty"`
	CommonLabels              map[string]string  `json:"commonLabels,omitempty"`
	Components                []string           `json:"components,omitempty"`
	ForceCommonAnnotations    bool               `json:"forceCommonAnnotations,omitempty"`
	ForceCommonLabels         bool               `json:"forceCommonLabels,omitempty"`
	Images                    []string           `json:"images,omitempty"`
	LabelWithoutSelector      bool               `json:"labelWithoutSelector,omitempty"`
	NamePrefix                string             `json:"namePrefix,omitempty"`
	NameSuffix                string             `json:"nameSuffix,omitempty"`
	Namespace                 string             `json:"namespace,omitempty"`
	Patches                   []KustomizePatch   `json:"patches,omitempty"`
	Replicas                  []KustomizeReplica `json:"replicas,omitempty"`
	Version                   string             `json:"version,omitempty"`
}

// KustomizePatch is a patch and what it applies to.
type KustomizePatch struct {
	Options map[string]bool  `json:"options,omitempty"`
	Patch   string           `json:"patch,omitempty"`
	Path    string           `json:"path,omitempty"`
	Target  *KustomizeTarget `json:"target,omitempty"`
}

// KustomizeTarget selects resources.
type KustomizeTarget struct {
	AnnotationSelector string `json:"annotationSelector,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	Name               string `json:"name,omitempty"`
}

// KustomizeReplica overrides a workload's size.
type KustomizeReplica struct {
	Name  string             `json:"name"`
	Count intstr.IntOrString `json:"count"`
}

// Directory says how to read plain files. The operator does not act on it.
type Directory struct {
	Include string   `json:"include,omitempty"`
	Exclude string   `json:"exclude,omitempty"`
	Recurse bool     `json:"recurse,omitempty"`
	Jsonnet *Jsonnet `json:"jsonnet,omitempty"`
}

// Jsonnet holds the inputs of Jsonnet files.
type Jsonnet struct {
	ExtVars []JsonnetVar `json:"extVars,omitempty"`
	TLAs    []JsonnetVar `json:"tlas,omitempty"`
	Libs    []string     `json:"libs,omitempty"`
}

// JsonnetVar is one Jsonnet input.
type JsonnetVar struct {
	NameValue `json:",inline"`
	Code      bool `json:"code,omitempty"`
}

// Plugin names an external renderer. The operator does not act on it.
type Plugin struct {
	Name       string            `json:"name,omitempty"`
	Env        []NameValue       `json:"env,omitempty"`
	Parameters []PluginParameter `json:"parameters,omitempty"`
}

// PluginParameter is one input of a plugin.
type PluginParameter struct {
	Name   string            `json:"name,omitempty"`
	String string            `json:"string,omitempty"`
	Array  []string          `json:"array,omitempty"`
	Map    map[string]string `json:"map,omitempty"`
}
