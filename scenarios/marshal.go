package scenarios

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/document"
)

// Marshal writes s as one YAML document, which [Parse] reads back equal if s is
// valid. Documents joined by "---" lines make a file that [Import] reads.
// A Version of 0 is written as the current one.
func (s Scenario) Marshal() ([]byte, error) {
	s.Version = cmp.Or(s.Version, Version)
	node, err := encode(reflect.ValueOf(s))
	if err != nil {
		return nil, fmt.Errorf("writing the scenario: %w", err)
	}
	return document.Write(node)
}

func encode(v reflect.Value) (*yaml.Node, error) {
	switch value := v.Interface().(type) {
	case metav1.Duration:
		text := strings.Replace(value.Duration.String(), "m0s", "m", 1)
		return document.String(strings.Replace(text, "h0m", "h", 1)), nil
	case unstructured.Unstructured:
		return document.NodeOf(value.Object)
	case []string:
		node, err := document.NodeOf(value)
		if err == nil {
			node.Style = yaml.FlowStyle
		}
		return node, err
	}
	switch v.Kind() {
	case reflect.Pointer:
		return encode(v.Elem())
	case reflect.Slice:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for i := range v.Len() {
			element, err := encode(v.Index(i))
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, element)
		}
		return node, nil
	case reflect.Struct:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, f := range document.FieldsOf(v.Type()) {
			if value := v.FieldByIndex(f.Index); f.Required || !value.IsZero() {
				child, err := encode(value)
				if err != nil {
					return nil, err
				}
				node.Content = append(node.Content, document.String(f.Key), child)
			}
		}
		return node, nil
	}
	return document.NodeOf(v.Interface())
}
