package view

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/podrefs"
	"github.com/settle/settle/sim/trace"
)

// TemplatePath leads to a workload's Pod template.
var TemplatePath = fieldpath.MustParse("spec.template")

// SizePath leads to a claim's size.
var SizePath = fieldpath.MustParse("spec.resources.requests.storage")

var (
	jobTemplatePath = fieldpath.MustParse("spec.jobTemplate.spec.template")
	digestKey       = regexp.MustCompile(`(?i)hash|digest|checksum|revision|sha\d`)
	digestValue     = regexp.MustCompile(`^(sha\d+[:-])?[0-9a-f]{8,}$`)

	// bookkeeping are labels and annotations that Kubernetes and its clients keep for themselves.
	bookkeeping = []string{
		"pod-template-hash", "controller-revision-hash", "pod-template-generation",
		"deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation",
		corev1.LastAppliedConfigAnnotation, corev1.LabelTopologyZone, corev1.LabelTopologyRegion, "kubernetes.io/limit-ranger",
		volume.AnnSelectedNode, volume.AnnBindCompleted, volume.AnnBoundByController,
	}
	// allocated are the values that the server or a controller picks.
	allocated = map[string][]fieldpath.Path{
		"Service":               paths("spec.clusterIP", "spec.clusterIPs", "spec.healthCheckNodePort"),
		"PersistentVolumeClaim": paths("spec.volumeName"),
		"PersistentVolume":      paths("spec.claimRef"),
		"Job": paths("spec.selector", "spec.template.metadata.labels.controller-uid", "spec.template.metadata.labels.job-name",
			`spec.template.metadata.labels["batch.kubernetes.io/controller-uid"]`, `spec.template.metadata.labels["batch.kubernetes.io/job-name"]`),
	}
)

func paths(texts ...string) (all []fieldpath.Path) {
	for _, text := range texts {
		all = append(all, fieldpath.MustParse(text))
	}
	return all
}

// NewChild returns any object as a child, outside a view.
func NewChild(o trace.Object) *Child { return newChild(o, nil, nil) }

func newChild(o trace.Object, given map[string]bool, effective func(*corev1.Pod)) *Child {
	c := &Child{Object: o, Kind: o.GetObjectKind().GroupVersionKind().Kind, Digests: map[string]any{}}
	name := o.GetName()
	if !c.Named() {
		name = o.GetGenerateName() + "*"
	}
	c.Slot = c.Kind + " " + o.GetNamespace() + "/" + name
	object := o.Object
	if pod, ok := object.(*corev1.Pod); ok && effective != nil {
		pod = pod.DeepCopy()
		effective(pod)
		object = pod
	}
	c.Content = Content(object)
	for _, at := range []fieldpath.Path{nil, TemplatePath, jobTemplatePath} {
		for _, field := range []string{"labels", "annotations"} {
			path := at.Key("metadata").Key(field)
			found, _ := path.Get(c.Content)
			values, _ := found.(map[string]any)
			for key, value := range values {
				if text, _ := value.(string); !given[text] && (digestKey.MatchString(key) || digestValue.MatchString(text)) {
					c.Digests[path.Key(key).String()] = value
					delete(values, key)
				}
			}
		}
	}
	return c
}

// Content returns o's labels, annotations and spec or data, without what
// Kubernetes makes up for each new object.
func Content(o client.Object) map[string]any {
	object := o.DeepCopyObject().(client.Object)
	object.SetManagedFields(nil)
	if pod, ok := object.(*corev1.Pod); ok {
		stripPod(pod)
	}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object) // it was decoded from JSON or protobuf
	metadata, _ := content["metadata"].(map[string]any)
	kept := map[string]any{}
	for _, field := range []string{"labels", "annotations"} {
		if values, ok := metadata[field].(map[string]any); ok {
			for _, key := range bookkeeping {
				delete(values, key)
			}
			kept[field] = values
		}
	}
	content["metadata"] = kept
	for _, path := range allocated[o.GetObjectKind().GroupVersionKind().Kind] {
		_ = path.Set(content, nil) // removal cannot fail
	}
	delete(content, "status")
	delete(content, "apiVersion")
	delete(content, "kind")
	return content
}

func stripPod(pod *corev1.Pod) {
	isToken := func(name string) bool { return strings.HasPrefix(name, podrefs.TokenVolumePrefix) }
	pod.Status, pod.Spec.NodeName = corev1.PodStatus{}, ""
	pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return isToken(v.Name) })
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			containers[i].VolumeMounts = slices.DeleteFunc(containers[i].VolumeMounts, func(m corev1.VolumeMount) bool { return isToken(m.Name) })
		}
	}
}
