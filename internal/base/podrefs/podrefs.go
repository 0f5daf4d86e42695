// Package podrefs lists the objects that a Pod consumes.
package podrefs

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// TokenVolumePrefix starts the name of the volume that admission adds for the ServiceAccount.
const TokenVolumePrefix = "kube-api-access-"

// Ref names an object in the Pod's namespace.
type Ref struct {
	// Resource is configmaps, secrets or persistentvolumeclaims.
	Resource, Name string
	Optional       bool
}

// ReadOnce reports whether a container sees a change to r only when it starts
// again: r is in its environment, or is mounted by subPath.
func ReadOnce(spec *corev1.PodSpec, r Ref) bool {
	once := *spec
	once.Volumes = slices.DeleteFunc(slices.Clone(spec.Volumes), func(v corev1.Volume) bool {
		return !slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool {
			return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == v.Name && m.SubPath != "" })
		})
	})
	return slices.Contains(Of(&once), r)
}

// Of returns what spec mounts or reads into its environment.
func Of(spec *corev1.PodSpec) []Ref {
	var refs []Ref
	add := func(resource, name string, optional *bool) {
		refs = append(refs, Ref{resource, name, optional != nil && *optional})
	}
	for _, v := range spec.Volumes {
		switch {
		case v.ConfigMap != nil:
			add("configmaps", v.ConfigMap.Name, v.ConfigMap.Optional)
		case v.Secret != nil:
			add("secrets", v.Secret.SecretName, v.Secret.Optional)
		case v.PersistentVolumeClaim != nil:
			add("persistentvolumeclaims", v.PersistentVolumeClaim.ClaimName, nil)
		case v.Projected != nil && !strings.HasPrefix(v.Name, TokenVolumePrefix):
			for _, s := range v.Projected.Sources {
				if s.ConfigMap != nil {
					add("configmaps", s.ConfigMap.Name, s.ConfigMap.Optional)
				}
				if s.Secret != nil {
					add("secrets", s.Secret.Name, s.Secret.Optional)
				}
			}
		}
	}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, from := range c.EnvFrom {
			if from.ConfigMapRef != nil {
				add("configmaps", from.ConfigMapRef.Name, from.ConfigMapRef.Optional)
			}
			if from.SecretRef != nil {
				add("secrets", from.SecretRef.Name, from.SecretRef.Optional)
			}
		}
		for _, env := range c.Env {
			if env.ValueFrom != nil && env.ValueFrom.ConfigMapKeyRef != nil {
				add("configmaps", env.ValueFrom.ConfigMapKeyRef.Name, env.ValueFrom.ConfigMapKeyRef.Optional)
			}
			if env.ValueFrom != nil && env.ValueFrom.SecretKeyRef != nil {
				add("secrets", env.ValueFrom.SecretKeyRef.Name, env.ValueFrom.SecretKeyRef.Optional)
			}
		}
	}
	return refs
}
