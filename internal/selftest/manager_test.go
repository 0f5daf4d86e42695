package selftest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/conversion"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
	"sigs.k8s.io/yaml"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
)

func TestWhatARealManagerUses(t *testing.T) {
	seen := map[string]int{}
	run := start(t, sim.Operator{
		Scheme: scheme,
		Options: func(o *ctrl.Options) {
			o.LeaderElection, o.LeaderElectionID = true, "widgets"
			o.Cache.ByObject = map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {Label: labels.SelectorFromSet(labels.Set{"cached": "yes"})}}
		},
		Setup: func(mgr ctrl.Manager) error {
			check(mgr.GetFieldIndexer().IndexField(background, &corev1.ConfigMap{}, "colour", func(o client.Object) []string { return []string{o.(*corev1.ConfigMap).Data["colour"]} }))
			clientset, recorder := kubernetes.NewForConfigOrDie(mgr.GetConfig()), mgr.GetEventRecorder("widgets")
			check(ctrl.NewControllerManagedBy(mgr).For(&corev1.Secret{}, builder.OnlyMetadata).Complete(reconcile.Func(func(_ context.Context, r ctrl.Request) (ctrl.Result, error) {
				seen["secret "+r.Name] = 1
				return ctrl.Result{}, nil
			})))
			return controllerOf(mgr).Complete(reconcilerOf(mgr, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
				var cached, red, all corev1.ConfigMapList
				check(errors.Join(c.List(ctx, &cached), c.List(ctx, &red, client.MatchingFields{"colour": "red"}), mgr.GetAPIReader().List(ctx, &all, client.InNamespace("default"))))
				seen["cached"], seen["red"], seen["uncached"] = len(cached.Items), len(red.Items), len(all.Items)
				seen["nodes"] = len(must(clientset.CoreV1().Nodes().List(ctx, metav1.ListOptions{})).Items)
				seen["passes"]++
				recorder.Eventf(w, nil, corev1.EventTypeNormal, "Seen", "Reconcile", "first")
				recorder.Eventf(w, nil, corev1.EventTypeNormal, "SeenAgain", "Reconcile", "second")
				return ctrl.Result{}, nil
			}))
		},
	})
	config := func(name, cached, colour string) client.Object {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"cached": cached}}, Data: map[string]string{"colour": colour}}
	}
	applyAndSettle(t, run, config("a", "yes", "red"), config("b", "yes", "blue"), config("c", "yes", "red"), config("c", "no", "red"), &corev1.Secret{ObjectMeta: named("key")}, widget("web"))
	var events eventsv1.EventList
	succeed(t, run.Client().List(background, &events))
	equal(t, "Events", len(events.Items) >= 2, true)
	leader := only[*coordinationv1.Lease](t, run).Spec.HolderIdentity

	succeed(t, run.Restart())
	succeed(t, run.Advance(time.Second))
	equal(t, "seen", seen, map[string]int{"cached": 2, "red": 1, "uncached": 4, "nodes": 3, "secret key": 1, "passes": 2})
	equal(t, "the same leader", *only[*coordinationv1.Lease](t, run).Spec.HolderIdentity == *leader, false)
	succeed(t, run.Advance(25*time.Hour))
	equal(t, "a resync within a day", seen["passes"] > 2, true)
}

// widgetV2 renames image to picture.
type widgetV2 struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              struct {
		Picture string `json:"picture"`
	} `json:"spec"`
}

type widgetV2List struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []widgetV2 `json:"items"`
}

func (w *widgetV2) DeepCopyObject() runtime.Object     { return cloned(w) }
func (l *widgetV2List) DeepCopyObject() runtime.Object { return cloned(l) }
func (*Widget) Hub()                                   {}

func (w *widgetV2) ConvertTo(hub conversion.Hub) error {
	hub.(*Widget).ObjectMeta, hub.(*Widget).Spec.Image = w.ObjectMeta, w.Spec.Picture
	return nil
}

