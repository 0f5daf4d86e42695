package generate

import (
	"maps"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

// fillFreeForm gives a schema to each free-form field for which the samples have values.
func fillFreeForm(s structural.Structural, samples []any) structural.Structural {
	switch {
	case len(samples) == 0:
	case s.Items != nil:
		items := fillFreeForm(*s.Items, elementsOf(samples))
		s.Items = &items
	case len(s.Properties) > 0:
		s.Properties = maps.Clone(s.Properties)
		for name, property := range s.Properties {
			s.Properties[name] = fillFreeForm(property, valuesOf(samples, name))
		}
	case s.XPreserveUnknownFields && s.AdditionalProperties == nil && len(asObject(samples[0])) > 0:
		return inferSchema(samples)
	}
	return s
}

func elementsOf(lists []any) (elements []any) {
	for _, list := range lists {
		elements = append(elements, asList(list)...)
	}
	return elements
}

func valuesOf(objects []any, key string) (found []any) {
	for _, o := range objects {
		if v := dig(o, key); v != nil {
			found = append(found, v)
		}
	}
	return found
}

// inferSchema describes the samples. Nothing says which of their fields are
// optional, so those that all of them have count as required.
func inferSchema(samples []any) structural.Structural {
	switch first := pickFirst(samples).(type) {
	case object:
		if len(namesIn(dig(first, "spec", "containers"))) > 0 {
			return schemaOf(reflect.TypeFor[corev1.PodTemplateSpec]())
		}
		s := objectSchema(map[string]structural.Structural{})
		s.ValueValidation = &structural.ValueValidation{}
		for _, sample := range samples {
			for _, key := range sortedKeys(asObject(sample)) {
				found := valuesOf(samples, key)
				s.Properties[key] = inferSchema(found)
				if key == "labels" || key == "annotations" {
					s.Properties[key] = schemaOf(reflect.TypeFor[map[string]string]())
				} else if len(found) == len(samples) {
					s.ValueValidation.Required = append(s.ValueValidation.Required, key)
				}
			}
		}
		return s
	case []any:
		items := inferSchema(elementsOf(samples))
		return structural.Structural{Generic: structural.Generic{Type: "array"}, Items: &items}
	case nil:
		return structural.Structural{Extensions: structural.Extensions{XPreserveUnknownFields: true}}
	default:
		return schemaOf(reflect.TypeOf(first))
	}
}

func pickFirst(list []any) any {
	if len(list) == 0 {
		return nil
	}
	return list[0]
}

func objectSchema(properties map[string]structural.Structural) structural.Structural {
	return structural.Structural{Generic: structural.Generic{Type: "object"}, Properties: properties}
}

func metadataSchema() structural.Structural {
	strings := schemaOf(reflect.TypeFor[map[string]string]())
	return objectSchema(map[string]structural.Structural{"labels": strings, "annotations": strings})
}

// schemaOf describes a Kubernetes type.
func schemaOf(t reflect.Type) structural.Structural {
	t = pointee(t)
	s := structural.Structural{Generic: structural.Generic{Type: jsonType(t)}}
	switch {
	case t.Name() == "ObjectMeta":
		return metadataSchema()
	case s.Type == "":
		s.XIntOrString = true
	case t.Kind() == reflect.Slice:
		items := schemaOf(t.Elem())
		s.Items = &items
	case t.Kind() == reflect.Map:
		elem := schemaOf(t.Elem())
		s.AdditionalProperties = &structural.StructuralOrBool{Structural: &elem, Bool: true}
	case t.Kind() == reflect.Struct:
		s.Properties = map[string]structural.Structural{}
		for name, f := range jsonFields(t) {
			s.Properties[name] = schemaOf(f.Type)
		}
	}
	return s
}
