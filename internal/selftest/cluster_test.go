package selftest

import (
	"context"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/kubectl/pkg/util/podutils"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
)

var background = context.Background()

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func count[T client.Object](run *sim.Run) int { return len(sim.All[T](run.State())) }

func only[T client.Object](t *testing.T, run *sim.Run) T {
	t.Helper()
	all := sim.All[T](run.State())
	if len(all) != 1 {
		t.Fatalf("found %d of %T, want 1", len(all), *new(T))
	}
	return all[0].DeepCopyObject().(T)
}

func barePod() *corev1.Pod {
	return &corev1.Pod{ObjectMeta: named("solo"), Spec: templateOf(widget("solo")).Spec}
}

func claimOf(size string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: named("data"), Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{"storage": resource.MustParse(size)}},
	}}
}

func TestDaemonSetsJobsAndEndpoints(t *testing.T) {
	run := start(t, idleOperator)
	agent, task := deploymentOf(widget("agent")), templateOf(widget("task"))
	task.Spec.RestartPolicy = corev1.RestartPolicyNever
	applyAndSettle(t, run,
		&appsv1.DaemonSet{ObjectMeta: agent.ObjectMeta, Spec: appsv1.DaemonSetSpec{Selector: agent.Spec.Selector, Template: agent.Spec.Template}},
		&batchv1.Job{ObjectMeta: named("task"), Spec: batchv1.JobSpec{Completions: new(int32(2)), Template: task}},
		&corev1.Service{ObjectMeta: named("agent"), Spec: corev1.ServiceSpec{Selector: agent.Spec.Selector.MatchLabels, Ports: []corev1.ServicePort{{Port: 80}}}})
	equal(t, "ready daemons", only[*appsv1.DaemonSet](t, run).Status.NumberReady, 3)
	equal(t, "completions", only[*batchv1.Job](t, run).Status.Succeeded, 2)
	succeed(t, run.Client().List(background, &discoveryv1.EndpointSliceList{}))
	succeed(t, run.Client().List(background, &corev1.EndpointsList{})) //nolint:staticcheck // operators still read them
	succeed(t, run.Settle())
	equal(t, "addresses", len(only[*corev1.Endpoints](t, run).Subsets[0].Addresses), 3) //nolint:staticcheck // likewise
	zones := map[string]bool{}
	for _, e := range only[*discoveryv1.EndpointSlice](t, run).Endpoints {
		zones[*e.Zone] = *e.Conditions.Ready
	}
	equal(t, "ready endpoints", zones, map[string]bool{"north-a": true, "north-b": true, "north-c": true})
}

func budgetOf(w *Widget) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{ObjectMeta: childOf(w), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: selectorOf(w)}, MaxUnavailable: new(intstr.FromInt32(1)),
	}}
}

func TestABudgetAllowsOneEvictionAtATime(t *testing.T) {
	run, w := start(t, idleOperator), widget("db")
	w.Spec.Replicas = 2
	applyAndSettle(t, run, statefulSetOf(w), budgetOf(w))
	evict := func(name string) error {
		return run.Client().SubResource("eviction").Create(background, &corev1.Pod{ObjectMeta: named(name)}, &policyv1.Eviction{})
	}
	succeed(t, evict("db-0"))
	says(t, fmt.Sprint(evict("db-1")), "disruption budget")
	succeed(t, run.Settle())
	succeed(t, evict("db-1"))
}

// The controller asks the server about the scale of an owner that it does not know.
func TestABudgetOverAnOwnerWithoutScaleComesToRest(t *testing.T) {
	run, w, pod := start(t, idleOperator), widget("db"), barePod()
	succeed(t, run.Client().Create(background, w))
	pod.Labels = selectorOf(w)
	succeed(t, controllerutil.SetControllerReference(w, pod, scheme))
	applyAndSettle(t, run, pod, budgetOf(w))
	says(t, fmt.Sprint(only[*policyv1.PodDisruptionBudget](t, run).Status.Conditions), "does not implement the scale subresource")
}

func TestNoAddressLeadsAnywhere(t *testing.T) {
	run := start(t, idleOperator)
	applyAndSettle(t, run, barePod(), &corev1.Service{ObjectMeta: named("web"), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}})
	pod := only[*corev1.Pod](t, run)
	for _, address := range []string{pod.Status.PodIP, pod.Status.HostIP, only[*corev1.Service](t, run).Spec.ClusterIP} {
		equal(t, address+" is multicast", net.ParseIP(address).IsMulticast(), true)
	}
}

