package selftest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/kubectl/pkg/util/podutils"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/fault"
)

// The reasons, orders and phases in this file are those of pkg/kubelet in k8s.io/kubernetes.

func podFrom(spec string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: named("solo")}
	check(yaml.UnmarshalStrict([]byte(spec), &pod.Spec))
	return pod
}

func objectFrom(text string) client.Object {
	return must(scenarios.Manifests("object", []byte(text)))[0]
}

// stateOfPod is its phase and reason, and then each container's state and restarts.
func stateOfPod(pod *corev1.Pod) string {
	words := []string{string(pod.Status.Phase), pod.Status.Reason}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for _, s := range statuses {
			state := "running"
			if s.State.Waiting != nil {
				state = s.State.Waiting.Reason
			} else if s.State.Terminated != nil {
				state = fmt.Sprint("exit-", s.State.Terminated.ExitCode)
			}
			words = append(words, s.Name+":"+state+strings.Repeat("+", int(s.RestartCount)))
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func conditionsOfPod(pod *corev1.Pod) (all []string) {
	for _, c := range pod.Status.Conditions {
		all = append(all, strings.TrimSpace(fmt.Sprint(c.Type, " ", c.Status, " ", c.Reason)))
	}
	return all
}

// statesOfPod returns each state that a run's only Pod has had on its Node.
func statesOfPod(run *sim.Run) (states []string) {
	for _, e := range run.Trace() {
		if e.Resource == "pods/status" && len(e.Changes) > 0 {
			states = append(states, stateOfPod(e.Changes[0].Object.Object.(*corev1.Pod)))
		}
	}
	return states
}

func TestWhereAPodComesToRest(t *testing.T) {
	const (
		app     = "{name: app, image: app}"
		mounted = "containers: [{name: app, image: app, volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v, %s}]"
		reads   = "containers: [{name: app, image: app, env: [{name: A, valueFrom: {%s}}]}]"
	)
	for _, test := range []struct{ name, spec, want string }{
		{"work", "restartPolicy: Never, containers: [" + app + "]", "Succeeded app:exit-0"},
		{"work with a sidecar", "restartPolicy: OnFailure, initContainers: [{name: side, image: app, restartPolicy: Always}], containers: [" + app + "]", "Succeeded side:exit-0 app:exit-0"},
		{"a server that is never restarted", "restartPolicy: Never, containers: [{name: app, image: app, ports: [{containerPort: 80}]}]", "Running app:running"},
		{"a deadline", "activeDeadlineSeconds: 60, containers: [" + app + "]", "Failed DeadlineExceeded app:exit-143"},
		{"a distant deadline", "activeDeadlineSeconds: 86400, containers: [" + app + "]", "Running app:running"},
		{"one bad image", "containers: [" + app + ", {name: bad, image: does-not-exist}]", "Pending app:running bad:ImagePullBackOff"},
		{"a bad init image", "initContainers: [{name: one, image: app}, {name: bad, image: does-not-exist}], containers: [" + app + "]", "Pending one:exit-0 bad:ImagePullBackOff app:PodInitializing"},
		{"a key of a Secret", fmt.Sprintf(reads, "secretKeyRef: {name: known, key: there}"), "Running app:running"},
		{"a missing key of a Secret", fmt.Sprintf(reads, "secretKeyRef: {name: known, key: other}"), "Pending app:CreateContainerConfigError"},
		{"an optional key", fmt.Sprintf(reads, "secretKeyRef: {name: known, key: other, optional: true}"), "Running app:running"},
		{"a binary key in a variable", fmt.Sprintf(reads, "configMapKeyRef: {name: known, key: binary}"), "Pending app:CreateContainerConfigError"},
		{"a missing source of variables", "containers: [{name: app, image: app, envFrom: [{configMapRef: {name: other}}]}]", "Pending app:CreateContainerConfigError"},
		{"a binary key in a volume", fmt.Sprintf(mounted, "configMap: {name: known, items: [{key: binary, path: a}]}"), "Running app:running"},
		{"a missing key in a volume", fmt.Sprintf(mounted, "secret: {secretName: known, items: [{key: other, path: a}]}"), "Pending app:ContainerCreating"},
		{"a missing key in a projection", fmt.Sprintf(mounted, "projected: {sources: [{configMap: {name: known, items: [{key: other, path: a}]}}]}"), "Pending app:ContainerCreating"},
		{"a volume that nothing mounts", "containers: [" + app + "], volumes: [{name: v, secret: {secretName: other}}]", "Running app:running"},
		{"an ephemeral volume", fmt.Sprintf(mounted, "ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}"), "Running app:running"},
	} {
		t.Run(test.name, func(t *testing.T) {
			run := start(t, idleOperator)
			applyAndSettle(t, run, &corev1.Secret{ObjectMeta: named("known"), Data: map[string][]byte{"there": {1}}},
				&corev1.ConfigMap{ObjectMeta: named("known"), BinaryData: map[string][]byte{"binary": {1}}}, podFrom("{"+test.spec+"}"))
			equal(t, "state", stateOfPod(only[*corev1.Pod](t, run)), test.want)
		})
	}
}

func TestAnEphemeralClaimDoesNotHoldUpADeletionInTheForeground(t *testing.T) {
	run := start(t, idleOperator)
	pod := podFrom(`{containers: [{name: app, image: app, volumeMounts: [{name: v, mountPath: /v}]}],
volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}`)
	applyAndSettle(t, run, pod)
	only[*corev1.PersistentVolumeClaim](t, run)
	succeed(t, run.Client().Delete(t.Context(), only[*corev1.Pod](t, run), client.PropagationPolicy(metav1.DeletePropagationForeground)))
	succeed(t, run.Settle())
	equal(t, "Pods and claims", len(sim.All[*corev1.Pod](run.State()))+len(sim.All[*corev1.PersistentVolumeClaim](run.State())), 0)
}

func TestAPodStartsOnceItsKeyIsThere(t *testing.T) {
	run, config := start(t, idleOperator), &corev1.ConfigMap{ObjectMeta: named("config")}
	applyAndSettle(t, run, config, podFrom("containers: [{name: app, image: app, env: [{name: A, valueFrom: {configMapKeyRef: {name: config, key: a}}}]}]"))
	pod := only[*corev1.Pod](t, run)
	status := pod.Status.ContainerStatuses[0]
	equal(t, "waiting", []string{status.State.Waiting.Message, status.Image, status.ImageID}, []string{"couldn't find key a in ConfigMap default/config", "app", ""})
	equal(t, "conditions", conditionsOfPod(pod), []string{
		"PodReadyToStartContainers True", "Initialized True", "Ready False ContainersNotReady", "ContainersReady False ContainersNotReady", "PodScheduled True",
	})
	config.Data = map[string]string{"a": "1"}
	applyAndSettle(t, run, config)
	status = only[*corev1.Pod](t, run).Status.ContainerStatuses[0]
	equal(t, "image", status.Image, "docker.io/library/app:latest")
	says(t, status.ImageID, "docker.io/library/app@sha256:")
}

func TestChangesToAPodInPlace(t *testing.T) {
	run := start(t, idleOperator)
	applyAndSettle(t, run, podFrom(`{containers: [{name: app, image: app, resources: {requests: {cpu: 1}}}],
  initContainers: [{name: side, image: "side:1", restartPolicy: Always, readinessProbe: {initialDelaySeconds: 60, exec: {command: [ok]}}}]}`))
	pod := only[*corev1.Pod](t, run)
	pod.Spec.Containers[0].Resources.Requests["cpu"] = resource.MustParse("2")
	succeed(t, run.Client().SubResource("resize").Update(background, pod))
	pod.Spec.InitContainers[0].Image = "side:2"
	succeed(t, run.Client().Update(background, pod))
	succeed(t, run.Advance(30*time.Second))
	pod = only[*corev1.Pod](t, run)
	equal(t, "while the sidecar's probe waits", fmt.Sprint(stateOfPod(pod), " ", podutils.IsPodReady(pod)), "Running side:running+ app:running false")
	succeed(t, run.Settle())
	pod = only[*corev1.Pod](t, run)
	status := pod.Status.ContainerStatuses[0]
	equal(t, "ready, and resized", fmt.Sprint(podutils.IsPodReady(pod), status.Resources.Requests.Cpu(), status.AllocatedResources.Cpu()), "true 2 2")
	for _, c := range pod.Status.Conditions {
		equal(t, "generation of "+string(c.Type), c.ObservedGeneration, 3)
	}
}

func TestADeletedPodGetsALastPhase(t *testing.T) {
	for policy, want := range map[string]string{"Always": "Succeeded app:exit-0", "Never": "Failed app:exit-143"} {
		t.Run(policy, func(t *testing.T) {
			run, pod := start(t, idleOperator), podFrom("{restartPolicy: "+policy+", containers: [{name: app, image: app}]}")
			succeed(t, run.Apply(pod))
			succeed(t, run.Advance(5*time.Second))
			succeed(t, run.Client().Delete(background, pod))
			succeed(t, run.Settle())
			equal(t, "states", statesOfPod(run), []string{"Running app:running", want})
			equal(t, "Pods", count[*corev1.Pod](run), 0)
		})
	}
}

func TestTheApplicationSaysHowAPodEnds(t *testing.T) {
	for policy, want := range map[string]string{"Never": "Failed app:exit-3", "OnFailure": "Running app:CrashLoopBackOff+++++++"} {
		t.Run(policy, func(t *testing.T) {
			operator := idleOperator
			operator.Application.Exits = func(*corev1.Pod) *sim.Exit { return &sim.Exit{After: time.Minute, Code: 3} }
			run := start(t, operator)
			applyAndSettle(t, run, podFrom("{restartPolicy: "+policy+", containers: [{name: app, image: app, ports: [{containerPort: 80}]}]}"))
			equal(t, "state", stateOfPod(only[*corev1.Pod](t, run)), want)
		})
	}
}

func TestAContainerCrashesAndRestarts(t *testing.T) {
	run := start(t, idleOperator)
	applyAndSettle(t, run, barePod())
	succeed(t, run.Inject(fault.Fault{Kind: fault.ContainerCrash, Count: 2}))
	succeed(t, run.Settle())
	equal(t, "states", statesOfPod(run), []string{"Running app:running", "Running app:exit-1", "Running app:running+", "Running app:CrashLoopBackOff+", "Running app:running++"})
	equal(t, "the last exit", only[*corev1.Pod](t, run).Status.ContainerStatuses[0].LastTerminationState.Terminated.ExitCode, 1)
}

func TestTheKubeletsEvictionLeavesAFailedPod(t *testing.T) {
	run := start(t, idleOperator)
	applyAndSettle(t, run, barePod())
	succeed(t, run.Inject(fault.Fault{Kind: fault.NodePressure}))
	succeed(t, run.Settle())
	pod := only[*corev1.Pod](t, run)
	equal(t, "state", stateOfPod(pod), "Failed Evicted app:exit-137")
	says(t, fmt.Sprint(conditionsOfPod(pod)), "DisruptionTarget True TerminationByKubelet", "Ready False PodFailed")
}

func TestAnEvictionHonoursBudgets(t *testing.T) {
	run, w := start(t, idleOperator), widget("db")
	budget := budgetOf(w)
	budget.Spec.MaxUnavailable = new(intstr.FromInt32(0))
	applyAndSettle(t, run, statefulSetOf(w), budget)
	succeed(t, run.Inject(fault.Fault{Kind: fault.Evict}))
	equal(t, "evicted in spite of the budget", only[*corev1.Pod](t, run).DeletionTimestamp != nil, false)
	applyAndSettle(t, run, budgetOf(w))
	succeed(t, run.Inject(fault.Fault{Kind: fault.Evict}))
	says(t, fmt.Sprint(conditionsOfPod(only[*corev1.Pod](t, run))), "DisruptionTarget True EvictionByEvictionAPI")
}

func TestADrainEmptiesANodeWithinTheBudget(t *testing.T) {
	run, w := start(t, idleOperator), widget("web")
	w.Spec.Replicas = 6
	applyAndSettle(t, run, deploymentOf(w), budgetOf(w))
	drained := sim.All[*corev1.Pod](run.State())[0].Spec.NodeName
	look := func() (pods int, cordoned bool) {
		for _, pod := range sim.All[*corev1.Pod](run.State()) {
			if pod.Spec.NodeName == drained {
				pods++
			}
		}
		var node corev1.Node
		succeed(t, run.Client().Get(background, client.ObjectKey{Name: drained}, &node))
		return pods, node.Spec.Unschedulable
	}
	equal(t, "before", fmt.Sprint(look()), "2 false")
	succeed(t, run.Inject(fault.Fault{Kind: fault.Drain, For: metav1.Duration{Duration: 2 * time.Minute}}))
	succeed(t, run.Advance(time.Minute))
	equal(t, "during", fmt.Sprint(look()), "0 true")
	succeed(t, run.Settle())
	equal(t, "after", fmt.Sprint(look()), "0 false")
	says(t, fmt.Sprint(run.Trace()), "pods/eviction default/web-", " 429")
	equal(t, "Pods", count[*corev1.Pod](run), 6)
}

func TestPodsLandOnRealNodes(t *testing.T) {
	run := start(t, idleOperator)
	applyAndSettle(t, run, podFrom("{hostNetwork: true, nodeSelector: {topology.kubernetes.io/zone: north-c}, containers: [{name: app, image: app}]}"))
	pod, addresses := only[*corev1.Pod](t, run), map[string]string{}
	for _, node := range sim.All[*corev1.Node](run.State()) {
		addresses[node.Status.Addresses[0].Address] = node.Name
		equal(t, "conditions and taints", []int{len(node.Status.Conditions), len(node.Spec.Taints)}, []int{4, 0})
		says(t, node.Status.NodeInfo.KubeletVersion, "v1.")
	}
	equal(t, "addresses", len(addresses), 3)
	equal(t, "place", []string{pod.Spec.NodeName, addresses[pod.Status.HostIP], addresses[pod.Status.PodIP], pod.Labels[corev1.LabelTopologyZone]},
		[]string{"node-3", "node-3", "node-3", "north-c"})
}
