package scenarios

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/object"
)

// Manifests reads well-formed YAML or JSON documents and Lists as kubectl does.
// It repairs, strips and redacts nothing. The name is for messages.
func Manifests(name string, data []byte) ([]*unstructured.Unstructured, error) {
	documents, err := document.All(data)
	if err != nil {
		return nil, document.In(name, err)
	}
	objects, err := object.All(documents)
	if err != nil {
		return nil, document.In(name, err)
	}
	var manifests []*unstructured.Unstructured
	for _, o := range objects {
		manifests = append(manifests, o.Unstructured)
	}
	return manifests, nil
}
