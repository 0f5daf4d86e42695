package jenkins

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/operator/jenkins/api/v1alpha2"
)

const (
	defaultHome           = "/var/lib/jenkins"
	scriptsPath           = "/var/jenkins/scripts"
	initConfigurationPath = "/var/jenkins/init-configuration"
	credentialsPath       = "/var/jenkins/operator-credentials"
)

// buildPod returns the Pod that the spec asks for, without the server's defaults.
func (p *pass) buildPod() *corev1.Pod {
	master := p.spec.Master.DeepCopy()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   p.jenkins.Namespace,
			Name:        "jenkins-" + p.jenkins.Name,
			Labels:      labels.Merge(master.Labels, p.labels()),
			Annotations: master.Annotations,
		},
		Spec: corev1.PodSpec{
			RestartPolicy:      corev1.RestartPolicyNever,
			ServiceAccountName: p.accountName(),
			NodeSelector:       master.NodeSelector,
			SecurityContext:    master.SecurityContext,
			ImagePullSecrets:   master.ImagePullSecrets,
			Tolerations:        master.Tolerations,
			HostAliases:        master.HostAliases,
			PriorityClassName:  master.PriorityClassName,
			Volumes:            append(p.builtInVolumes(), master.Volumes...),
		},
	}
	for _, c := range master.Containers {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{
			Name: c.Name, Image: c.Image, ImagePullPolicy: c.ImagePullPolicy, Resources: c.Resources,
			Command: c.Command, Args: c.Args, WorkingDir: c.WorkingDir, Ports: c.Ports,
			Env: c.Env, EnvFrom: c.EnvFrom, VolumeMounts: c.VolumeMounts, Lifecycle: c.Lifecycle,
			LivenessProbe: c.LivenessProbe, ReadinessProbe: c.ReadinessProbe, SecurityContext: c.SecurityContext,
		})
	}
	p.completeMaster(&pod.Spec.Containers[0], homeOf(master.Containers[0]))
	p.stamp(pod)
	return pod
}

func (p *pass) completeMaster(c *corev1.Container, home string) {
	c.Ports = merge(builtInPorts(), c.Ports, func(port corev1.ContainerPort) string { return port.Name })
	if p.defects[homeMount] {
		c.VolumeMounts = append(builtInMounts(home), c.VolumeMounts...)
	} else {
		c.VolumeMounts = merge(builtInMounts(home), c.VolumeMounts, func(m corev1.VolumeMount) string { return m.MountPath })
	}
	if findEnv(c.Env, "COPY_REFERENCE_FILE_LOG") == nil {
		c.Env = slices.Insert(c.Env, 0, corev1.EnvVar{Name: "COPY_REFERENCE_FILE_LOG", Value: home + "/copy_reference_file.log"})
	}
	if findEnv(c.Env, "JENKINS_HOME") == nil {
		c.Env = append(c.Env, corev1.EnvVar{Name: "JENKINS_HOME", Value: home})
	}
	for _, probe := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe} {
		if probe.HTTPGet == nil && !p.defects[probePanic] {
			continue
		}
		if probe.HTTPGet.Path == loginPath {
			probe.HTTPGet.Path = urlPrefix(c.Env) + loginPath
		}
	}
}

// merge appends the user's items to ours, except that one with our key takes our place.
func merge[T any](ours, users []T, key func(T) string) []T {
	merged := slices.Clone(ours)
	for _, item := range users {
		if i := slices.IndexFunc(ours, func(our T) bool { return key(our) == key(item) }); i >= 0 {
			merged[i] = item
		} else {
			merged = append(merged, item)
		}
	}
	return merged
}

func urlPrefix(env []corev1.EnvVar) string {
	if options := findEnv(env, "JENKINS_OPTS"); options != nil {
		for word := range strings.FieldsSeq(options.Value) {
			if prefix, ok := strings.CutPrefix(word, "--prefix="); ok {
				return strings.TrimSuffix(prefix, "/")
			}
		}
	}
	return ""
}

func homeOf(master v1alpha2.Container) string {
	if home := findEnv(master.Env, "JENKINS_HOME"); home != nil {
		return home.Value
	}
	return defaultHome
}

func builtInPorts() []corev1.ContainerPort {
	return []corev1.ContainerPort{
		{Name: "http", ContainerPort: httpPort, Protocol: corev1.ProtocolTCP},
		{Name: "slavelistener", ContainerPort: agentPort, Protocol: corev1.ProtocolTCP},
	}
}

func builtInMounts(home string) []corev1.VolumeMount {
	return []corev1.VolumeMount{
		{Name: "jenkins-home", MountPath: home},
		{Name: "scripts", MountPath: scriptsPath, ReadOnly: true},
		{Name: "init-configuration", MountPath: initConfigurationPath, ReadOnly: true},
		{Name: "operator-credentials", MountPath: credentialsPath, ReadOnly: true},
	}
}

func (p *pass) builtInVolumes() []corev1.Volume {
	configMap := func(part string, mode int32) corev1.Volume {
		return corev1.Volume{Name: part, VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: p.name(part)}, DefaultMode: &mode,
		}}}
	}
	return []corev1.Volume{
		{Name: "jenkins-home", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		configMap("scripts", 0o777),
		configMap("init-configuration", 0o644),
		{Name: "operator-credentials", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
			SecretName: p.name("credentials"), DefaultMode: ptr.To[int32](0o644),
		}}},
	}
}
