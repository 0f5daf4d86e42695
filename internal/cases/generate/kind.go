package generate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/settle/settle/internal/base/fieldpath"
)

// kind is one version of a CRD, compiled.
type kind struct {
	gvk       schema.GroupVersionKind
	schema    *structural.Structural
	validator validation.SchemaValidator
	rules     *cel.Validator
	// root has the editable parts only: labels, annotations and the spec.
	root   *node
	leaves []*node
	themes []theme
}

// kindOf returns nil if no CRD defines gvk.
func (g *Generator) kindOf(gvk schema.GroupVersionKind) (*kind, error) {
	if i := slices.IndexFunc(g.kinds, func(k *kind) bool { return k.gvk == gvk }); i >= 0 {
		return g.kinds[i], nil
	}
	for _, crd := range g.config.CRDs {
		if crd.Spec.Group != gvk.Group || crd.Spec.Names.Kind != gvk.Kind {
			continue
		}
		for _, version := range crd.Spec.Versions {
			if version.Name != gvk.Version {
				continue
			}
			k, err := compile(gvk, version, g.objectsOf(gvk))
			if err != nil {
				return nil, fmt.Errorf("CRD %s, version %s: %w", crd.Name, version.Name, err)
			}
			g.kinds = append(g.kinds, k)
			return k, nil
		}
		return nil, fmt.Errorf("CRD %s has no version %s", crd.Name, gvk.Version)
	}
	return nil, nil
}

func (g *Generator) objectsOf(gvk schema.GroupVersionKind) []any {
	var objects []any
	for _, u := range slices.Concat(g.config.Samples...) {
		if u != nil && u.GroupVersionKind() == gvk {
			if o, err := plain(u.Object); err == nil { // readSample reports the error
				objects = append(objects, o)
			}
		}
	}
	return objects
}

func compile(gvk schema.GroupVersionKind, version apiextensionsv1.CustomResourceDefinitionVersion, samples []any) (*kind, error) {
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return nil, fmt.Errorf("it has no openAPIV3Schema")
	}
	var props apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &props, nil)
	if err != nil {
		return nil, err
	}
	k := &kind{gvk: gvk}
	if k.schema, err = structural.NewStructural(&props); err != nil {
		return nil, err
	}
	if k.validator, _, err = validation.NewSchemaValidator(&props); err != nil {
		return nil, err
	}
	k.rules = cel.NewValidator(k.schema, true, celconfig.PerCallLimit)

	editable := fillFreeForm(editablePart(k.schema, samples), samples)
	k.root = newNode("", nil, nil, &editable)
	for _, sample := range samples {
		k.root.walk(sample, nil, func(n *node, v any, _ fieldpath.Path) {
			if n.elem == nil && len(n.fields) == 0 && v != "" && !contains(n.seen, v) {
				n.seen = append(n.seen, v)
			}
		})
	}
	scalePath := ""
	if version.Subresources != nil && version.Subresources.Scale != nil {
		scalePath = strings.TrimPrefix(version.Subresources.Scale.SpecReplicasPath, ".")
	}
	for _, top := range k.root.fields {
		if top.name == "metadata" {
			continue
		}
		top.required = top.name == "spec"
		recognise(top)
		top.each(func(n *node) {
			n.replicas = n.schema.Type == "integer" && (replicaName.MatchString(n.name) || n.path.String() == scalePath)
			if n.isLeaf() && !n.isElement() {
				k.leaves = append(k.leaves, n)
			}
		})
	}
	k.root.field("metadata").required = true
	matching := map[string][]any{}
	k.root.each(func(n *node) { n.guess(matching) })
	return k, nil
}

// editablePart keeps the spec or, without one, every field of the resource's own.
func editablePart(whole *structural.Structural, samples []any) structural.Structural {
	properties := map[string]structural.Structural{}
	maps.Copy(properties, whole.Properties)
	if len(properties) == 0 && whole.XPreserveUnknownFields {
		maps.Copy(properties, inferSchema(samples).Properties)
	}
	_, hasSpec := properties["spec"]
	maps.DeleteFunc(properties, func(name string, _ structural.Structural) bool {
		return name != "spec" && (hasSpec || name == "apiVersion" || name == "kind" || name == "status")
	})
	properties["metadata"] = metadataSchema()
	return objectSchema(properties)
}

// defaulted returns a copy of o with the CRD's defaults.
func (k *kind) defaulted(o object) object {
	o = clone(o)
	defaulting.PruneNonNullableNullsWithoutDefaults(o, k.schema)
	defaulting.Default(o, k.schema)
	return o
}

// objections lists what the API server would refuse or drop. Old is nil on creation.
func (k *kind) objections(now, old object) []string {
	ctx := context.Background()
	now = k.defaulted(now)
	found := pruning.PruneWithOptions(now, k.schema, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	errs := validation.ValidateCustomResource(nil, now, k.validator)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, k.schema, now)...)
	errs = append(errs, objectmeta.Validate(ctx, nil, now, k.schema, false)...)
	if k.rules != nil {
		var before any
		if old != nil {
			before = k.defaulted(old)
		}
		broken, _ := k.rules.Validate(ctx, nil, k.schema, now, before, celconfig.RuntimeCELCostBudget)
		errs = append(errs, broken...)
	}
	for _, err := range errs {
		found = append(found, err.Error())
	}
	return found
}
