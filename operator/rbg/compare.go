package rbg

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/settle/settle/operator/internal/podspec"
)

func (p *pass) digest(template corev1.PodTemplateSpec) string {
	if p.defects[envOrder] {
		template = *template.DeepCopy()
		for _, c := range template.Spec.Containers {
			slices.SortStableFunc(c.Env, func(a, b corev1.EnvVar) int { return cmp.Compare(a.Name, b.Name) })
		}
	}
	return podspec.Digest(template)
}

// liveDigest leaves out the keys that other writers added, as kubectl rollout restart does.
func (p *pass) liveDigest(w workload, built corev1.PodTemplateSpec) string {
	live := *w.template
	live.Labels = keysOf(built.Labels, live.Labels)
	live.Annotations = keysOf(built.Annotations, live.Annotations)
	return p.digest(live)
}

func keysOf(wanted, live map[string]string) map[string]string {
	return without(live, func(key string) bool { _, ok := wanted[key]; return !ok })
}

func without(all map[string]string, drop func(key string) bool) map[string]string {
	kept := maps.Clone(all)
	maps.DeleteFunc(kept, func(key, _ string) bool { return drop(key) })
	return kept
}

// drifted reports whether the live template is no longer the one that was written.
func (p *pass) drifted(w workload, built corev1.PodTemplateSpec) bool {
	if p.defects[probeDefaults] && !equality.Semantic.DeepEqual(probes(*w.template), probes(built)) {
		return true
	}
	if p.defects[foreignAnnotation] && (len(plain(w.meta.Labels))+len(plain(w.meta.Annotations)) > 0 ||
		!maps.Equal(plain(w.template.Annotations), plain(built.Annotations))) {
		return true
	}
	if p.defects[ignoredDrift] {
		return false
	}
	return p.liveDigest(w, built) != cmp.Or(w.meta.Annotations[storedAnnotation], p.digest(built))
}

func probes(template corev1.PodTemplateSpec) (all []*corev1.Probe) {
	for _, c := range template.Spec.Containers {
		all = append(all, c.LivenessProbe, c.ReadinessProbe, c.StartupProbe)
	}
	return all
}

// plain drops the keys that the operator and Kubernetes are known to write.
func plain(all map[string]string) map[string]string {
	return without(all, func(key string) bool {
		return strings.HasPrefix(key, keyPrefix) || strings.HasPrefix(key, "app.kubernetes.io/") || key == "deployment.kubernetes.io/revision"
	})
}

// looksDifferent is the event filter of the dropped-event defect.
func looksDifferent(e event.UpdateEvent) bool {
	return !equality.Semantic.DeepEqual(glanceAt(view(e.ObjectOld)), glanceAt(view(e.ObjectNew)))
}

// glance is the hand-picked part of a workload that the filter compares.
type glance struct {
	Metadata    []map[string]string
	Containers  map[string]corev1.Container
	Volumes     []string
	Pods, Ready int32
}

func glanceAt(w workload) glance {
	g := glance{
		Metadata:   []map[string]string{plain(w.meta.Labels), plain(w.meta.Annotations), plain(w.template.Labels), plain(w.template.Annotations)},
		Containers: map[string]corev1.Container{},
		Pods:       w.pods, Ready: w.readyPods,
	}
	for _, c := range w.template.Spec.Containers {
		picked := corev1.Container{
			Image: c.Image, ImagePullPolicy: c.ImagePullPolicy, Command: c.Command, Args: c.Args, Ports: c.Ports, Resources: c.Resources,
			LivenessProbe: c.LivenessProbe, ReadinessProbe: c.ReadinessProbe, StartupProbe: c.StartupProbe,
		}
		for _, e := range c.Env {
			if e.Name != "GROUP_NAME" && !strings.HasPrefix(e.Name, "ROLE_") {
				picked.Env = append(picked.Env, corev1.EnvVar{Name: e.Name, Value: e.Value})
			}
		}
		for _, m := range c.VolumeMounts {
			picked.VolumeMounts = append(picked.VolumeMounts, corev1.VolumeMount{Name: m.Name})
		}
		g.Containers[c.Name] = picked
	}
	for _, v := range w.template.Spec.Volumes {
		g.Volumes = append(g.Volumes, v.Name)
	}
	return g
}
