package gitops

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/settle/settle/operator/defect"
	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

// world runs the reconciler on a fake client, under a virtual clock.
type world struct {
	*testing.T
	store    client.WithWatch
	r        *reconciler
	key      client.ObjectKey
	events   *events.FakeRecorder
	requests int
	crdsDown bool
}

// inWorld runs test on the correct operator, and again with faulty switched on.
func inWorld(t *testing.T, manifests string, faulty defect.Defect, test func(w *world, correct bool)) {
	for _, correct := range []bool{true, false} {
		t.Run(fmt.Sprint("correct=", correct), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(newWorld(t, manifests, defect.Set{faulty: !correct}), correct) })
		})
	}
}

func sample(t *testing.T, name string) string {
	data, err := Config.ReadFile("config/samples/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func newWorld(t *testing.T, manifests string, defects defect.Set) *world {
	w := &world{T: t, events: events.NewFakeRecorder(100)}
	scheme := runtime.NewScheme()
	w.must(errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	builder := fake.NewClientBuilder().WithScheme(scheme)
	for _, k := range kinds {
		builder = builder.WithIndex(k.empty(), ownerIndex, k.indexOwner)
	}
	w.store = builder.Build()
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		obj := &unstructured.Unstructured{}
		w.must(yaml.Unmarshal([]byte(document), &obj.Object))
		obj.SetResourceVersion("")
		obj.SetManagedFields(nil)
		w.must(w.store.Create(t.Context(), obj))
		w.key = client.ObjectKeyFromObject(obj)
	}
	server := interceptor.NewClient(w.store, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
			w.requests++
			return c.Get(ctx, key, obj)
		},
		List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, opts ...client.ListOption) error {
			w.requests++
			if list.GetObjectKind().GroupVersionKind().Kind != "CustomResourceDefinitionList" {
				return c.List(ctx, list, opts...)
			} else if w.crdsDown {
				return apierrors.NewTimeoutError("listing CRDs", 0)
			}
			return nil
		},
		Create: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.CreateOption) error {
			w.requests++
			if strings.Contains(obj.GetName(), "_") {
				return apierrors.NewInvalid(schema.GroupKind{}, obj.GetName(), nil)
			}
			return c.Create(ctx, obj, opts...)
		},
		Patch: func(ctx context.Context, c client.WithWatch, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
			w.requests++
			return c.Patch(ctx, obj, patch, opts...)
		},
	})
	w.r = &reconciler{
		client: server, cached: view{w.store, configMaps{w.store}}, live: view{server, configMaps{server}},
		events: w.events, defects: defects,
	}
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) expect(what string, got, want bool) {
	w.Helper()
	if got != want {
		w.Fatalf("%s: got %t, want %t; status: %s", what, got, want, encode(w.app().Status))
	}
}

func (w *world) reconcile() (ctrl.Result, error) {
	return w.r.Reconcile(w.Context(), ctrl.Request{NamespacedName: w.key})
}

// run reconciles after each write to the Application and on each timer.
func (w *world) run(duration time.Duration) {
	w.Helper()
	for end, passes := time.Now().Add(duration), 0; time.Now().Before(end); passes++ {
		version := w.app().ResourceVersion
		result, err := w.reconcile()
		w.must(err)
		w.expect("spinning", passes > 500, false)
		if w.app().ResourceVersion == version {
			time.Sleep(result.RequeueAfter)
		}
	}
}

func (w *world) app() *v1alpha1.Application {
	app := &v1alpha1.Application{}
	w.must(w.store.Get(w.Context(), w.key, app))
	return app
}

func (w *world) edit(change func(*v1alpha1.Application)) {
	app := w.app()
	change(app)
	w.must(w.store.Update(w.Context(), app))
}

func (w *world) synced() bool { return w.app().Status.Sync.Status == v1alpha1.Synced }

func (w *world) quiet() bool {
	before := w.requests
	w.run(7 * time.Minute)
	return w.requests == before
}

func (w *world) child(kindName, name string) client.Object {
	for _, k := range kinds {
		if k.Kind == kindName {
			obj, err := k.get(w.Context(), w.store, client.ObjectKey{Namespace: w.app().Spec.Destination.Namespace, Name: name})
			w.must(err)
			return obj
		}
	}
	return nil
}

func (w *world) shop() *appsv1.Deployment { return w.child("Deployment", "shop").(*appsv1.Deployment) }
