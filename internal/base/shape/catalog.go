package shape

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/settle/settle/internal/base/native"
)

// Catalog knows the kinds of some CRDs, and those built into Kubernetes.
type Catalog struct {
	// Custom lists the served kinds of the CRDs, each CRD's storage version first.
	Custom  []schema.GroupVersionKind
	schemas map[schema.GroupVersionKind]*apiextensionsv1.CustomResourceValidation
	shapes  map[schema.GroupVersionKind]*Shape
	goTypes map[reflect.Type]*Shape
}

// NewCatalog returns the catalog of crds.
func NewCatalog(crds []*apiextensionsv1.CustomResourceDefinition) *Catalog {
	c := &Catalog{
		schemas: map[schema.GroupVersionKind]*apiextensionsv1.CustomResourceValidation{},
		shapes:  map[schema.GroupVersionKind]*Shape{},
		goTypes: map[reflect.Type]*Shape{},
	}
	for _, crd := range crds {
		first := len(c.Custom)
		for _, version := range crd.Spec.Versions {
			kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
			if !version.Served || c.IsCustom(kind) {
				continue
			}
			at := len(c.Custom)
			if version.Storage {
				at = first
			}
			c.Custom, c.schemas[kind] = slices.Insert(c.Custom, at, kind), version.Schema
		}
	}
	return c
}

// IsCustom reports whether one of the CRDs serves kind.
func (c *Catalog) IsCustom(kind schema.GroupVersionKind) bool {
	_, found := c.schemas[kind]
	return found
}

// Respell returns the known kind that name stands for in another case or in the plural, or else name.
func (c *Catalog) Respell(name string) string {
	known := slices.AppendSeq(slices.Clone(c.Custom), maps.Keys(native.Scheme.AllKnownTypes()))
	for _, suffix := range []string{"", "s", "es"} {
		if i := slices.IndexFunc(known, func(k schema.GroupVersionKind) bool { return strings.EqualFold(k.Kind+suffix, name) }); i >= 0 &&
			!slices.ContainsFunc(known, func(k schema.GroupVersionKind) bool { return k.Kind == name }) {
			return known[i].Kind
		}
	}
	return name
}

// Of returns the shape of a kind, or nil if that is unknown.
func (c *Catalog) Of(kind schema.GroupVersionKind) *Shape {
	if s, found := c.shapes[kind]; found {
		return s
	}
	var s *Shape
	if validation := c.schemas[kind]; validation != nil && validation.OpenAPIV3Schema != nil {
		s = c.resource(c.fromSchema(validation.OpenAPIV3Schema))
	} else if c.IsCustom(kind) {
		s = c.resource(Any)
	} else if t, found := native.Scheme.AllKnownTypes()[kind]; found {
		s = c.resource(c.fromType(t))
	}
	if s != nil {
		meta := *s.Fields["metadata"]
		meta.Required = []string{"name"}
		s.Fields["metadata"] = &meta
	}
	c.shapes[kind] = s
	return s
}

// resource adds the fields that every object has and that schemas leave out.
func (c *Catalog) resource(body *Shape) *Shape {
	s := &Shape{Type: Object, Fields: map[string]*Shape{}, Required: body.Required, Rest: body.Rest}
	maps.Copy(s.Fields, body.Fields)
	s.Fields["apiVersion"], s.Fields["kind"], s.Fields["metadata"] = &Shape{Type: String}, &Shape{Type: String}, c.metadata()
	return s
}

func (c *Catalog) metadata() *Shape { return c.fromType(reflect.TypeFor[metav1.ObjectMeta]()) }

var schemaTypes = map[string]Type{
	"object": Object, "array": List, "string": String, "integer": Integer, "number": Integer | Fraction, "boolean": Bool,
}

func (c *Catalog) fromSchema(props *apiextensionsv1.JSONSchemaProps) *Shape {
	s := &Shape{Type: schemaTypes[props.Type]}
	if props.XIntOrString {
		s.Type = Integer | String
	}
	extra := props.AdditionalProperties
	switch {
	case s.Type == 0:
		return Any
	case props.Items != nil && props.Items.Schema != nil:
		s.Rest = c.fromSchema(props.Items.Schema)
	case extra != nil && extra.Schema != nil:
		s.Rest = c.fromSchema(extra.Schema)
	case s.Type == List, extra != nil && extra.Allows, props.XPreserveUnknownFields != nil && *props.XPreserveUnknownFields:
		s.Rest = Any
	}
	if s.Type == Object {
		s.Fields = make(map[string]*Shape, len(props.Properties))
	}
	for key, field := range props.Properties {
		if s.Type != Object {
			break
		}
		// Generators often give a template's metadata no fields.
		if key == "metadata" && field.Type == "object" && field.Properties == nil && field.AdditionalProperties == nil {
			s.Fields[key] = c.metadata()
		} else {
			s.Fields[key] = c.fromSchema(&field)
		}
	}
	for _, key := range props.Required {
		if props.Properties[key].Default == nil {
			s.Required = append(s.Required, key)
		}
	}
	for _, choice := range props.Enum {
		var text string
		if json.Unmarshal(choice.Raw, &text) == nil {
			s.enum = append(s.enum, text)
		}
	}
	if pattern := props.Pattern; pattern != "" {
		s.pattern = sync.OnceValue(func() *regexp.Regexp {
			compiled, _ := regexp.Compile(pattern) // a bad pattern rules nothing out
			return compiled
		})
	}
	if props.XEmbeddedResource {
		return c.resource(s)
	}
	return s
}

func (c *Catalog) fromType(t reflect.Type) *Shape {
	if s, found := c.goTypes[t]; found {
		return s
	}
	switch reflect.Zero(t).Interface().(type) {
	case metav1.Time, metav1.MicroTime, metav1.Duration, []byte:
		return &Shape{Type: String}
	case intstr.IntOrString:
		return &Shape{Type: String | Integer}
	case resource.Quantity:
		return &Shape{Type: String | Integer | Fraction}
	case json.Marshaler:
		if t.Kind() != reflect.Pointer {
			return Any
		}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return c.fromType(t.Elem())
	case reflect.Slice:
		return &Shape{Type: List, Rest: c.fromType(t.Elem())}
	case reflect.Map:
		return &Shape{Type: Object, Rest: c.fromType(t.Elem())}
	case reflect.String:
		return &Shape{Type: String}
	case reflect.Bool:
		return &Shape{Type: Bool}
	case reflect.Int32, reflect.Int64:
		return &Shape{Type: Integer}
	case reflect.Struct:
		s := &Shape{Type: Object, Fields: map[string]*Shape{}}
		c.goTypes[t] = s
		for f := range t.Fields() {
			if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key == "" && f.Anonymous {
				maps.Copy(s.Fields, c.fromType(f.Type).Fields)
			} else if key != "" && key != "-" {
				s.Fields[key] = c.fromType(f.Type)
			}
		}
		return s
	}
	return Any
}
