package rbg

import (
	"io/fs"
	"os"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/operator/rbg/api/v1alpha1"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRollHasTwoStagesAndRestWritesNothing(t *testing.T) {
	scheme, group, ctx := runtime.NewScheme(), &v1alpha1.RoleBasedGroup{}, t.Context()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, v1alpha1.AddToScheme)
	must(t, builder.AddToScheme(scheme))
	sample, err := Config.ReadFile("config/samples/surge.yaml")
	must(t, err)
	must(t, yaml.UnmarshalStrict(sample, group))
	group.Namespace, group.UID = "default", "1"
	group.Spec.Roles[0].Workload = v1alpha1.Workload{APIVersion: "apps/v1", Kind: kindStatefulSet}

	c := fake.NewClientBuilder().WithScheme(scheme).WithObjects(group).WithStatusSubresource(group).Build()
	r := &reconciler{client: c, live: c, events: &events.FakeRecorder{}, settings: discoveryMount{Path: discoveryPath}}
	set := &appsv1.StatefulSet{}
	expect := func(when string, replicas, partition int32) (versions string) {
		t.Helper()
		_, err := r.Reconcile(ctx, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(group)})
		must(t, err)
		must(t, c.Get(ctx, client.ObjectKey{Namespace: "default", Name: "pool-worker"}, set))
		must(t, c.Get(ctx, client.ObjectKeyFromObject(group), group))
		if gotReplicas, got := *set.Spec.Replicas, *set.Spec.UpdateStrategy.RollingUpdate.Partition; gotReplicas != replicas || got != partition {
			t.Fatalf("%s: %d replicas and partition %d, want %d and %d", when, gotReplicas, got, replicas, partition)
		}
		return set.ResourceVersion + " " + group.ResourceVersion
	}
	runPod := func(name, revision string) {
		pod := &corev1.Pod{}
		pod.Namespace, pod.Name = "default", name
		must(t, client.IgnoreNotFound(c.Delete(ctx, pod)))
		pod.Labels = set.Spec.Template.DeepCopy().Labels
		pod.Labels[appsv1.StatefulSetRevisionLabel] = revision
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		must(t, c.Create(ctx, pod))
	}

	if created, rested := expect("created", 2, 0), expect("at rest", 2, 0); created != rested {
		t.Errorf("a pass at rest moved versions from %s to %s", created, rested)
	}
	runPod("pool-worker-0", "old")
	runPod("pool-worker-1", "old")
	group.Spec.Roles[0].Template.Spec.Containers[0].Image = "example.com/worker:2.0"
	must(t, c.Update(ctx, group))
	expect("edited", 3, 2)
	set.Status.UpdateRevision = "new"
	must(t, c.Status().Update(ctx, set))
	expect("surge Pod missing", 3, 2)
	runPod("pool-worker-2", "new")
	expect("surge Pod ready", 3, 1)
	runPod("pool-worker-1", "new")
	expect("one Pod left", 3, 0)
	runPod("pool-worker-0", "new")
	expect("finished", 2, 0)
}

func TestEveryFieldOfTheSamplesHasAPlace(t *testing.T) {
	ours, _ := fs.Glob(Config, "config/samples/*.yaml")
	for _, path := range ours {
		data, err := os.ReadFile(path)
		must(t, err)
		var group v1alpha1.RoleBasedGroup
		must(t, yaml.UnmarshalStrict(data, &group))
		_, err = validate(group.Spec.Roles)
		must(t, err)
	}
}
