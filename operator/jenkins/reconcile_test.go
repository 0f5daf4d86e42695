package jenkins

import (
	"context"
	"io/fs"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/operator/defect"
	"github.com/settle/settle/operator/jenkins/api/v1alpha2"
)

// createWithTimestamp does what a server does and the fake client does not.
func createWithTimestamp(ctx context.Context, c client.WithWatch, object client.Object, opts ...client.CreateOption) error {
	object.SetCreationTimestamp(metav1.Unix(1, 0))
	return c.Create(ctx, object, opts...)
}

func TestSamplesRestAndRestartOnAnEdit(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	scheme, ctx := runtime.NewScheme(), t.Context()
	for _, add := range []func(*runtime.Scheme) error{corev1.AddToScheme, rbacv1.AddToScheme, v1alpha2.AddToScheme} {
		check(add(scheme))
	}
	reported, _ := defect.Select(Defects(), defect.Upstream)
	ours, _ := fs.Glob(Config, "config/samples/*.yaml")
	for _, path := range ours {
		for _, defects := range []defect.Set{nil, reported} {
			data, err := os.ReadFile(path)
			check(err)
			jenkins := &v1alpha2.Jenkins{}
			check(yaml.UnmarshalStrict(data, jenkins))
			jenkins.Namespace, jenkins.UID = "default", "1"
			c := fake.NewClientBuilder().WithScheme(scheme).WithObjects(jenkins).WithStatusSubresource(jenkins).
				WithInterceptorFuncs(interceptor.Funcs{Create: createWithTimestamp}).Build()
			r := &reconciler{client: c, live: c, events: &events.FakeRecorder{}, defects: defects, version: "v1", failures: map[string]failure{}}
			key := client.ObjectKeyFromObject(jenkins)
			// step returns the Pod's version, which is empty if there is none, and the instance's.
			step := func() [2]string {
				_, err := r.Reconcile(ctx, ctrl.Request{NamespacedName: key})
				check(err)
				pod := &corev1.Pod{}
				check(client.IgnoreNotFound(c.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: "jenkins-" + key.Name}, pod)))
				check(c.Get(ctx, key, jenkins))
				return [2]string{pod.ResourceVersion, jenkins.ResourceVersion}
			}

			step() // Writes the defaults.
			if created, rested := step(), step(); created[0] == "" || created != rested {
				t.Fatalf("%s: versions went from %q to %q; status is %+v", path, created, rested, jenkins.Status)
			}
			jenkins.Spec.Master.Containers[0].WorkingDir = "/tmp"
			check(c.Update(ctx, jenkins))
			if deleted, recreated := step(), step(); deleted[0] != "" || recreated[0] == "" {
				t.Errorf("%s: after an edit, versions were %q and then %q", path, deleted, recreated)
			}
		}
	}
}
