package rbg

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/settle/settle/operator/rbg/api/v1alpha1"
)

func (p *pass) selector(role *v1alpha1.Role) map[string]string {
	if p.defects[selectorLabels] {
		return labels.Merge(p.group.Labels, p.roleLabels(role))
	}
	return p.roleLabels(role)
}

// template builds a role's Pod template, without the server's defaults.
func (p *pass) template(role *v1alpha1.Role) corev1.PodTemplateSpec {
	given := role.Template.DeepCopy()
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels.Merge(given.Labels, p.selector(role)), Annotations: given.Annotations},
		Spec:       given.Spec,
	}
	template.Spec.Volumes = append(template.Spec.Volumes, corev1.Volume{
		Name: discoveryVolume,
		VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: p.workloadName(role)},
		}},
	})
	mount := p.settings.mount()
	for i := range template.Spec.Containers {
		c := &template.Spec.Containers[i]
		if !slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == mount.MountPath }) {
			c.VolumeMounts = append(c.VolumeMounts, mount)
		}
		// Ours come first so that the user's can refer to them, and give way by name.
		ours := slices.DeleteFunc(p.identityEnv(role), func(our corev1.EnvVar) bool {
			return slices.ContainsFunc(c.Env, func(e corev1.EnvVar) bool { return e.Name == our.Name })
		})
		c.Env = append(ours, c.Env...)
	}
	if p.defects[replicasInHash] {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, keyPrefix+"role-hash", hash(v1alpha1.Role{Name: role.Name, Replicas: role.Replicas}))
	}
	if p.defects[buildDigest] {
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, keyPrefix+"settings-hash", hash(p.settings))
	}
	return template
}

func (p *pass) identityEnv(role *v1alpha1.Role) []corev1.EnvVar {
	env := []corev1.EnvVar{{Name: "GROUP_NAME", Value: p.group.Name}, {Name: "ROLE_NAME", Value: role.Name}}
	if role.Workload.Kind == kindStatefulSet {
		env = append(env, corev1.EnvVar{Name: "ROLE_INDEX", ValueFrom: &corev1.EnvVarSource{
			FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['" + appsv1.PodIndexLabel + "']"},
		}})
	}
	if p.defects[mapOrderEnv] {
		byName := map[string]corev1.EnvVar{}
		for _, e := range env {
			byName[e.Name] = e
		}
		env = nil
		for _, e := range byName {
			env = append(env, e)
		}
	}
	return env
}