func TestAPodsLife(t *testing.T) {
	run, pod := start(t, idleOperator), barePod()
	pod.Spec.Containers[0].ReadinessProbe = &corev1.Probe{InitialDelaySeconds: 60, ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"true"}}}}
	pod.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.com/registered"}}
	succeed(t, run.Apply(pod))
	succeed(t, run.Advance(30*time.Second))
	equal(t, "container ready before its probe", only[*corev1.Pod](t, run).Status.ContainerStatuses[0].Ready, false)
	succeed(t, run.Settle())
	pod = only[*corev1.Pod](t, run)
	equal(t, "container and Pod ready behind a gate", []bool{pod.Status.ContainerStatuses[0].Ready, podutils.IsPodReady(pod)}, []bool{true, false})

	pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: "example.com/registered", Status: corev1.ConditionTrue})
	succeed(t, run.Client().Status().Update(background, pod))
	pod.Spec.Containers[0].Image = "example.com/app:2"
	succeed(t, run.Client().Update(background, pod))
	succeed(t, run.Settle())
	pod = only[*corev1.Pod](t, run)
	status := pod.Status.ContainerStatuses[0]
	equal(t, "after an update in place", fmt.Sprint(status.Image, " ", status.RestartCount, " ", podutils.IsPodReady(pod)), "example.com/app:2 1 true")

	succeed(t, run.Client().Delete(background, pod))
	succeed(t, run.Advance(5*time.Second))
	equal(t, "Pods during the grace period", count[*corev1.Pod](run), 1)
	succeed(t, run.Advance(30*time.Second))
	equal(t, "Pods after it", count[*corev1.Pod](run), 0)
}

func TestVolumesBindGrowAndOutliveTheirPods(t *testing.T) {
	run, pod := start(t, idleOperator), barePod()
	pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
	applyAndSettle(t, run, pod)
	equal(t, "ready without its claim", podutils.IsPodReady(only[*corev1.Pod](t, run)), false)
	applyAndSettle(t, run, claimOf("1Gi"))
	applyAndSettle(t, run, claimOf("2Gi"))
	claim := only[*corev1.PersistentVolumeClaim](t, run)
	equal(t, "claim", fmt.Sprint(claim.Status.Phase, " ", claim.Status.Capacity.Storage(), " ", *claim.Spec.StorageClassName), "Bound 2Gi standard")
	equal(t, "ready", podutils.IsPodReady(only[*corev1.Pod](t, run)), true)

	succeed(t, run.Client().Delete(background, claim))
	succeed(t, run.Settle())
	equal(t, "claims in use", count[*corev1.PersistentVolumeClaim](run), 1)
	succeed(t, run.Client().Delete(background, pod))
	succeed(t, run.Settle())
	equal(t, "claims and volumes", count[*corev1.PersistentVolumeClaim](run)+count[*corev1.PersistentVolume](run), 0)
}

func TestDeletionPolicies(t *testing.T) {
	for policy, want := range map[metav1.DeletionPropagation][2]int{
		metav1.DeletePropagationBackground: {0, 0}, metav1.DeletePropagationForeground: {1, 0}, metav1.DeletePropagationOrphan: {0, 1},
	} {
		t.Run(string(policy), func(t *testing.T) {
			run, d := start(t, idleOperator), deploymentOf(widget("web"))
			applyAndSettle(t, run, d)
			succeed(t, run.Client().Delete(background, d, client.PropagationPolicy(policy)))
			succeed(t, run.Advance(time.Second))
			equal(t, "Deployments while the Pod stops", count[*appsv1.Deployment](run), want[0])
			succeed(t, run.Settle())
			equal(t, "Deployments and Pods at rest", [2]int{count[*appsv1.Deployment](run), count[*corev1.Pod](run)}, [2]int{0, want[1]})
		})
	}
}

func TestNamespaceDeletion(t *testing.T) {
	run, w := start(t, operatorOf(applyDeployment, &appsv1.Deployment{})), widget("web")
	w.Namespace = "team"
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.Namespace}}
	applyAndSettle(t, run, namespace, w)
	equal(t, "Pods", count[*corev1.Pod](run), 1)
	succeed(t, run.Client().Delete(background, namespace))
	succeed(t, run.Settle())
	for _, o := range run.State().Objects {
		if o.GetNamespace() == w.Namespace || o.GetName() == w.Namespace {
			t.Errorf("%s %s is left", o.Resource.Resource, o.GetName())
		}
	}
}

