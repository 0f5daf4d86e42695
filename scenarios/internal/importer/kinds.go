package importer

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/suggest"
)

// completeKind supplies a missing apiVersion, and mends the case of a kind.
func (im *importer) completeKind(kind schema.GroupVersionKind) schema.GroupVersionKind {
	if kind.Kind == "" || im.catalog.Of(kind) != nil {
		return kind
	}
	name := im.catalog.Respell(kind.Kind)
	candidates := []schema.GroupVersionKind{{Group: strings.ToLower(kind.Group), Version: strings.ToLower(kind.Version), Kind: name}}
	if kind.Version == "" {
		candidates = append(slices.Clone(im.catalog.Custom), schema.GroupVersionKind{Version: "v1", Kind: name})
	}
	if i := slices.IndexFunc(candidates, func(k schema.GroupVersionKind) bool { return k.Kind == name && im.catalog.Of(k) != nil }); i >= 0 {
		return candidates[i]
	}
	return kind
}

// unknownKind leaves out an object that no server here would take. A slip of the pen is an
// error, since a case without that object might pass for the wrong reason.
func (im *importer) unknownKind(kind schema.GroupVersionKind, line int) error {
	var served, siblings []string
	for _, known := range im.catalog.Custom {
		if known.GroupKind() == kind.GroupKind() {
			served = append(served, known.Version)
		} else if known.Group == kind.Group && !slices.Contains(siblings, known.Kind) {
			siblings = append(siblings, known.Kind)
		}
	}
	thing := fmt.Sprintf("the kind %.63q of %.253q", kind.Kind, kind.GroupVersion())
	lack, advice := ", which has no CRD here", "give its CRD (--crd) and its operator"
	switch near := suggest.Nearest(kind.Kind, siblings); {
	case strings.Contains(kind.Version, "{{"):
		thing, lack, advice = "a template of a "+kind.Kind, "", "render the chart with helm template and import the result"
	case kind.Kind == crdKind:
		thing, lack, advice = "a "+crdKind, "", "give it as a CRD (--crd)"
	case len(served) > 0:
		lack, advice = ", whose CRD serves only "+strings.Join(served, ", "), "give the CRD of the release that the report is about (--crd)"
	case near != "" && len(kind.Kind) < len(near)+3: // a longer name, such as one that ends in Set, is another kind
		return document.Errorf(line, "%s is unknown: did you mean %q?", thing, near)
	case len(siblings) > 0:
		advice = "use one of " + strings.Join(siblings, ", ") + " (or give its CRD with --crd)"
	case im.wellFormed && native.Scheme.IsGroupRegistered(kind.Group):
		return document.Errorf(line, "%s is not one of Kubernetes' own: check its spelling and its apiVersion", thing)
	}
	if im.leaveOut(line, thing+lack, advice); len(served)+len(siblings) > 0 && im.unserved == nil {
		im.unserved = &object.UnservedError{Kind: kind, Line: line}
	}
	if slices.ContainsFunc(im.catalog.Custom, func(known schema.GroupVersionKind) bool { return known.Kind == kind.Kind }) {
		im.incomplete(line, "%s%s, is left out", thing, lack)
	}
	return nil
}
