package install

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	discoveryv2 "k8s.io/api/apidiscovery/v2"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/settle/settle/sim/server/internal/call"
)

// CRDPath is where CRDs are served.
const CRDPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

// CRDResource is the resource of CRDs.
var CRDResource = apiextensionsv1.Resource("customresourcedefinitions")

// IsCRD reports whether an object is a CustomResourceDefinition.
func IsCRD(object *unstructured.Unstructured) bool {
	return object.GroupVersionKind().GroupKind() == apiextensionsv1.Kind("CustomResourceDefinition")
}

// CRDsWith returns the CRDs of the environment, and those among objects, which
// replace any of the same name.
func (c *Config) CRDsWith(objects []*unstructured.Unstructured) ([]CRD, error) {
	crds := slices.Clone(c.CRDs)
	for _, object := range objects {
		if !IsCRD(object) {
			continue
		}
		const source = "the objects to install"
		data, err := object.MarshalJSON()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		definition, err := parseCRD(source, data)
		if err != nil {
			return nil, err
		}
		crd, err := newCRD(source, definition)
		if err != nil {
			return nil, err
		}
		crds = append(slices.DeleteFunc(crds, func(other CRD) bool { return other.Name == crd.Name }), crd)
	}
	return crds, nil
}

// Create sends a definition to the server.
func (c CRD) Create(ctx context.Context, client call.Client) error {
	if err := client.Do(ctx, http.MethodPost, CRDPath, c.CustomResourceDefinition, nil); err != nil {
		return fmt.Errorf("%s: %w", c.Source, err)
	}
	return nil
}

// Conflict returns an error if the server has not accepted the names of a stored CRD.
func Conflict(crd *apiextensionsv1.CustomResourceDefinition) error {
	if names := apihelpers.FindCRDCondition(crd, apiextensionsv1.NamesAccepted); names != nil && names.Status == apiextensionsv1.ConditionFalse {
		return fmt.Errorf("CRD %q is not served: %s", crd.Name, names.Message)
	}
	return nil
}

// AtRest reports whether the server's controllers are done with a stored CRD.
func AtRest(ctx context.Context, client call.Client, crd *apiextensionsv1.CustomResourceDefinition) bool {
	if crd.DeletionTimestamp != nil {
		return !apihelpers.CRDHasFinalizer(crd, apiextensionsv1.CustomResourceCleanupFinalizer) || heldByFinalizers(ctx, client, crd)
	}
	if apihelpers.IsProtectedCommunityGroup(crd.Spec.Group) && apihelpers.FindCRDCondition(crd, apiextensionsv1.KubernetesAPIApprovalPolicyConformant) == nil {
		return false
	}
	accepted := equality.Semantic.DeepEqual(crd.Status.AcceptedNames, crd.Spec.Names)
	return Conflict(crd) != nil || accepted && apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established)
}

// heldByFinalizers reports whether a CRD has objects left, all of them being deleted.
func heldByFinalizers(ctx context.Context, client call.Client, crd *apiextensionsv1.CustomResourceDefinition) bool {
	served := Served(crd)
	if len(served) == 0 {
		return true
	}
	var left metav1.PartialObjectMetadataList
	if err := client.Do(ctx, http.MethodGet, Root(served[0].GroupVersion())+"/"+served[0].Resource, nil, &left); err != nil {
		// Either the CRD has gone meanwhile, or the server cannot read its objects and so cannot delete them.
		return !apierrors.IsNotFound(err)
	}
	return len(left.Items) > 0 && !slices.ContainsFunc(left.Items, func(o metav1.PartialObjectMetadata) bool { return o.DeletionTimestamp == nil })
}

// Served returns the resources that an established CRD adds to discovery.
func Served(crd *apiextensionsv1.CustomResourceDefinition) []schema.GroupVersionResource {
	var resources []schema.GroupVersionResource
	for _, version := range crd.Spec.Versions {
		if version.Served {
			resources = append(resources, schema.GroupVersionResource{Group: crd.Spec.Group, Version: version.Name, Resource: crd.Spec.Names.Plural})
		}
	}
	return resources
}

// Discoverable maps the resources of the current CRDs to true, and those that
// only earlier CRDs had to false.
func Discoverable(earlier, current map[string]*apiextensionsv1.CustomResourceDefinition) map[schema.GroupVersionResource]bool {
	want := map[schema.GroupVersionResource]bool{}
	for _, crd := range earlier {
		for _, resource := range Served(crd) {
			want[resource] = false
		}
	}
	for _, crd := range current {
		for _, resource := range Served(crd) {
			want[resource] = apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established)
		}
	}
	return want
}

// AwaitDiscovery waits until both forms of discovery list the resources that
// map to true, and neither lists those that map to false.
func AwaitDiscovery(ctx context.Context, client call.Client, want map[schema.GroupVersionResource]bool) error {
	aggregated := client
	aggregated.Accept = discovery.AcceptV2
	return call.Await(ctx, fmt.Sprintf("discovery of %v", slices.Collect(maps.Keys(want))), func() (bool, error) {
		var groups discoveryv2.APIGroupDiscoveryList
		if err := aggregated.Do(ctx, http.MethodGet, "/apis", nil, &groups); err != nil {
			return false, err
		}
		listed := map[schema.GroupVersionResource]bool{}
		for _, group := range groups.Items {
			for _, version := range group.Versions {
				for _, resource := range version.Resources {
					listed[schema.GroupVersionResource{Group: group.Name, Version: version.Version, Resource: resource.Resource}] = true
				}
			}
		}
		for resource, wanted := range want {
			var list metav1.APIResourceList
			if err := client.Do(ctx, http.MethodGet, Root(resource.GroupVersion()), nil, &list); err != nil && !apierrors.IsNotFound(err) {
				return false, err
			}
			found := slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == resource.Resource })
			if found != wanted || listed[resource] != wanted {
				return false, nil
			}
		}
		return true, nil
	})
}
