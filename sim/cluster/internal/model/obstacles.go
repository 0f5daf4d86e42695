package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/internal/store"
)

// missingImage in an image's name or tag makes it impossible to pull.
const missingImage = "does-not-exist"

// mountObstacle says why the Pod's volumes cannot be mounted, or is empty. The kubelet skips those that no container uses.
func (t turn) mountObstacle() string {
	for _, v := range t.pod.Spec.Volumes {
		if why := t.volumeObstacle(v); why != "" && usesVolume(t.pod, v.Name) {
			return fmt.Sprintf("volume %q: %s", v.Name, why)
		}
	}
	return ""
}

func usesVolume(pod *corev1.Pod, name string) bool {
	return slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == name }) ||
			slices.ContainsFunc(c.VolumeDevices, func(d corev1.VolumeDevice) bool { return d.Name == name })
	})
}

func (t turn) volumeObstacle(v corev1.Volume) (why string) {
	switch {
	case v.ConfigMap != nil:
		return t.lacks(source{configMap, v.ConfigMap.Name, v.ConfigMap.Optional}, v.ConfigMap.Items)
	case v.Secret != nil:
		return t.lacks(source{secret, v.Secret.SecretName, v.Secret.Optional}, v.Secret.Items)
	case v.Projected != nil:
		for _, s := range v.Projected.Sources {
			if s.ConfigMap != nil {
				why = cmp.Or(why, t.lacks(source{configMap, s.ConfigMap.Name, s.ConfigMap.Optional}, s.ConfigMap.Items))
			}
			if s.Secret != nil {
				why = cmp.Or(why, t.lacks(source{secret, s.Secret.Name, s.Secret.Optional}, s.Secret.Items))
			}
		}
	case claimName(t.pod, v) != "":
		if claim := get[*corev1.PersistentVolumeClaim](t.Store, claimResource, t.pod.Namespace, claimName(t.pod, v)); claim == nil || claim.Status.Phase != corev1.ClaimBound {
			return fmt.Sprintf("persistentvolumeclaim %q is not bound", claimName(t.pod, v))
		}
	}
	return why
}

// startObstacle says why a container cannot start, or is nil.
func (t turn) startObstacle(spec *corev1.Container) *corev1.ContainerStateWaiting {
	if strings.Contains(spec.Image, missingImage) || !t.reached(t.faultEnd(fault.ImagePull, t.pod)) {
		return &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: fmt.Sprintf("Back-off pulling image %q", spec.Image)}
	}
	var why string
	for _, from := range spec.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil {
			why = cmp.Or(why, t.lacks(source{configMap, ref.Name, ref.Optional}, nil))
		}
		if ref := from.SecretRef; ref != nil {
			why = cmp.Or(why, t.lacks(source{secret, ref.Name, ref.Optional}, nil))
		}
	}
	for _, env := range spec.Env {
		if env.ValueFrom == nil {
			continue
		}
		if ref := env.ValueFrom.ConfigMapKeyRef; ref != nil {
			why = cmp.Or(why, t.lacks(source{configMap, ref.Name, ref.Optional}, []corev1.KeyToPath{{Key: ref.Key}}))
		}
		if ref := env.ValueFrom.SecretKeyRef; ref != nil {
			why = cmp.Or(why, t.lacks(source{secret, ref.Name, ref.Optional}, []corev1.KeyToPath{{Key: ref.Key}}))
		}
	}
	if why == "" {
		return nil
	}
	return &corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: why}
}

const (
	configMap = "ConfigMap"
	secret    = "Secret"
)

// source is a ConfigMap or a Secret that a Pod names.
type source struct {
	kind, name string
	optional   *bool
}

// lacks says what is missing of a source and its keys, or is empty. A key without a path is for a variable.
func (t turn) lacks(s source, keys []corev1.KeyToPath) string {
	if ptr.Deref(s.optional, false) || s.kind == configMap && s.name == guest.RootCA {
		return ""
	}
	singular := strings.ToLower(s.kind)
	o, exists := t.Store.Get(store.Key{Resource: corev1.Resource(singular + "s"), Namespace: t.pod.Namespace, Name: s.name})
	if !exists {
		return fmt.Sprintf("%s %q not found", singular, s.name)
	}
	for _, item := range keys {
		var found bool
		switch o := o.Object.(type) {
		case *corev1.ConfigMap:
			found = has(o.Data, item.Key) || item.Path != "" && has(o.BinaryData, item.Key)
		case *corev1.Secret:
			// The fake server keeps stringData. Nothing here fills in a token.
			found = has(o.Data, item.Key) || has(o.StringData, item.Key) || o.Type == corev1.SecretTypeServiceAccountToken
		}
		if !found {
			return fmt.Sprintf("couldn't find key %s in %s %s/%s", item.Key, s.kind, t.pod.Namespace, s.name)
		}
	}
	return ""
}

func has[V any](m map[string]V, key string) bool {
	_, found := m[key]
	return found
}
