// Package install reads what an envtest.Environment asks for, and puts it and
// the objects of a Setup into a server.
package install

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/webhook/conversion"
)

// WebhookHost stands in webhook URLs for Setup.Webhooks. The name cannot resolve.
const WebhookHost = "settle.invalid"

// CRD is a definition and where it came from.
type CRD struct {
	*apiextensionsv1.CustomResourceDefinition
	Source string
	// Digest is equal for equal definitions.
	Digest [sha256.Size]byte
}

// Config is the content of an envtest.Environment.
type Config struct {
	// CRDs are sorted by name.
	CRDs []CRD
	// Webhooks are webhook configurations.
	Webhooks []*unstructured.Unstructured
	// Flags are those of kube-apiserver, each as --name=value or --name.
	Flags []string
}

// Environment reads an envtest.Environment once, when first needed.
type Environment struct {
	// Config returns the same value each time; nobody may modify it.
	Config func() (*Config, error)
}

// NewEnvironment takes a nil env as an empty one.
func NewEnvironment(env *envtest.Environment) Environment {
	if env == nil {
		env = &envtest.Environment{}
	}
	return Environment{sync.OnceValues(func() (*Config, error) {
		if env.UseExistingCluster != nil && *env.UseExistingCluster {
			return nil, errors.New("UseExistingCluster is set, but a simulation empties its server and never runs on a real cluster")
		}
		crds, err := readCRDs(env)
		if err != nil {
			return nil, err
		}
		webhooks, err := readWebhooks(env.WebhookInstallOptions)
		return &Config{CRDs: crds, Webhooks: webhooks, Flags: flagsOf(env)}, err
	})}
}

// CRDs implements server.Server.
func (e Environment) CRDs() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	config, err := e.Config()
	if err != nil {
		return nil, err
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, crd := range config.CRDs {
		crds = append(crds, crd.DeepCopy())
	}
	return crds, nil
}

func flagsOf(env *envtest.Environment) []string {
	var api envtest.APIServer
	if env.ControlPlane.APIServer != nil {
		api = *env.ControlPlane.APIServer
	}
	flags := api.Configure().AsStrings(map[string][]string{
		"allow-privileged":   {"true"},
		"authorization-mode": {"RBAC"},
		// Multicast, like the Pods' addresses, so that no connection to a Service opens.
		"service-cluster-ip-range": {"239.96.0.0/16"},
	})
	// The older way to give flags. Its templates name envtest's own ports and folders.
	for _, flag := range api.Args { //nolint:staticcheck // Suites still use it.
		if !strings.Contains(flag, "{{") {
			flags = append(flags, flag)
		}
	}
	return flags
}

func readCRDs(env *envtest.Environment) ([]CRD, error) {
	byName := map[string]CRD{}
	add := func(source string, definition *apiextensionsv1.CustomResourceDefinition) error {
		routeConversion(env, definition)
		crd, err := newCRD(source, definition)
		byName[definition.Name] = crd
		return err
	}
	for _, definition := range slices.Concat(env.CRDInstallOptions.CRDs, env.CRDs) {
		if definition == nil {
			return nil, errors.New("envtest.Environment: a CRD is nil")
		}
		if err := add("envtest.Environment", definition.DeepCopy()); err != nil {
			return nil, err
		}
	}
	for _, path := range slices.Concat(env.CRDInstallOptions.Paths, env.CRDDirectoryPaths) {
		documents, err := readDocuments(path, "CustomResourceDefinition")
		if err != nil {
			return nil, fmt.Errorf("reading CRDs: %w", err)
		}
		if len(documents) == 0 {
			return nil, fmt.Errorf("reading CRDs: %s holds no CustomResourceDefinition (folders within it are not searched)", path)
		}
		for _, document := range documents {
			definition, err := parseCRD(document.source, document.json)
			if err == nil {
				err = add(document.source, definition)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b CRD) int { return strings.Compare(a.Name, b.Name) }), nil
}

func parseCRD(source string, data []byte) (*apiextensionsv1.CustomResourceDefinition, error) {
	definition := &apiextensionsv1.CustomResourceDefinition{}
	if err := json.Unmarshal(data, definition); err != nil {
		return nil, fmt.Errorf("%s: invalid CRD: %w", source, err)
	}
	if want := apiextensionsv1.SchemeGroupVersion.String(); definition.APIVersion != want {
		return nil, fmt.Errorf("%s: CRD %q has apiVersion %q, but only %s is served", source, definition.Name, definition.APIVersion, want)
	}
	return definition, nil
}

// newCRD checks only what callers of CRDs rely on. The server checks the rest.
func newCRD(source string, definition *apiextensionsv1.CustomResourceDefinition) (CRD, error) {
	spec := &definition.Spec
	for _, field := range []struct {
		path    string
		missing bool
	}{
		{"metadata.name", definition.Name == ""}, {"spec.group", spec.Group == ""}, {"spec.names.kind", spec.Names.Kind == ""},
		{"spec.names.plural", spec.Names.Plural == ""}, {"spec.versions", len(spec.Versions) == 0},
	} {
		if field.missing {
			return CRD{}, fmt.Errorf("%s: CRD %q is invalid: %s: Required value", source, definition.Name, field.path)
		}
	}
	definition.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	definition.ResourceVersion, definition.Status = "", apiextensionsv1.CustomResourceDefinitionStatus{}
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(definition)
	data, err := json.Marshal(definition)
	if err != nil {
		return CRD{}, fmt.Errorf("%s: CRD %q is invalid: %w", source, definition.Name, err)
	}
	return CRD{definition, source, sha256.Sum256(data)}, nil
}

// routeConversion follows envtest: a kind whose Go types convert gets the
// webhook that controller-runtime serves, and any other kind gets none.
func routeConversion(env *envtest.Environment, crd *apiextensionsv1.CustomResourceDefinition) {
	// An operator may patch the address that its manifests give, so that stays. The servers route any address.
	if c := crd.Spec.Conversion; env.WebhookInstallOptions.IgnoreSchemeConvertible && c != nil && c.Webhook != nil && c.Webhook.ClientConfig != nil && c.Webhook.ClientConfig.Service != nil {
		c.Webhook.ClientConfig.CABundle = nil
		return
	}
	crd.Spec.Conversion = nil
	if len(crd.Spec.Versions) < 2 || !env.WebhookInstallOptions.IgnoreSchemeConvertible && !convertible(env, crd) {
		return
	}
	crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
		Strategy: apiextensionsv1.WebhookConverter,
		Webhook: &apiextensionsv1.WebhookConversion{
			ConversionReviewVersions: []string{"v1"},
			ClientConfig:             &apiextensionsv1.WebhookClientConfig{URL: new("https://" + WebhookHost + "/convert")},
		},
	}
}

func convertible(env *envtest.Environment, crd *apiextensionsv1.CustomResourceDefinition) bool {
	types := scheme.Scheme
	for _, preferred := range []*runtime.Scheme{env.Scheme, env.CRDInstallOptions.Scheme} {
		if preferred != nil {
			types = preferred
		}
	}
	for kind := range types.AllKnownTypes() {
		if kind.Group != crd.Spec.Group || kind.Kind != crd.Spec.Names.Kind {
			continue
		}
		if object, err := types.New(kind); err == nil {
			ok, err := conversion.IsConvertible(types, object)
			return ok && err == nil
		}
	}
	return false
}
