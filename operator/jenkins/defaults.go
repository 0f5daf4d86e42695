package jenkins

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/settle/settle/operator/jenkins/api/v1alpha2"
)

const (
	masterName       = "jenkins-master"
	httpPort         = 8080
	agentPort        = 50000
	loginPath        = "/login"
	requiredJavaOpts = "-Djenkins.install.runSetupWizard=false -Djava.awt.headless=true"
)

// withDefaults returns a filled-in copy. No default depends on another field,
// so one that was written into the spec cannot go stale after an edit.
func withDefaults(given *v1alpha2.Spec) *v1alpha2.Spec {
	spec := given.DeepCopy()
	defaultService(&spec.Service, httpPort)
	defaultService(&spec.SlaveService, agentPort)
	if len(spec.Master.BasePlugins) == 0 {
		for _, name := range []string{
			"configuration-as-code", "git", "job-dsl", "kubernetes",
			"kubernetes-credentials-provider", "workflow-aggregator", "workflow-job",
		} {
			spec.Master.BasePlugins = append(spec.Master.BasePlugins, v1alpha2.Plugin{Name: name, Version: "latest"})
		}
	}
	if len(spec.Master.Containers) == 0 {
		spec.Master.Containers = []v1alpha2.Container{{Name: masterName}}
	}
	defaultMaster(&spec.Master.Containers[0])
	for i := range spec.Master.Containers {
		c := &spec.Master.Containers[i]
		c.ImagePullPolicy = cmp.Or(c.ImagePullPolicy, corev1.PullAlways)
		defaultResources(&c.Resources, resources("50m", "50Mi"), resources("100m", "100Mi"))
	}
	return spec
}

func defaultService(service *v1alpha2.Service, port int32) {
	service.Type = cmp.Or(service.Type, corev1.ServiceTypeClusterIP)
	service.Port = cmp.Or(service.Port, port)
}

func defaultMaster(c *v1alpha2.Container) {
	c.Image = cmp.Or(c.Image, "jenkins/jenkins:2.414.1-lts")
	if len(c.Command) == 0 {
		c.Command = []string{"bash", "-c", scriptsPath + "/init.sh && exec /usr/local/bin/jenkins.sh"}
	}
	if findEnv(c.Env, "JAVA_OPTS") == nil {
		c.Env = append(c.Env, corev1.EnvVar{Name: "JAVA_OPTS", Value: requiredJavaOpts})
	}
	c.ReadinessProbe = cmp.Or(c.ReadinessProbe, loginProbe(60, 1, 10))
	c.LivenessProbe = cmp.Or(c.LivenessProbe, loginProbe(80, 5, 12))
	defaultResources(&c.Resources, resources("1", "500Mi"), resources("1500m", "3Gi"))
}

func loginProbe(delay, timeout, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{
			Path: loginPath, Port: intstr.FromString("http"), Scheme: corev1.URISchemeHTTP,
		}},
		InitialDelaySeconds: delay, TimeoutSeconds: timeout, FailureThreshold: failures, PeriodSeconds: 1, SuccessThreshold: 1,
	}
}

// defaultResources fills in all or nothing: a default request could exceed the user's limit.
func defaultResources(r *corev1.ResourceRequirements, requests, limits corev1.ResourceList) {
	if len(r.Requests)+len(r.Limits) == 0 {
		r.Requests, r.Limits = requests, limits
	}
}

func resources(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
}

// findEnv returns the entry that takes effect, which is the last.
func findEnv(env []corev1.EnvVar, name string) (found *corev1.EnvVar) {
	for i := range env {
		if env[i].Name == name {
			found = &env[i]
		}
	}
	return found
}
