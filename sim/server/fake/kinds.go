package fake

import (
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/install"
)

// kind is what is served under one resource.
type kind struct {
	// stored is the kind in the version in which the fake client holds it.
	stored     schema.GroupVersionKind
	plural     string
	namespaced bool
	status     bool
	scale      *apiextensionsv1.CustomResourceSubresourceScale
}

// trackerResource is the name under which the fake client files the kind.
func (k kind) trackerResource() schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(k.stored)
	return resource
}

type kinds map[schema.GroupVersionResource]kind

var crdKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// builtinKinds reads off client-go's interface what a scheme does not tell:
// plurals, scopes and subresources.
var builtinKinds = sync.OnceValue(func() kinds {
	const crds = "customresourcedefinitions"
	all := kinds{crdKind.GroupVersion().WithResource(crds): {stored: crdKind, plural: crds, status: true}}
	stable := regexp.MustCompile(`V\d+$`)
	for group := range reflect.TypeFor[kubernetes.Interface]().Methods() {
		if !stable.MatchString(group.Name) {
			continue
		}
		for resource := range group.Type.Out(0).Methods() {
			verbs := resource.Type.Out(0)
			get, readable := verbs.MethodByName("Get")
			if !readable || resource.Name == "RESTClient" {
				continue
			}
			names, _, err := native.Scheme.ObjectKinds(reflect.New(get.Type.Out(0).Elem()).Interface().(runtime.Object))
			if err != nil {
				continue
			}
			k := kind{stored: names[0], plural: strings.ToLower(resource.Name), namespaced: resource.Type.NumIn() == 1}
			_, k.status = verbs.MethodByName("UpdateStatus")
			if _, scales := verbs.MethodByName("GetScale"); scales {
				k.scale = &apiextensionsv1.CustomResourceSubresourceScale{SpecReplicasPath: ".spec.replicas", StatusReplicasPath: ".status.replicas"}
			}
			all[k.stored.GroupVersion().WithResource(k.plural)] = k
		}
	}
	return all
})

func (all kinds) remove(crd *apiextensionsv1.CustomResourceDefinition) {
	maps.DeleteFunc(all, func(resource schema.GroupVersionResource, _ kind) bool {
		return resource.Group == crd.Spec.Group && resource.Resource == crd.Spec.Names.Plural
	})
}

func (all kinds) add(crd *apiextensionsv1.CustomResourceDefinition) error {
	storage, err := apihelpers.GetCRDStorageVersion(crd)
	if err != nil {
		return err
	}
	for _, resource := range install.Served(crd) {
		k := kind{
			stored: schema.GroupVersionKind{Group: resource.Group, Version: storage, Kind: crd.Spec.Names.Kind},
			plural: resource.Resource, namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped,
		}
		if subresources, _ := apihelpers.GetSubresourcesForVersion(crd, resource.Version); subresources != nil {
			k.status, k.scale = subresources.Status != nil, subresources.Scale
		}
		all[resource] = k
	}
	return nil
}

func (all kinds) discovery(path string) server.Response {
	path = strings.TrimSuffix(path, "/")
	groups := all.groups()
	switch path {
	case "/version":
		return call.JSON(http.StatusOK, call.Release())
	case "/api":
		return call.JSON(http.StatusOK, metav1.APIVersions{TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"}})
	case "/apis":
		return call.JSON(http.StatusOK, metav1.APIGroupList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIGroupList"}, Groups: groups})
	}
	for _, group := range groups {
		if path == "/apis/"+group.Name {
			group.APIVersion, group.Kind = "v1", "APIGroup"
			return call.JSON(http.StatusOK, group)
		}
	}
	list := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}}
	for resource, k := range all {
		if install.Root(resource.GroupVersion()) == path {
			list.GroupVersion = resource.GroupVersion().String()
			list.APIResources = append(list.APIResources, k.resources()...)
		}
	}
	if list.GroupVersion == "" {
		return call.Failure(errNoResource)
	}
	slices.SortFunc(list.APIResources, func(a, b metav1.APIResource) int { return strings.Compare(a.Name, b.Name) })
	return call.JSON(http.StatusOK, list)
}

var errNoResource = apierrors.NewGenericServerResponse(http.StatusNotFound, "", schema.GroupResource{}, "", "", 0, false)

func (all kinds) groups() []metav1.APIGroup {
	versions := map[string][]string{}
	for resource := range all {
		if resource.Group != "" && !slices.Contains(versions[resource.Group], resource.Version) {
			versions[resource.Group] = append(versions[resource.Group], resource.Version)
		}
	}
	var groups []metav1.APIGroup
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		group := metav1.APIGroup{Name: name}
		slices.SortFunc(versions[name], func(a, b string) int { return version.CompareKubeAwareVersionStrings(b, a) })
		for _, v := range versions[name] {
			group.Versions = append(group.Versions, metav1.GroupVersionForDiscovery{GroupVersion: name + "/" + v, Version: v})
		}
		group.PreferredVersion = group.Versions[0]
		groups = append(groups, group)
	}
	return groups
}

func (k kind) resources() []metav1.APIResource {
	edit := metav1.Verbs{"get", "patch", "update"}
	resources := []metav1.APIResource{{
		Name: k.plural, SingularName: strings.ToLower(k.stored.Kind), Kind: k.stored.Kind, Namespaced: k.namespaced,
		Verbs: metav1.Verbs{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"},
	}}
	if k.status {
		resources = append(resources, metav1.APIResource{Name: k.plural + "/status", Kind: k.stored.Kind, Namespaced: k.namespaced, Verbs: edit})
	}
	if k.scale != nil {
		resources = append(resources, metav1.APIResource{Name: k.plural + "/scale", Group: "autoscaling", Version: "v1", Kind: "Scale", Namespaced: k.namespaced, Verbs: edit})
	}
	return resources
}
