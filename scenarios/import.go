package scenarios

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/shape"
	"github.com/settle/settle/scenarios/internal/importer"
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
	// Incomplete says, by index in Cases, which step of the text a case lacks. If such
	// a case passes, that says nothing about the text.
	Incomplete map[int]string
}

// ErrNoManifest is wrapped by the error for a text that holds no usable custom resource.
// The error says what the text is instead.
var ErrNoManifest = importer.ErrNoManifest

// Import reads scenario files, manifests or the text of a bug report, and tells
// them apart by content. The name is for messages.
//
// Scenarios come back as written. Manifests make one case, and a report may make
// several. Both lose the fields that a server sets, and their secrets.
func Import(name string, data []byte, opts ImportOptions) (Imported, error) {
	imported, err := importText(name, data, opts)
	return imported, document.In(name, err)
}

func importText(name string, data []byte, opts ImportOptions) (Imported, error) {
	text, err := document.Text(data)
	if err != nil {
		return Imported{}, err
	}
	var found importer.Result
	asWritten, catalog := isScenarioFile(text), shape.NewCatalog(opts.CRDs)
	if asWritten {
		found.Scenarios, err = new(document.Reader).Read(text)
	} else {
		found, err = importer.Import(text, catalog, opts.Samples)
	}
	if err != nil {
		return Imported{}, err
	}
	imported := Imported{Incomplete: found.Incomplete}
	for i, objects := range found.Cases {
		s := scenarioOf(objects, &found.Notes)
		if len(found.Cases) > 1 {
			s.Description = fmt.Sprintf("Case %d of %d", i+1, len(found.Cases))
		}
		imported.Cases = append(imported.Cases, s)
	}
	for _, doc := range found.Scenarios {
		s, err := decodeScenario(doc)
		if err != nil {
			return Imported{}, err
		}
		if respellKinds(s, doc, catalog, &found.Notes); !asWritten {
			s = redacted(s)
		}
		imported.Cases = append(imported.Cases, s)
	}
	imported.Notes = found.Notes.Lines(name)
	return imported, nil
}

// respellKinds mends "site" for Site, which would otherwise name no object or another one.
func respellKinds(s Scenario, doc document.Document, catalog *shape.Catalog, notes *document.Notes) {
	for i, step := range s.Steps {
		respell := func(apiVersion, kind string) string {
			right := catalog.Respell(kind)
			if right == kind || apiVersion != "" && catalog.Of(schema.FromAPIVersionAndKind(apiVersion, right)) == nil {
				return kind
			}
			notes.Addf(doc.At(fieldpath.MustParse("steps").Index(i)).Node.Line, "read the kind %.63q as %s", kind, right)
			return right
		}
		switch {
		case step.Apply != nil:
			step.Apply.SetKind(respell(step.Apply.GetAPIVersion(), step.Apply.GetKind()))
		case step.Patch != nil:
			step.Patch.Kind = respell(step.Patch.APIVersion, step.Patch.Kind)
		case step.Delete != nil:
			step.Delete.Kind = respell(step.Delete.APIVersion, step.Delete.Kind)
		case step.Expect != nil:
			step.Expect.Kind = respell(step.Expect.APIVersion, step.Expect.Kind)
		}
	}
}

func scenarioOf(objects []object.Object, notes *document.Notes) Scenario {
	s := Scenario{Version: Version}
	for _, o := range objects {
		s.Steps = append(s.Steps, Step{Apply: o.Unstructured})
	}
	s = redacted(s)
	for i, o := range objects {
		if replaced := object.Differences(o.Object, s.Steps[i].Apply.Object); len(replaced) > 0 {
			notes.Addf(o.Line, "%s: replaced the secrets in %s", o, object.List(replaced))
		}
	}
	return s
}

// isScenarioFile goes by the first key and not by a parse, so that a damaged
// scenario gets its error and is never mended as if it were a report.
func isScenarioFile(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "---") && line[0] != '#' && line[0] != '%' {
			key, _, _ := strings.Cut(strings.TrimLeft(line, `{"' `), ":")
			known := slices.ContainsFunc(document.FieldsOf(reflect.TypeFor[Scenario]()), func(f document.Field) bool { return f.Key == strings.Trim(key, `"' `) })
			if line[0] == '{' {
				return jsonVersion.MatchString(text)
			}
			misspelt := strings.HasSuffix(line, fmt.Sprint(": ", Version))
			return key == "settle" && !strings.Contains(line, ".") && len(strings.Fields(line)) <= 2 || (known || misspelt) && versionOrSteps.MatchString(text)
		}
	}
	return false
}

var (
	versionOrSteps = regexp.MustCompile(`(?m)^ *["']?(?:settle["']? *: *\d|steps["']? *:\s*(?:#.*\s*)*- +[a-z]+:)`)
	jsonVersion    = regexp.MustCompile(`[{,]\s*"?settle"?\s*:\s*\d+\s*[,}]`)
)
