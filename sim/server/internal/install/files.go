package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/settle/settle/internal/base/bounded"
	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/object"
)

type manifest struct {
	source string
	json   []byte
}

// readDocuments returns the documents of the given kinds in a file, or in the
// manifests directly within a folder.
func readDocuments(path string, kinds ...string) ([]manifest, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return readFile(path, kinds)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var all []manifest
	for _, entry := range entries {
		if entry.IsDir() || !slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(entry.Name())) {
			continue
		}
		documents, err := readFile(filepath.Join(path, entry.Name()), kinds)
		if err != nil {
			return nil, err
		}
		all = append(all, documents...)
	}
	return all, nil
}

func readFile(path string, kinds []string) ([]manifest, error) {
	data, err := bounded.ReadFile(path)
	if err != nil {
		return nil, err
	}
	documents, err := document.All(data)
	if err != nil {
		return nil, document.In(path, err)
	}
	var found []manifest
	for _, doc := range documents {
		for _, item := range object.Items(doc) {
			// As in envtest, anything else is passed over, such as a kustomize patch.
			fields, _ := item.Value.(map[string]any)
			if o := (unstructured.Unstructured{Object: fields}); slices.Contains(kinds, o.GetKind()) {
				data, err := o.MarshalJSON()
				if err != nil {
					return nil, document.In(path, err)
				}
				found = append(found, manifest{document.Place(path, item.Node.Line), data})
			}
		}
	}
	return found, nil
}

const (
	webhookVersion = "admissionregistration.k8s.io/v1"
	mutatingKind   = "MutatingWebhookConfiguration"
	validatingKind = "ValidatingWebhookConfiguration"
)

func readWebhooks(options envtest.WebhookInstallOptions) ([]*unstructured.Unstructured, error) {
	mutating, err := toUnstructured(mutatingKind, options.MutatingWebhooks)
	if err != nil {
		return nil, err
	}
	validating, err := toUnstructured(validatingKind, options.ValidatingWebhooks)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(mutating, validating)
	for _, path := range options.Paths {
		documents, err := readDocuments(path, mutatingKind, validatingKind)
		if err != nil && (!options.IgnoreErrorIfPathMissing || !errors.Is(err, fs.ErrNotExist)) {
			return nil, fmt.Errorf("reading webhooks: %w", err)
		}
		for _, document := range documents {
			object := &unstructured.Unstructured{}
			if err := object.UnmarshalJSON(document.json); err != nil {
				return nil, fmt.Errorf("%s: %w", document.source, err)
			}
			if object.GetAPIVersion() != webhookVersion {
				return nil, fmt.Errorf("%s: %s %q has apiVersion %q, but only %s is served", document.source, object.GetKind(), object.GetName(), object.GetAPIVersion(), webhookVersion)
			}
			all = append(all, object)
		}
	}
	for _, object := range all {
		// Manifests often hold a placeholder here, which no TLS client would accept.
		for _, config := range ClientConfigs(object.Object) {
			delete(config, "caBundle")
		}
	}
	return all, nil
}

func toUnstructured[T runtime.Object](kind string, typed []T) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for _, configuration := range typed {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(configuration)
		if err != nil {
			return nil, fmt.Errorf("WebhookInstallOptions: %s: %w", kind, err)
		}
		content["apiVersion"], content["kind"] = webhookVersion, kind
		objects = append(objects, &unstructured.Unstructured{Object: content})
	}
	return objects, nil
}

// ClientConfigs returns, uncopied, each clientConfig in a webhook configuration or a CRD.
func ClientConfigs(object map[string]any) []map[string]any {
	webhooks, _ := object["webhooks"].([]any)
	if conversion, found, _ := unstructured.NestedFieldNoCopy(object, "spec", "conversion", "webhook"); found {
		webhooks = []any{conversion}
	}
	var configs []map[string]any
	for _, webhook := range webhooks {
		fields, _ := webhook.(map[string]any)
		if config, ok := fields["clientConfig"].(map[string]any); ok {
			configs = append(configs, config)
		}
	}
	return configs
}