func (w *widgetV2) ConvertFrom(hub conversion.Hub) error {
	w.ObjectMeta, w.Spec.Picture = hub.(*Widget).ObjectMeta, hub.(*Widget).Spec.Image
	return nil
}

// widgetHooks default the greeting from a ConfigMap, through a cache that has not started yet.
type widgetHooks struct{ client.Reader }

func (h widgetHooks) Default(ctx context.Context, w *Widget) error {
	var defaults corev1.ConfigMap
	err := h.Get(ctx, client.ObjectKey{Namespace: "default", Name: "defaults"}, &defaults)
	w.Spec.Greeting = defaults.Data["greeting"]
	return err
}

func (widgetHooks) ValidateCreate(_ context.Context, w *Widget) (admission.Warnings, error) {
	if strings.HasSuffix(w.Spec.Image, ":latest") {
		return nil, errors.New("pin the image")
	}
	return nil, nil
}

func (h widgetHooks) ValidateUpdate(ctx context.Context, _, w *Widget) (admission.Warnings, error) {
	return h.ValidateCreate(ctx, w)
}

func (widgetHooks) ValidateDelete(context.Context, *Widget) (admission.Warnings, error) {
	return nil, nil
}

func TestWebhooksAndVersions(t *testing.T) {
	both, v2 := runtime.NewScheme(), schema.GroupVersion{Group: widgetVersion.Group, Version: "v2"}
	check(corev1.AddToScheme(both))
	both.AddKnownTypes(widgetVersion, &Widget{}, &WidgetList{})
	both.AddKnownTypeWithName(v2.WithKind("Widget"), &widgetV2{})
	both.AddKnownTypeWithName(v2.WithKind("WidgetList"), &widgetV2List{})
	metav1.AddToGroupVersion(both, widgetVersion)
	metav1.AddToGroupVersion(both, v2)

	var crd apiextensionsv1.CustomResourceDefinition
	check(yaml.Unmarshal(must(os.ReadFile("testdata/widget-crd.yaml")), &crd))
	crd.Spec.Versions = append(crd.Spec.Versions, apiextensionsv1.CustomResourceDefinitionVersion{Name: "v2", Served: true, Schema: &apiextensionsv1.CustomResourceValidation{
		OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
	}})
	hook := func(verb string) []byte {
		return fmt.Appendf(nil, `{metadata: {name: widgets}, webhooks: [{name: widgets.example.com, sideEffects: None, admissionReviewVersions: [v1],
  clientConfig: {service: {namespace: system, name: webhook, path: /%s-example-com-v1-widget}},
  rules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets]}]}]}`, verb)
	}
	var mutating admissionv1.MutatingWebhookConfiguration
	var validating admissionv1.ValidatingWebhookConfiguration
	check(errors.Join(yaml.Unmarshal(hook("mutate"), &mutating), yaml.Unmarshal(hook("validate"), &validating)))

	var pictures, deleted []string
	run := sim.Test(t, sim.Config{
		Server: embedded.New(&envtest.Environment{Scheme: both, CRDs: []*apiextensionsv1.CustomResourceDefinition{&crd}, WebhookInstallOptions: envtest.WebhookInstallOptions{
			MutatingWebhooks: []*admissionv1.MutatingWebhookConfiguration{&mutating}, ValidatingWebhooks: []*admissionv1.ValidatingWebhookConfiguration{&validating},
		}}),
		Operator: sim.Operator{Scheme: both, Setup: func(mgr ctrl.Manager) error {
			hooks := widgetHooks{mgr.GetClient()}
			check(ctrl.NewWebhookManagedBy(mgr, &Widget{}).WithDefaulter(hooks).WithValidator(hooks).Complete())
			return ctrl.NewControllerManagedBy(mgr).For(&widgetV2{}).WithEventFilter(predicate.Funcs{DeleteFunc: func(e event.DeleteEvent) bool {
				deleted = append(deleted, e.Object.(*widgetV2).Spec.Picture)
				return true
			}}).Complete(reconcile.Func(func(ctx context.Context, r ctrl.Request) (ctrl.Result, error) {
				var w widgetV2
				err := mgr.GetClient().Get(ctx, r.NamespacedName, &w)
				pictures = append(pictures, w.Spec.Picture)
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}))
		}},
	})
	newer := &widgetV2{ObjectMeta: named("web")}
	newer.Spec.Picture = "app:1"
	applyAndSettle(t, run, &corev1.ConfigMap{ObjectMeta: named("defaults"), Data: map[string]string{"greeting": "hello"}}, newer)
	var stored Widget
	succeed(t, run.Client().Get(background, client.ObjectKeyFromObject(newer), &stored))
	equal(t, "image", stored.Spec.Image, "app:1")

	w := widget("web")
	applyAndSettle(t, run, w)
	succeed(t, run.Client().Get(background, client.ObjectKeyFromObject(w), &stored))
	equal(t, "greeting", stored.Spec.Greeting, "hello")
	w.Spec.Image = "app:latest"
	says(t, fmt.Sprint(run.Apply(w)), "pin the image")
	succeed(t, run.Client().Delete(background, w))
	succeed(t, run.Settle())
	equal(t, "pictures that the controller of v2 saw", pictures, []string{"app:1", "example.com/app:1", ""})
	equal(t, "the picture in its deletion", deleted, []string{"example.com/app:1"})
}