func TestProfiles(t *testing.T) {
	effects := map[string]func(*corev1.Pod) (got, want any){
		"always-pull-images":     func(p *corev1.Pod) (any, any) { return p.Spec.Containers[0].ImagePullPolicy, corev1.PullAlways },
		"default-priority-class": func(p *corev1.Pod) (any, any) { return p.Spec.PriorityClassName, "cluster-default" },
		"limit-range":            func(p *corev1.Pod) (any, any) { return p.Spec.Containers[0].Resources.Requests.Cpu().String(), "10m" },
		"sidecar-injector":       func(p *corev1.Pod) (any, any) { return len(p.Spec.Containers), 2 },
		"env-injector":           func(p *corev1.Pod) (any, any) { return len(p.Spec.Containers[0].Env), 1 },
		"registry-rewrite":       func(p *corev1.Pod) (any, any) { return p.Spec.Containers[0].Image, "mirror.example/example.com/app:1" },
		"pod-annotator":          func(p *corev1.Pod) (any, any) { return p.Annotations["network.example/attached"], "true" },
		"workload-identity":      func(p *corev1.Pod) (any, any) { return p.Spec.Containers[0].Env[1].Name, "IDENTITY_TOKEN_FILE" },
		"policy-labels":          func(p *corev1.Pod) (any, any) { return p.Labels["policy.example/cost-centre"], "shared" },
		"pull-secrets":           func(p *corev1.Pod) (any, any) { return p.Spec.ImagePullSecrets[0].Name, "default-dockercfg" },
	}
	for _, profile := range cluster.Profiles() {
		t.Run(profile.Name, func(t *testing.T) {
			run := start(t, idleOperator, profile)
			applyAndSettle(t, run, deploymentOf(widget("web")))
			if pods, counted := map[string]int{"autoscaler": 3, "pod-security-restricted": 0, "cloud-services": 1, "wait-for-first-consumer": 1}[profile.Name]; counted {
				equal(t, "Pods", count[*corev1.Pod](run), pods)
				return
			}
			got, want := effects[profile.Name](only[*corev1.Pod](t, run))
			equal(t, "effect", got, want)
		})
	}
}

// Watches show objects as they are stored, while the server defaults them again at each read.
func TestWhatIsStoredIsWhatIsServed(t *testing.T) {
	for _, profile := range cluster.Profiles() {
		t.Run(profile.Name, func(t *testing.T) {
			run, task := start(t, idleOperator, profile), templateOf(widget("task"))
			task.Spec.RestartPolicy = corev1.RestartPolicyNever
			applyAndSettle(t, run, deploymentOf(widget("web")), statefulSetOf(widget("db")), claimOf("1Gi"),
				&batchv1.Job{ObjectMeta: named("task"), Spec: batchv1.JobSpec{Suspend: new(true), Template: corev1.PodTemplateSpec{Spec: task.Spec}}},
				&corev1.Service{ObjectMeta: named("web"), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}})
			for _, stored := range run.State().Objects {
				served := &unstructured.Unstructured{}
				served.SetGroupVersionKind(stored.GetObjectKind().GroupVersionKind())
				succeed(t, run.Client().Get(background, client.ObjectKeyFromObject(stored), served))
				equal(t, stored.Resource.Resource, must(runtime.DefaultUnstructuredConverter.ToUnstructured(stored.Object)), served.Object)
			}
		})
	}
}

const noLatest = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pinned}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: "object.spec.containers.all(c, !c.image.endsWith(':latest'))", message: pin the image}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pinned}
spec: {policyName: pinned, validationActions: [Deny]}
`

func TestAProfileOfTheUsers(t *testing.T) {
	profile := cluster.Profile{Name: "ours", Objects: must(scenarios.Manifests("policy", []byte(noLatest))), MutatePod: func(p *corev1.Pod) { p.Spec.Hostname = "mutated" }}
	run, pod := start(t, idleOperator, profile), barePod()
	applyAndSettle(t, run, pod)
	equal(t, "hostname", only[*corev1.Pod](t, run).Spec.Hostname, "mutated")
	pod.Name, pod.Spec.Containers[0].Image = "other", "app:latest"
	says(t, fmt.Sprint(run.Apply(pod)), "pin the image")
}
