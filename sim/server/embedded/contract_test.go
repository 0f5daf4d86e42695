package embedded_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/server"
)

const (
	node        = `{apiVersion: v1, kind: Node, metadata: {name: a}}`
	labelled    = `{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: blue}}}`
	binding     = `{apiVersion: v1, kind: Binding, metadata: {name: p}, target: {name: a}}`
	deployments = "/apis/apps/v1/namespaces/default/deployments"
	deployment  = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {replicas: 1, selector: {matchLabels: {a: b}},
		template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1"}]}}}}`
)

var emptyCluster = []string{"ADDED namespaces default", "ADDED serviceaccounts default"}

func TestResetLeavesOnlyTheSetup(t *testing.T) {
	onAll(t, func(t *testing.T, api server.Server) {
		var last int
		for range 3 {
			s := begin(t, api, server.Setup{Objects: objects(node, labelled)})
			s.expectChanges(append(emptyCluster, "ADDED nodes a", "MODIFIED namespaces default")...)
			s.equal("label", at(s.ok("GET", "/api/v1/namespaces/default", ""), "metadata", "labels", "team"), "blue")
			s.create(widgets, widget("w", "{replicas: 1}"))
			s.create(core+"services", `{metadata: {name: s}, spec: {type: NodePort, clusterIP: 239.96.0.9, ports: [{port: 80, nodePort: 30009}]}}`)
			s.create("/api/v1/namespaces", `{metadata: {name: other}}`)
			version, _ := strconv.Atoi(s.create("/api/v1/namespaces/other/pods", pod("p")).GetResourceVersion())
			if version <= last {
				t.Errorf("the resourceVersion went from %d back to %d", last, version)
			}
			last = version
			s.expectChanges("ADDED widgets w", "ADDED services s", "ADDED namespaces other", "ADDED serviceaccounts default", "ADDED pods p")
		}
		s := begin(t, api, server.Setup{})
		s.expectChanges(emptyCluster...)
		s.equal("label", at(s.ok("GET", "/api/v1/namespaces/default", ""), "metadata", "labels", "team"), nil)
		s.equal("pods", at(s.ok("GET", "/api/v1/pods", ""), "items"), "[]")
	})
}

func TestResetRestoresBootstrapObjects(t *testing.T) {
	onReal(t, func(t *testing.T, api server.Server) {
		const view = "/apis/rbac.authorization.k8s.io/v1/clusterroles/view"
		begin(t, api, server.Setup{}).ok("DELETE", view, "")
		begin(t, api, server.Setup{}).ok("GET", view, "")
	})
}

func TestDefaultAccountComesBack(t *testing.T) {
	onAll(t, func(t *testing.T, api server.Server) {
		s := begin(t, api, server.Setup{})
		s.ok("DELETE", core+"serviceaccounts/default", "")
		s.expectChanges(append(emptyCluster, "DELETED serviceaccounts default", "ADDED serviceaccounts default")...)
	})
}

func TestVerbs(t *testing.T) {
	onAll(t, func(t *testing.T, api server.Server) {
		s := begin(t, api, server.Setup{})
		for uri, body := range map[string]string{deployments: deployment, widgets: widget("d", "{replicas: 1}")} {
			uid, object := s.create(uri, body).GetUID(), uri+"/d"
			s.expect(http.StatusConflict, "POST", uri, body)
			s.changes()
			s.equal("replicas", at(s.ok(mergePatch, object, `{spec: {replicas: 2}}`), "spec", "replicas"), 2)
			s.ok(mergePatch, object, `{spec: {replicas: 2}}`)
			s.equal("replicas", at(s.ok(jsonPatch, object, `[{op: replace, path: /spec/replicas, value: 3}]`), "spec", "replicas"), 3)
			s.equal("scale", at(s.ok(mergePatch, object+"/scale", `{spec: {replicas: 4}}`), "spec", "replicas"), 4)
			s.equal("status", at(s.ok(mergePatch, object+"/status", `{spec: {replicas: 5}, status: {replicas: 4}}`), "status", "replicas"), 4)
			s.equal("scale", at(s.ok("GET", object+"/scale", ""), "spec", "replicas"), 4)
			applied := s.ok(applyPatch, object+"?fieldManager=m&force=true", body)
			s.equal("replicas, generation and UID", []any{at(applied, "spec", "replicas"), at(applied, "metadata", "generation"), applied.GetUID()}, []any{1, 5, uid})
			s.equal("writes", len(s.changes()), 5)
			s.expect(http.StatusConflict, mergePatch, object, `{metadata: {resourceVersion: "1"}, spec: {replicas: 2}}`)
			s.equal("selected", at(s.ok("GET", uri+"?fieldSelector=metadata.name=d", ""), "items", 0, "metadata", "name"), "d")
			s.equal("not selected", at(s.ok("GET", uri+"?labelSelector=x=y", ""), "items"), "[]")
			s.ok("DELETE", uri, "")
			s.expect(http.StatusNotFound, "GET", object, "")
			s.expect(http.StatusCreated, applyPatch, object+"?fieldManager=m", body)
		}
		patched := s.ok(strategicPatch, deployments+"/d", `{spec: {template: {spec: {containers: [{name: side, image: "side:1"}]}}}}`)
		s.equal("merged container", at(patched, "spec", "template", "spec", "containers", 1, "name"), "app")
	})
}

func TestBindingAndEviction(t *testing.T) {
	onAll(t, func(t *testing.T, api server.Server) {
		s := begin(t, api, server.Setup{Objects: objects(node)})
		s.create(core+"pods", pod("p"))
		s.create(core+"pods/p/binding", binding)
		s.equal("node", at(s.ok("GET", core+"pods/p", ""), "spec", "nodeName"), "a")
		for _, connection := range []string{"pods/p/log", "pods/p/exec", "pods/p/proxy/", "services/kubernetes/proxy/"} {
			s.expect(http.StatusServiceUnavailable, "GET", core+connection, "")
		}
		s.create(core+"pods/p/eviction", `{apiVersion: policy/v1, kind: Eviction, metadata: {name: p}, deleteOptions: {gracePeriodSeconds: 0}}`)
		s.expect(http.StatusNotFound, "GET", core+"pods/p", "")
	})
}

func TestFinalizersAndVirtualTime(t *testing.T) {
	onAll(t, func(t *testing.T, api server.Server) {
		s := begin(t, api, server.Setup{})
		s.equal("namespace created", shown(s.changes()[0].Object.GetCreationTimestamp().Time), shown(start))
		s.now = start.Add(time.Minute)
		s.create(widgets, `{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, finalizers: [example.com/keep]}}`)
		for range 2 {
			s.now = s.now.Add(time.Minute)
			s.ok("DELETE", widgets+"/w", "")
		}
		listed := s.ok("GET", widgets, "")
		s.equal("created", at(listed, "items", 0, "metadata", "creationTimestamp"), shown(start.Add(time.Minute)))
		s.equal("deleted", at(listed, "items", 0, "metadata", "deletionTimestamp"), shown(start.Add(2*time.Minute)))
		read := s.ok("GET", widgets+"/w", "")
		read.SetFinalizers(nil)
		body, _ := read.MarshalJSON()
		s.ok("PUT", widgets+"/w", string(body))
		s.expectChanges("ADDED widgets w", "MODIFIED widgets w", "DELETED widgets w")
	})
}

func TestGracePeriodCountsVirtualTime(t *testing.T) {
	onReal(t, func(t *testing.T, api server.Server) {
		s := begin(t, api, server.Setup{})
		s.create(core+"pods", `{metadata: {name: p, finalizers: [example.com/keep]}, spec: {nodeName: a, containers: [{name: app, image: app}]}}`)
		for _, step := range []struct {
			after, due time.Duration
			query      string
		}{
			{0, 30, "?dryRun=All"},
			{1, 31, ""},
			{2, 31, "?gracePeriodSeconds=60"},
			{3, 21, "?gracePeriodSeconds=20"},
			{4, 11, "?gracePeriodSeconds=10&dryRun=All"},
			{5, 21, ""},
			{50, 21, "?gracePeriodSeconds=0"},
		} {
			s.now = start.Add(step.after * time.Second)
			s.equal("due after "+step.query, at(s.ok("DELETE", core+"pods/p"+step.query, ""), "metadata", "deletionTimestamp"), shown(start.Add(step.due*time.Second)))
		}
	})
}

// A real client uses discovery, and protobuf for built-in kinds.
func TestControllerRuntimeClient(t *testing.T) {
	onAll(t, func(t *testing.T, api server.Server) {
		s := begin(t, api, server.Setup{})
		c, err := client.New(&rest.Config{Host: "http://settle.invalid", Transport: s.transport()}, client.Options{})
		if err != nil {
			t.Fatal(err)
		}
		c = client.NewNamespacedClient(c, "default")
		var d appsv1.Deployment
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(objects(deployment)[0].Object, &d); err != nil {
			t.Fatal(err)
		}
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{GenerateName: "s-"}}
		metadata := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
		ctx := t.Context()
		for i, err := range []error{c.Create(ctx, &d), c.Create(ctx, secret), c.Create(ctx, objects(widget("w", "{}"))[0]), c.List(ctx, metadata), c.Delete(ctx, secret)} {
			if err != nil {
				t.Fatalf("call %d: %v", i, err)
			}
		}
		s.equal("created", shown(d.CreationTimestamp.Time), shown(start))
		s.equal("listed", metadata.Items[0].Name+" "+shown(metadata.Items[0].CreationTimestamp.Time), secret.Name+" "+shown(start))
		changes := s.changes()[len(emptyCluster):]
		s.equal("kind of a typed change", changes[0].Object.(*appsv1.Deployment).GroupVersionKind(), "apps/v1, Kind=Deployment")
		s.equal("resourceVersion", changes[0].Object.GetResourceVersion(), d.ResourceVersion)
		s.equal("kind of a custom change", changes[2].Object.(*unstructured.Unstructured).GetKind(), "Widget")
		s.equal("major version", at(s.ok("GET", "/version", ""), "gitVersion").(string)[:3], "v1.")
	})
}

func TestFakeNeitherDefaultsNorValidates(t *testing.T) {
	s := begin(t, fakeServer, server.Setup{AdmissionPlugins: []string{"AlwaysPullImages"}})
	s.equal("pull policy", at(s.create(core+"pods", pod("p")), "spec", "containers", 0, "imagePullPolicy"), nil)
	s.create(core+"pods", `{metadata: {name: Not_A_Name}}`)
	s.create(widgets, widget("w", "{replicas: 99}"))
}