func TestGetConfigNeverReachesARealCluster(t *testing.T) {
	var calls atomic.Int32
	decoy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		http.NotFound(w, r)
	}))
	defer decoy.Close()
	file := filepath.Join(t.TempDir(), "kubeconfig")
	succeed(t, os.WriteFile(file, fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}`, decoy.URL), 0o600))
	t.Setenv("KUBECONFIG", file)
	write := func(ctx context.Context) error {
		_, err := kubernetes.NewForConfigOrDie(must(ctrl.GetConfig())).CoreV1().ConfigMaps("default").Create(ctx, &corev1.ConfigMap{ObjectMeta: named("stray")}, metav1.CreateOptions{})
		return err
	}

	run := start(t, operatorOf(func(ctx context.Context, _ client.Client, _ *Widget) (ctrl.Result, error) {
		return ctrl.Result{}, write(ctx)
	}))
	applyAndSettle(t, run, widget("web"))
	equal(t, "ConfigMap in the simulation", only[*corev1.ConfigMap](t, run).Name, "stray")
	run.Close()
	equal(t, "calls to the decoy", calls.Load(), 0)
	_ = write(background)
	equal(t, "calls to the decoy once the run is over", calls.Load(), 1)
}

func TestReconcilesOverlapOnlyIfAskedTo(t *testing.T) {
	for _, interleave := range []bool{false, true} {
		var running atomic.Int32
		var overlapped atomic.Bool
		operator := operatorOf(nil)
		operator.Interleave, operator.Setup = interleave, func(mgr ctrl.Manager) error {
			return controllerOf(mgr).WithOptions(controller.Options{MaxConcurrentReconciles: 4}).Complete(reconcilerOf(mgr,
				func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
					defer running.Add(-1)
					if running.Add(1) > 1 {
						overlapped.Store(true)
					}
					return applyDeployment(ctx, c, w)
				}))
		}
		t.Run(fmt.Sprint(interleave), func(t *testing.T) {
			run := start(t, operator)
			applyAndSettle(t, run, widget("a"), widget("b"), widget("c"), widget("d"))
			equal(t, "overlapped", overlapped.Load(), interleave)
			equal(t, "Pods", count[*corev1.Pod](run), 4)
		})
	}
}

func TestParallelRunsTakeTurns(t *testing.T) {
	for replicas := range int32(4) {
		t.Run(fmt.Sprint(replicas), func(t *testing.T) {
			t.Parallel()
			run, w := start(t, operatorOf(applyDeployment)), widget("web")
			w.Spec.Replicas = replicas
			applyAndSettle(t, run, w)
			equal(t, "Pods", count[*corev1.Pod](run), int(replicas))
		})
	}
}
