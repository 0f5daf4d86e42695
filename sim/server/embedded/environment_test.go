package embedded_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/conversion"
	stock "sigs.k8s.io/controller-runtime/pkg/envtest"
	conversionwebhook "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/server/envtest"
	"github.com/settle/settle/sim/server/fake"
)

const (
	crds    = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	gadgets = "/apis/example.org/v1/namespaces/default/gadgets"
	gadget  = `{apiVersion: example.org/v1, kind: Gadget, metadata: {generateName: g-}, size: 1, colour: red}`
)

func gadgetVersion(name, properties string) string {
	return fmt.Sprintf(`{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, properties: %s}}}`, name, name == "v1", properties)
}

func gadgetCRD(versions ...string) string {
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.example.org},
		spec: {group: example.org, scope: Namespaced, names: {kind: Gadget, plural: gadgets}, versions: [` + strings.Join(versions, ",") + `]}}`
}

var (
	sizedGadgets    = gadgetCRD(gadgetVersion("v1", "{size: {type: integer}}"))
	colouredGadgets = gadgetCRD(gadgetVersion("v1", "{colour: {type: string}}"))
)

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "manifest.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func withCRD(t *testing.T, crd string) *stock.Environment {
	return &stock.Environment{CRDDirectoryPaths: []string{writeFile(t, string(toJSON(crd)))}}
}

func TestHandlesTakeTurns(t *testing.T) {
	sized, coloured := embedded.New(withCRD(t, sizedGadgets)), embedded.New(withCRD(t, colouredGadgets))
	for range 5 {
		s := begin(t, sized, server.Setup{})
		s.equal("size and colour", kept(s), "[1 <nil>]")
		s.expect(http.StatusNotFound, "GET", "/apis/example.com/v1", "")
		s = begin(t, coloured, server.Setup{})
		s.expectChanges(emptyCluster...)
		s.equal("size and colour", kept(s), "[<nil> red]")
		s.equal("listed in /apis", strings.Contains(string(s.send("GET", "/apis", "").Body), "example.org"), true)
		s = begin(t, embeddedServer, server.Setup{})
		s.equal("listed in /apis", strings.Contains(string(s.send("GET", "/apis", "").Body), "example.org"), false)
	}
}

// kept gives the fields of a new Gadget that its schema did not prune.
func kept(s *session) []any {
	g := s.create(gadgets, gadget)
	return []any{at(g, "size"), at(g, "colour")}
}

func TestCRDsOfARun(t *testing.T) {
	onAll(t, func(t *testing.T, api server.Server) {
		for range 2 {
			s := begin(t, api, server.Setup{Objects: objects(sizedGadgets, node)})
			s.expectChanges(append(emptyCluster, "ADDED customresourcedefinitions gadgets.example.org", "ADDED nodes a")...)
			s.ok("GET", gadgets, "")
		}
		s := begin(t, api, server.Setup{})
		s.expect(http.StatusNotFound, "GET", gadgets, "")
		s.create(crds, sizedGadgets)
		s.ok("GET", "/apis/example.org/v1", "")
		s.ok("DELETE", crds+"/gadgets.example.org", "")
		s.expect(http.StatusNotFound, "GET", "/apis/example.org/v1", "")
		s.ok("DELETE", crds+"/widgets.example.com", "")
		begin(t, api, server.Setup{}).ok("GET", widgets, "")
	})
}

func TestSchemaChangesAtOnce(t *testing.T) {
	s := begin(t, embeddedServer, server.Setup{})
	s.create(crds, sizedGadgets)
	for range 10 {
		s.equal("size and colour", kept(s), "[1 <nil>]")
		s.ok(mergePatch, crds+"/gadgets.example.org", colouredGadgets)
		s.equal("size and colour", kept(s), "[<nil> red]")
		s.ok(mergePatch, crds+"/gadgets.example.org", sizedGadgets)
	}
}

func TestAListOfCRDsIsAlwaysCurrent(t *testing.T) {
	s := begin(t, embeddedServer, server.Setup{})
	s.create(crds, sizedGadgets)
	for i, crd := range []string{colouredGadgets, colouredGadgets, sizedGadgets, sizedGadgets} {
		s.ok(mergePatch, crds+"/gadgets.example.org", crd)
		latest := s.create(core+"configmaps", fmt.Sprintf("{metadata: {name: c%d}}", i))
		list := s.ok("GET", crds, "")
		s.equal("the list's resourceVersion", list.GetResourceVersion(), latest.GetResourceVersion())
		s.equal("the first item", at(list, "items", 0), at(s.ok("GET", crds+"?fieldSelector=metadata.name=gadgets.example.org&resourceVersionMatch=Exact&resourceVersion="+latest.GetResourceVersion(), ""), "items", 0))
	}
}

func TestOpenAPIFollowsTheCRDs(t *testing.T) {
	for _, installed := range []bool{true, false} {
		s := begin(t, embeddedServer, server.Setup{})
		if installed {
			s.create(crds, sizedGadgets)
		}
		s.equal("in version 3", at(s.ok("GET", "/openapi/v3", ""), "paths", "apis/example.org/v1") != nil, installed)
		v2 := s.ok("GET", "/openapi/v2", "")
		s.equal("in version 2", at(v2, "definitions", "org.example.v1.Gadget") != nil, installed)
		s.equal("Pod in version 2", at(v2, "definitions", "io.k8s.api.core.v1.Pod", "type"), "object")
	}
}

func TestBadCRDs(t *testing.T) {
	for name, test := range map[string]struct{ content, cause string }{
		"not YAML":     {"kind: [", ":1: not valid YAML"},
		"no CRD":       {"kind: Pod", "holds no CustomResourceDefinition"},
		"wrong type":   {"kind: Pod\n---\n{kind: CustomResourceDefinition, spec: {versions: 3}}", ":3: invalid CRD"},
		"old version":  {"{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition}", "v1beta1"},
		"no versions":  {string(toJSON(gadgetCRD())), "spec.versions"},
		"untyped":      {string(toJSON(gadgetCRD(gadgetVersion("v1", "{size: {}}")))), "properties[size].type: Required value"},
		"names in use": {string(toJSON(sizedGadgets)) + "\n---\n" + string(toJSON(strings.ReplaceAll(sizedGadgets, "gadgets", "gizmos"))), "already in use"},
	} {
		t.Run(name, func(t *testing.T) {
			path := writeFile(t, test.content)
			expectError(t, embedded.New(&stock.Environment{CRDDirectoryPaths: []string{path}}).Reset(t.Context(), server.Setup{}), path, test.cause)
			begin(t, embeddedServer, server.Setup{}).expectChanges(emptyCluster...)
		})
	}
	for _, newServer := range []func(*stock.Environment) server.Server{embedded.New, envtest.New, fake.New} {
		_, err := newServer(&stock.Environment{CRDDirectoryPaths: []string{"testdata/missing"}}).CRDs()
		expectError(t, err, "testdata/missing")
		_, err = newServer(nil).Serve(t.Context(), server.Request{Method: "GET", URI: "/api"})
		expectError(t, err, "Reset")
	}
}

func TestBadSetup(t *testing.T) {
	onAll(t, func(t *testing.T, api server.Server) {
		expectError(t, api.Reset(t.Context(), server.Setup{Objects: objects(gadget)}), "Gadget", "CRD missing")
		begin(t, api, server.Setup{}).expectChanges(emptyCluster...)
	})
}

func TestOneSetOfFlagsInAProcess(t *testing.T) {
	begin(t, embeddedServer, server.Setup{})
	env := &stock.Environment{}
	env.ControlPlane.GetAPIServer().Configure().Set("service-node-port-range", "20000-20100")
	expectError(t, embedded.New(env).Reset(t.Context(), server.Setup{}), "cannot change", "--service-node-port-range=20000-20100")
}

func TestEnvtestWithoutBinaries(t *testing.T) {
	err := envtest.New(&stock.Environment{BinaryAssetsDirectory: t.TempDir()}).Reset(t.Context(), server.Setup{})
	expectError(t, err, "make envtest", "KUBEBUILDER_ASSETS")
}

type (
	gadgetV1 struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata"`
		Size              int `json:"size"`
	}
	// gadgetV2 counts in tenths.
	gadgetV2 gadgetV1
)

