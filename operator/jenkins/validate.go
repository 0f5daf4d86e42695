package jenkins

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle/settle/operator/jenkins/api/v1alpha2"
)

// validate refuses whatever would collide with what the operator adds. The
// server judges the rest, in a dry run.
func (p *pass) validate() error {
	if problems := validation.IsDNS1123Label(p.name("slave")); len(problems) > 0 {
		return invalid("metadata.name does not fit in the Service name %s: %s", p.name("slave"), problems[0])
	}
	volumes := p.builtInVolumes()
	for _, v := range p.spec.Master.Volumes {
		if hasVolume(volumes, v.Name) {
			return invalid("spec.master.volumes: the name %q is taken", v.Name)
		}
		volumes = append(volumes, v)
	}
	for _, c := range p.spec.Master.Containers {
		paths := map[string]bool{}
		for _, m := range c.VolumeMounts {
			if m.MountPath == "" || paths[m.MountPath] {
				return invalid("container %s: the mount of %q needs a path of its own", c.Name, m.Name)
			}
			if !hasVolume(volumes, m.Name) {
				return invalid("container %s: there is no volume %q", c.Name, m.Name)
			}
			paths[m.MountPath] = true
		}
	}
	return validateMaster(p.spec.Master.Containers[0])
}

func hasVolume(volumes []corev1.Volume, name string) bool {
	return slices.ContainsFunc(volumes, func(v corev1.Volume) bool { return v.Name == name })
}

func validateMaster(c v1alpha2.Container) error {
	if c.Name != masterName {
		return invalid("the first container is %s and must be %s", c.Name, masterName)
	}
	for option := range strings.FieldsSeq(requiredJavaOpts) {
		if !slices.Contains(strings.Fields(findEnv(c.Env, "JAVA_OPTS").Value), option) {
			return invalid("container %s: JAVA_OPTS must hold %s", c.Name, option)
		}
	}
	home := homeOf(c)
	builtIn := builtInMounts(home)
	if !path.IsAbs(home) || slices.ContainsFunc(builtIn[1:], func(m corev1.VolumeMount) bool { return m.MountPath == home }) {
		return invalid("container %s: JENKINS_HOME is %q and must be an absolute path of its own", c.Name, home)
	}
	for _, ours := range builtIn {
		if slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == ours.MountPath && m.Name != ours.Name }) {
			return invalid("container %s: %s is reserved for the volume %s", c.Name, ours.MountPath, ours.Name)
		}
	}
	for _, ours := range builtInPorts() {
		for _, port := range c.Ports {
			sameNumber := port.ContainerPort == ours.ContainerPort && cmp.Or(port.Protocol, corev1.ProtocolTCP) == ours.Protocol
			if sameNumber != (port.Name == ours.Name) {
				return invalid("container %s: the port name %s and the port %d/TCP are reserved for each other", c.Name, ours.Name, ours.ContainerPort)
			}
		}
	}
	return nil
}
