package selftest

import (
	"context"
	"encoding/json"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/embedded"
)

// Widget is the resource of the small operators in these tests.
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              WidgetSpec   `json:"spec"`
	Status            WidgetStatus `json:"status,omitzero"`
}

type WidgetSpec struct {
	Image     string                      `json:"image"`
	Replicas  int32                       `json:"replicas"`
	Policy    string                      `json:"policy,omitempty"`
	Greeting  string                      `json:"greeting,omitempty"`
	Args      []string                    `json:"args,omitempty"`
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
	// Only the CRD in testdata/rich-widget-crd.yaml has these.
	Storage     string             `json:"storage,omitempty"`
	Expose      corev1.ServiceType `json:"expose,omitempty"`
	Sidecar     *Sidecar           `json:"sidecar,omitempty"`
	MaxReplicas int32              `json:"maxReplicas,omitempty"`
	Paused      bool               `json:"paused,omitempty"`
	Partition   int32              `json:"partition,omitempty"`
}

type Sidecar struct {
	Name  string `json:"name"`
	Image string `json:"image"`
}

type WidgetStatus struct {
	Phase      string             `json:"phase,omitempty"`
	Checked    *metav1.Time       `json:"checked,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Widget `json:"items"`
}

func (w *Widget) DeepCopyObject() runtime.Object     { return cloned(w) }
func (l *WidgetList) DeepCopyObject() runtime.Object { return cloned(l) }

func cloned[T any](value *T) *T {
	clone := new(T)
	check(json.Unmarshal(must(json.Marshal(value)), clone))
	return clone
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

var widgetVersion = schema.GroupVersion{Group: "example.com", Version: "v1"}

var scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	check(clientgoscheme.AddToScheme(s))
	check(apiextensionsv1.AddToScheme(s))
	s.AddKnownTypes(widgetVersion, &Widget{}, &WidgetList{})
	metav1.AddToGroupVersion(s, widgetVersion)
	return s
}()

var widgetServer = sync.OnceValue(func() server.Server {
	return embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{"testdata/widget-crd.yaml"}})
})

func widget(name string) *Widget {
	return &Widget{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "default"}, Spec: WidgetSpec{Image: "example.com/app:1", Replicas: 1}}
}

// pass is the body of a Widget operator's Reconcile.
type pass func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error)

// operatorOf makes an operator that watches Widgets and the kinds that it owns.
func operatorOf(body pass, owned ...client.Object) sim.Operator {
	return sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error { return controllerOf(mgr, owned...).Complete(reconcilerOf(mgr, body)) }}
}

func controllerOf(mgr ctrl.Manager, owned ...client.Object) *builder.Builder {
	b := ctrl.NewControllerManagedBy(mgr).For(&Widget{})
	for _, kind := range owned {
		b = b.Owns(kind)
	}
	return b
}

func reconcilerOf(mgr ctrl.Manager, body pass) reconcile.Reconciler {
	return reconcile.AsReconciler(mgr.GetClient(), widgetFunc(func(ctx context.Context, w *Widget) (ctrl.Result, error) {
		if w.DeletionTimestamp != nil && len(w.Finalizers) > 0 && w.Finalizers[0] != widgetFinalizer {
			return ctrl.Result{}, nil
		}
		return body(ctx, mgr.GetClient(), w)
	}))
}

const widgetFinalizer = "example.com/widget"

type widgetFunc func(context.Context, *Widget) (ctrl.Result, error)

func (f widgetFunc) Reconcile(ctx context.Context, w *Widget) (ctrl.Result, error) { return f(ctx, w) }

func widgetSuite(operator sim.Operator) suite.Suite {
	return suite.Suite{Server: widgetServer(), Operator: operator, Samples: []string{"testdata/widget.yaml"}}
}

// start begins a run of operator on a cluster with the given profiles.
func start(t *testing.T, operator sim.Operator, profiles ...cluster.Profile) *sim.Run {
	t.Helper()
	return sim.Test(t, sim.Config{Server: widgetServer(), Operator: operator, Cluster: cluster.New(profiles...)})
}

var idleOperator = sim.Operator{Scheme: scheme, Setup: func(ctrl.Manager) error { return nil }}

// applyAndSettle applies objects in order, and then settles.
func applyAndSettle(t *testing.T, run *sim.Run, objects ...client.Object) {
	t.Helper()
	for _, o := range objects {
		succeed(t, run.Apply(o))
	}
	succeed(t, run.Settle())
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name, Namespace: "default"} }

func childOf(w *Widget) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: w.Name, Namespace: w.Namespace}
}

func selectorOf(w *Widget) map[string]string { return map[string]string{"widget": w.Name} }

func templateOf(w *Widget) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: selectorOf(w)},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: w.Spec.Image, Args: w.Spec.Args, Resources: w.Spec.Resources}}},
	}
}

func deploymentOf(w *Widget) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: childOf(w), Spec: appsv1.DeploymentSpec{
		Replicas: &w.Spec.Replicas, Selector: &metav1.LabelSelector{MatchLabels: selectorOf(w)}, Template: templateOf(w),
	}}
}

func statefulSetOf(w *Widget) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: childOf(w), Spec: appsv1.StatefulSetSpec{
		Replicas: &w.Spec.Replicas, Selector: &metav1.LabelSelector{MatchLabels: selectorOf(w)}, Template: templateOf(w),
		PodManagementPolicy: appsv1.PodManagementPolicyType(w.Spec.Policy),
	}}
}
