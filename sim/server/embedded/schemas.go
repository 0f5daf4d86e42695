package embedded

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/emicklei/go-restful/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdlisters "k8s.io/apiextensions-apiserver/pkg/client/listers/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	"k8s.io/apimachinery/pkg/labels"
	genericserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/mux"
	"k8s.io/apiserver/pkg/server/routes"
	"k8s.io/kube-openapi/pkg/handler"
	"k8s.io/kube-openapi/pkg/handler3"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/install"
)

// schemas serves OpenAPI. Few runs ask for it, so it is built only when one does.
type schemas struct {
	publisher routes.OpenAPI
	builtin   *restful.Container
	crds      crdlisters.CustomResourceDefinitionLister
	paths     *mux.PathRecorderMux

	mu        sync.Mutex
	v2        *handler.OpenAPIService
	v2Builtin *spec.Swagger
	v3        *handler3.OpenAPIService
	v3Custom  map[string][]*spec3.OpenAPI // by path
	// published has, for each version of OpenAPI, the CRDs that it shows.
	published map[bool][]*apiextensionsv1.CustomResourceDefinition
}

func newSchemas(c *genericserver.Config, kube, extensions *genericserver.GenericAPIServer, crds crdlisters.CustomResourceDefinitionLister) *schemas {
	s := &schemas{
		publisher: routes.OpenAPI{Config: c.OpenAPIConfig, V3Config: c.OpenAPIV3Config}, builtin: restful.NewContainer(), crds: crds,
		paths: mux.NewPathRecorderMux("openapi"), published: map[bool][]*apiextensionsv1.CustomResourceDefinition{},
	}
	for _, service := range kube.Handler.GoRestfulContainer.RegisteredWebServices() {
		s.builtin.Add(service)
	}
	for _, service := range extensions.Handler.GoRestfulContainer.RegisteredWebServices() {
		if strings.Contains(service.RootPath(), apiextensionsv1.GroupName) {
			s.builtin.Add(service)
		}
	}
	return s
}

func (s *schemas) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.publish(strings.HasPrefix(r.URL.Path, "/openapi/v2")); err != nil {
		call.Write(w, call.Failure(err))
		return
	}
	s.paths.ServeHTTP(w, r)
}

func (s *schemas) publish(v2 bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	crds, err := s.crds.List(labels.Everything())
	if err != nil {
		return err
	}
	slices.SortFunc(crds, func(a, b *apiextensionsv1.CustomResourceDefinition) int { return strings.Compare(a.Name, b.Name) })
	if shown, ok := s.published[v2]; ok && slices.Equal(shown, crds) {
		return nil
	}
	if v2 {
		err = s.publishV2(crds)
	} else {
		err = s.publishV3(crds)
	}
	if err == nil {
		s.published[v2] = crds
	}
	return err
}

func (s *schemas) publishV2(crds []*apiextensionsv1.CustomResourceDefinition) error {
	if s.v2 == nil {
		s.v2, s.v2Builtin = s.publisher.InstallV2(s.builtin, s.paths)
	}
	var custom []*spec.Swagger
	for _, crd := range crds {
		for _, resource := range install.Served(crd) {
			built, err := builder.BuildOpenAPIV2(crd, resource.Version, builder.Options{V2: true})
			if err != nil {
				return err
			}
			custom = append(custom, built)
		}
	}
	merged, err := builder.MergeSpecs(s.v2Builtin, custom...)
	if err != nil {
		return err
	}
	return s.v2.UpdateSpec(merged)
}

func (s *schemas) publishV3(crds []*apiextensionsv1.CustomResourceDefinition) error {
	if s.v3 == nil {
		s.v3 = s.publisher.InstallV3(s.builtin, s.paths)
	}
	for path := range s.v3Custom {
		s.v3.DeleteGroupVersion(path)
	}
	s.v3Custom = map[string][]*spec3.OpenAPI{}
	for _, crd := range crds {
		for _, resource := range install.Served(crd) {
			built, err := builder.BuildOpenAPIV3(crd, resource.Version, builder.Options{})
			if err != nil {
				return err
			}
			path := "apis/" + resource.GroupVersion().String()
			s.v3Custom[path] = append(s.v3Custom[path], built)
		}
	}
	for path, parts := range s.v3Custom {
		merged, err := builder.MergeSpecsV3(parts...)
		if err != nil {
			return err
		}
		s.v3.UpdateGroupVersion(path, merged)
	}
	return nil
}
