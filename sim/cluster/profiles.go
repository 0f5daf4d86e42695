package cluster

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/sim/cluster/internal/model"
	"github.com/settle/settle/sim/internal/guest"
)

// Profile is one way in which a cluster differs from a plain one.
type Profile struct {
	Name    string
	Summary string
	// Objects exist from the start: admission policies, a PriorityClass, a LimitRange.
	Objects []*unstructured.Unstructured
	// MutatePod changes each new Pod, as a mutating webhook. It is not called in virtual time.
	MutatePod func(*corev1.Pod)

	plugins []string
	// mutateWorkload changes each Deployment, StatefulSet and DaemonSet that is written.
	mutateWorkload func(*unstructured.Unstructured)
	// bindsLate makes the default StorageClass wait for the first consumer.
	bindsLate       bool
	inEachNamespace func(namespace string) *unstructured.Unstructured
	actor           func(*guest.World) observer
}

// Named returns the built-in profile that has this name.
func Named(name string) (Profile, error) {
	var names []string
	for _, p := range Profiles() {
		if p.Name == name {
			return p, nil
		}
		names = append(names, p.Name)
	}
	return Profile{}, fmt.Errorf("unknown profile %q: choose from %s", name, strings.Join(names, ", "))
}

// Profiles returns the built-in profiles.
func Profiles() []Profile {
	return []Profile{{
		Name:    "always-pull-images",
		Summary: "the AlwaysPullImages admission plugin sets every pull policy to Always",
		plugins: []string{"AlwaysPullImages"},
	}, {
		Name:    "default-priority-class",
		Summary: "the Priority admission plugin fills in a global default PriorityClass",
		Objects: []*unstructured.Unstructured{{Object: fields{
			"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": fields{"name": "cluster-default"},
			"value": int64(100), "globalDefault": true,
		}}},
	}, {
		Name:            "limit-range",
		Summary:         "the LimitRanger admission plugin fills in requests and limits",
		inEachNamespace: limitRange,
	}, {
		Name:            "pod-security-restricted",
		Summary:         "the PodSecurity admission plugin enforces the restricted level",
		inEachNamespace: restrictedNamespace,
	}, {
		Name:      "sidecar-injector",
		Summary:   "a webhook adds a container and its volume to each Pod",
		MutatePod: injectSidecar,
	}, {
		Name:    "env-injector",
		Summary: "a webhook adds an environment variable to each container",
		MutatePod: eachContainer(func(c *corev1.Container) {
			c.Env = append(c.Env, corev1.EnvVar{Name: "INJECTED_REGION", Value: "north"})
		}),
	}, {
		Name:      "registry-rewrite",
		Summary:   "a webhook points each image at a mirror",
		MutatePod: eachContainer(func(c *corev1.Container) { c.Image = "mirror.example/" + c.Image }),
	}, {
		Name:    "pod-annotator",
		Summary: "a network plugin annotates each running Pod, and again if that is undone",
		actor:   func(h *guest.World) observer { return model.NewAnnotator(h) },
	}, {
		Name:      "workload-identity",
		Summary:   "a webhook adds a token volume to each Pod, and its mount and variables to each container",
		MutatePod: injectIdentity,
	}, {
		Name:           "policy-labels",
		Summary:        "a policy engine labels each workload and its Pod template",
		mutateWorkload: labelWorkload,
	}, {
		Name:    "pull-secrets",
		Summary: "a controller adds a pull Secret to each ServiceAccount, and again if that is undone",
		actor:   func(h *guest.World) observer { return model.NewPullSecrets(h) },
	}, {
		Name:    "cloud-services",
		Summary: "a cloud controller annotates each Service, and gives a LoadBalancer a finalizer and an address",
		actor:   func(h *guest.World) observer { return model.NewCloud(h) },
	}, {
		Name:      "wait-for-first-consumer",
		Summary:   "the default StorageClass binds a claim only once a Pod uses it",
		bindsLate: true,
	}, {
		Name:    "autoscaler",
		Summary: "an autoscaler holds each Deployment and StatefulSet at three replicas",
		actor:   func(h *guest.World) observer { return model.NewAutoscaler(h) },
	}}
}

type fields = map[string]any

// limitRange has limits above any plausible request, so that it changes Pods without refusing them.
func limitRange(namespace string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: fields{
		"apiVersion": "v1", "kind": "LimitRange", "metadata": fields{"name": "defaults", "namespace": namespace},
		"spec": fields{"limits": []any{fields{
			"type":           "Container",
			"defaultRequest": fields{"cpu": "10m", "memory": "16Mi"},
			"default":        fields{"cpu": "64", "memory": "256Gi"},
		}}},
	}}
}

func restrictedNamespace(namespace string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: fields{
		"apiVersion": "v1", "kind": "Namespace",
		"metadata": fields{"name": namespace, "labels": fields{"pod-security.kubernetes.io/enforce": "restricted"}},
	}}
}

func injectSidecar(pod *corev1.Pod) {
	const name = "injected-proxy"
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
	pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{
		Name: name, Image: "proxy:1",
		VolumeMounts: []corev1.VolumeMount{{Name: name, MountPath: "/etc/proxy"}},
		SecurityContext: &corev1.SecurityContext{
			RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false),
			Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	})
}

func injectIdentity(pod *corev1.Pod) {
	const name, folder = "identity-token", "/var/run/secrets/identity.example"
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
		Sources: []corev1.VolumeProjection{{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Audience: "identity.example", Path: "token"}}},
	}}})
	eachContainer(func(c *corev1.Container) {
		c.VolumeMounts = append(c.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: folder, ReadOnly: true})
		c.Env = append(c.Env, corev1.EnvVar{Name: "IDENTITY_ROLE", Value: "workload"}, corev1.EnvVar{Name: "IDENTITY_TOKEN_FILE", Value: folder + "/token"})
	})(pod)
}

func labelWorkload(workload *unstructured.Unstructured) {
	const key, value = "policy.example/cost-centre", "shared"
	// Either fails only on an object that the server will refuse.
	_ = unstructured.SetNestedField(workload.Object, value, "metadata", "labels", key)
	_ = unstructured.SetNestedField(workload.Object, value, "spec", "template", "metadata", "labels", key)
}

func eachContainer(mutate func(*corev1.Container)) func(*corev1.Pod) {
	return func(pod *corev1.Pod) {
		for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
			for i := range containers {
				mutate(&containers[i])
			}
		}
	}
}