func (g *gadgetV1) DeepCopyObject() runtime.Object { return new(*g) }
func (g *gadgetV2) DeepCopyObject() runtime.Object { return new(*g) }
func (*gadgetV1) Hub()                             {}

func (g *gadgetV2) ConvertTo(hub conversion.Hub) error {
	hub.(*gadgetV1).ObjectMeta, hub.(*gadgetV1).Size = g.ObjectMeta, g.Size/10
	return nil
}

func (g *gadgetV2) ConvertFrom(hub conversion.Hub) error {
	g.ObjectMeta, g.Size = hub.(*gadgetV1).ObjectMeta, hub.(*gadgetV1).Size*10
	return nil
}

func TestWebhooksOfTheEnvironment(t *testing.T) {
	for _, newServer := range []func(*stock.Environment) server.Server{embedded.New, envtest.New} {
		env := &stock.Environment{Scheme: runtime.NewScheme(), CRDs: []*apiextensionsv1.CustomResourceDefinition{{}}}
		const size = "{size: {type: integer}}"
		if err := json.Unmarshal(toJSON(gadgetCRD(gadgetVersion("v1", size), gadgetVersion("v2", size))), env.CRDs[0]); err != nil {
			t.Fatal(err)
		}
		env.Scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: "example.org", Version: "v1", Kind: "Gadget"}, &gadgetV1{})
		env.Scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: "example.org", Version: "v2", Kind: "Gadget"}, &gadgetV2{})
		scaffolded := strings.Replace(injector, `url: "https://settle.invalid/inject"`, `caBundle: Cg==, service: {name: hook, namespace: system, path: /mutate}`, 1)
		env.WebhookInstallOptions.Paths = []string{writeFile(t, string(toJSON(scaffolded)))}
		api := newServer(env)
		t.Cleanup(func() {
			if err := api.Close(); err != nil {
				t.Error(err)
			}
		})
		on(t, func(t *testing.T, api server.Server) {
			var s *session
			paths := http.NewServeMux()
			paths.Handle("/mutate", labeller(&s, "/mutate"))
			paths.Handle("/convert", conversionwebhook.NewWebhookHandler(env.Scheme, conversionwebhook.NewRegistry()))
			for range 2 {
				s = begin(t, api, server.Setup{Objects: objects(labelSource), Webhooks: paths})
				s.equal("labels", s.create(core+"pods", pod("p")).GetLabels(), "map[by:webhook]")
				name := s.create(gadgets, gadget).GetName()
				s.equal("converted size", at(s.ok("GET", strings.Replace(gadgets, "v1", "v2", 1)+"/"+name, ""), "size"), 10)
			}
		}, api)
	}
}

func TestAFolderOfGeneratedCRDs(t *testing.T) {
	const dir = "../../../operator/rbg/config/crd"
	sample, err := os.ReadFile(dir + "/../samples/dependent.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, api := range []server.Server{embedded.New(&stock.Environment{CRDDirectoryPaths: []string{dir}}), fake.New(&stock.Environment{CRDDirectoryPaths: []string{dir}})} {
		s := begin(t, api, server.Setup{Objects: objects(string(sample))})
		s.equal("last change", s.changes()[len(emptyCluster)].Resource.Resource, "rolebasedgroups")
	}
}
