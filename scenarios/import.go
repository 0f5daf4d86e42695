package scenarios

import (
	"errors"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/scenarios/internal/document"
	"github.com/settle/settle/scenarios/internal/object"
)

// ImportOptions is what the importer knows beside the text.
type ImportOptions struct {
	// CRDs are the kinds that are known. They may be of several operators.
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Samples are what fragments are laid over.
	Samples []*unstructured.Unstructured
}

// Imported is what a text holds.
type Imported struct {
	Cases []Scenario
	// Notes name each repair, guess, alternative reading and thing left out.
	Notes []string
}

// ErrNoManifest is wrapped by the error for a text that holds no usable custom resource.
var ErrNoManifest = errors.New("no usable custom resource")

// Import reads scenario files or manifests.
func Import(name string, data []byte, _ ImportOptions) (Imported, error) {
	documents, err := readFile(data)
	if err != nil {
		return Imported{}, document.In(name, err)
	}
	if len(documents) == 0 {
		return Imported{}, document.In(name, ErrNoManifest)
	}
	var imported Imported
	if documents[0].At(versionPath).Value != nil {
		for _, doc := range documents {
			s, err := decodeScenario(doc)
			if err != nil {
				return Imported{}, document.In(name, err)
			}
			imported.Cases = append(imported.Cases, s)
		}
		return imported, nil
	}
	objects, err := object.All(documents)
	if err != nil {
		return Imported{}, document.In(name, err)
	}
	s := Scenario{Version: Version}
	for _, o := range objects {
		s.Steps = append(s.Steps, Step{Apply: o.Unstructured})
	}
	return Imported{Cases: []Scenario{s}}, nil
}
