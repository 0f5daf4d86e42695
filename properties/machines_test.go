package properties_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	jenkins "github.com/settle/settle/operator/jenkins/api/v1alpha2"
	rbg "github.com/settle/settle/operator/rbg/api/v1alpha1"
	"github.com/settle/settle/properties"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
)

func TestJenkinsMachine(t *testing.T) { rapid.Check(t, jenkinsMachine(reference(t, "jenkins"))) }
func TestRBGMachine(t *testing.T)     { rapid.Check(t, rbgMachine(reference(t, "rbg"))) }

func jenkinsMachine(s properties.Suite) func(*rapid.T) {
	return func(t *rapid.T) {
		cr := &jenkins.Jenkins{ObjectMeta: metav1.ObjectMeta{Name: "ci"}}
		m := start(t, s, cr, func(c corev1.Container) {
			cr.Spec.Master.Containers = []jenkins.Container{{
				Name: "jenkins-master", Image: c.Image, ImagePullPolicy: corev1.PullAlways, Resources: c.Resources, ReadinessProbe: c.ReadinessProbe,
			}}
		})
		t.Repeat(map[string]func(*rapid.T){
			"edit the CR":       func(t *rapid.T) { cr.Spec.Service.Port = rapid.Int32Range(8080, 8083).Draw(t, "port") },
			"edit the template": m.editTemplate,
			"respell it":        m.respell,
			"":                  m.settle,
		})
	}
}

func rbgMachine(s properties.Suite) func(*rapid.T) {
	return func(t *rapid.T) {
		cr := &rbg.RoleBasedGroup{ObjectMeta: metav1.ObjectMeta{Name: "chat"}}
		cr.Spec.Roles = []rbg.Role{{Name: "web"}}
		role := &cr.Spec.Roles[0]
		role.Workload.APIVersion, role.Workload.Kind = "apps/v1", rapid.SampledFrom([]string{"StatefulSet", "Deployment"}).Draw(t, "workload")
		m := start(t, s, cr, func(c corev1.Container) { role.Template.Spec.Containers = []corev1.Container{c} })
		role.Replicas = &m.replicas
		t.Repeat(map[string]func(*rapid.T){
			"edit the CR":       func(t *rapid.T) { m.replicas = rapid.Int32Range(1, 3).Draw(t, "replicas") },
			"edit the template": m.editTemplate,
			"respell it":        m.respell,
			"":                  m.settle,
		})
	}
}

// template is what the Pods should run. Any change to it is effective.
type template struct {
	version   int
	memoryGi  int64
	probePort int32
}

// machine is a run, and a model of the Pods in it.
type machine struct {
	run *sim.Run
	cr  client.Object
	// place puts a container into cr.
	place func(corev1.Container)

	wanted, running template
	replicas        int32
	// spelledOut writes the probe's defaults, which changes nothing.
	spelledOut bool
	pods       map[types.UID]bool
}

func start(t *rapid.T, s properties.Suite, cr client.Object, place func(corev1.Container)) *machine {
	run := sim.Test(t, sim.Config{
		Server: s.Server, Operator: s.Operator, Cluster: cluster.New(),
		Seed: rapid.Uint64().Draw(t, "schedule"), Limits: sim.Limits{MaxReconciles: 60},
	})
	return &machine{run: run, cr: cr, place: place, wanted: template{1, 1, 8080}, replicas: 1}
}

// editTemplate may draw the value that is there already. Then nothing may roll.
func (m *machine) editTemplate(t *rapid.T) {
	switch rapid.SampledFrom([]string{"image", "memory", "probe"}).Draw(t, "field") {
	case "image":
		m.wanted.version = rapid.IntRange(1, 3).Draw(t, "version")
	case "memory":
		m.wanted.memoryGi = rapid.Int64Range(1, 3).Draw(t, "Gi")
	case "probe":
		m.wanted.probePort = rapid.Int32Range(8080, 8082).Draw(t, "port")
	}
}

func (m *machine) respell(*rapid.T) { m.spelledOut = !m.spelledOut }

func (m *machine) container() corev1.Container {
	c := corev1.Container{Name: "app", Image: fmt.Sprint("example.com/app:", m.wanted.version), ReadinessProbe: &corev1.Probe{}}
	c.Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(m.wanted.memoryGi<<30, resource.BinarySI)}
	c.ReadinessProbe.TCPSocket = &corev1.TCPSocketAction{Port: intstr.FromInt32(m.wanted.probePort)}
	if p := c.ReadinessProbe; m.spelledOut {
		p.TimeoutSeconds, p.PeriodSeconds, p.SuccessThreshold, p.FailureThreshold = 1, 10, 1, 3
	}
	return c
}

// settle applies the resource. The operator must come to rest in a bounded number
// of reconciles, having replaced every Pod if the template changed, and none if not.
func (m *machine) settle(t *rapid.T) {
	want := m.container()
	m.place(want)
	if err := m.run.Apply(m.cr); err != nil {
		t.Fatalf("the server rejects the resource: %v", err)
	}
	if err := m.run.Settle(); err != nil {
		t.Fatalf("no convergence: %v", err)
	}
	pods, kept := map[types.UID]bool{}, 0
	for _, pod := range sim.All[*corev1.Pod](m.run.State()) {
		got := pod.Spec.Containers[0]
		if got.Image != want.Image || !got.Resources.Limits.Memory().Equal(*want.Resources.Limits.Memory()) || *got.ReadinessProbe.TCPSocket != *want.ReadinessProbe.TCPSocket {
			t.Fatalf("no rollout: Pod %s does not run %+v", pod.Name, m.wanted)
		}
		if pods[pod.UID] = true; m.pods[pod.UID] {
			kept++
		}
	}
	switch {
	case len(pods) != int(m.replicas):
		t.Fatalf("%d Pods, want %d", len(pods), m.replicas)
	case m.wanted != m.running && kept > 0:
		t.Fatalf("no rollout: %d Pods outlived their template", kept)
	case m.wanted == m.running && kept < min(len(pods), len(m.pods)):
		t.Fatalf("needless rollout: only %d of %d Pods stayed", kept, len(m.pods))
	}
	m.pods, m.running = pods, m.wanted
}
