// Package object finds Kubernetes objects in documents, and turns dumps back
// into what their authors applied.
package object

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
)

// Object is a Kubernetes object and the line at which it starts.
type Object struct {
	*unstructured.Unstructured
	Line int
}

// UnservedError says that a text has no usable resource, but one of another version or kind in a known CRD's group.
type UnservedError struct {
	Kind schema.GroupVersionKind
	Line int
	Err  error
}

func (e *UnservedError) Error() string { return e.Err.Error() }
func (e *UnservedError) Unwrap() error { return e.Err }

// New wraps fields, without copying them.
func New(fields map[string]any, line int) Object {
	return Object{&unstructured.Unstructured{Object: fields}, line}
}

// String names o for a message.
func (o Object) String() string { return fmt.Sprintf("%.63s %.253q", o.GetKind(), o.GetName()) }

// ID tells objects apart.
type ID struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

// ID returns o's identity. No namespace means the default one.
func (o Object) ID() ID {
	id := ID{o.GroupVersionKind().GroupKind(), o.GetNamespace(), o.GetName()}
	if id.Namespace == "" {
		id.Namespace = "default"
	}
	return id
}

var identity = []fieldpath.Path{fieldpath.MustParse("apiVersion"), fieldpath.MustParse("kind"), fieldpath.MustParse("metadata.name")}

// Check reports what keeps fields from being an object that can be applied.
func Check(fields map[string]any) error {
	for _, path := range identity {
		value, _ := path.Get(fields)
		if value == nil || value == "" {
			return fmt.Errorf("%s is missing", path)
		}
		if _, isString := value.(string); !isString {
			return fmt.Errorf("%s must be a string: put it in quotes", path)
		}
	}
	if _, err := schema.ParseGroupVersion(New(fields, 0).GetAPIVersion()); err != nil {
		return errors.New("apiVersion must read group/version or v1")
	}
	namespace, _, _ := unstructured.NestedFieldNoCopy(fields, "metadata", "namespace")
	if _, isString := namespace.(string); namespace != nil && !isString {
		return errors.New("metadata.namespace must be a string: put it in quotes")
	}
	return nil
}

// Items returns the elements of a List, or else doc itself. The List's kind may be cut off.
func Items(doc document.Document) []document.Document {
	fields, _ := doc.Value.(map[string]any)
	kind, _ := fields["kind"].(string)
	list, hasItems := fields["items"].([]any)
	if !hasItems && kind != "List" || kind != "" && !strings.HasSuffix(kind, "List") {
		return []document.Document{doc}
	}
	var items []document.Document
	all := doc.At(fieldpath.Path{}.Key("items"))
	for i := range list {
		// The server leaves the kind out of the elements of a typed list.
		element := strings.TrimSuffix(kind, "List")
		if item, isMap := list[i].(map[string]any); isMap && element != "" && item["kind"] == nil {
			item["apiVersion"], item["kind"] = fields["apiVersion"], element
		}
		items = append(items, Items(all.At(fieldpath.Path{}.Index(i)))...)
	}
	return items
}

// All returns the objects in documents, each of which must be an object, a List or filler.
func All(documents []document.Document) ([]Object, error) {
	var objects []Object
	for _, doc := range documents {
		if IsFiller(doc) {
			continue
		}
		for _, item := range Items(doc) {
			fields, isMap := item.Value.(map[string]any)
			if !isMap {
				return nil, document.Errorf(item.Node.Line, "not a Kubernetes object: expected apiVersion, kind and metadata")
			}
			if err := Check(fields); err != nil {
				return nil, document.Errorf(item.Node.Line, "not a Kubernetes object: %w", err)
			}
			if objects = append(objects, New(fields, item.Node.Line)); len(objects) > document.MaxDocuments {
				return nil, document.TooMany(item.Node.Line)
			}
		}
	}
	return objects, nil
}

// helmBanner matches the keys of what helm prints around the manifests of a chart.
var helmBanner = regexp.MustCompile(`^(?:Pulled|Digest|Signed by|Using Key With Fingerprint|Chart Hash Verified|[A-Z][A-Z -]+)$`)

// IsFiller reports whether a document is {}, [] or such a banner.
func IsFiller(doc document.Document) bool {
	list, isList := doc.Value.([]any)
	fields, isMap := doc.Value.(map[string]any)
	for key := range fields {
		isMap = isMap && helmBanner.MatchString(key)
	}
	return isMap || isList && len(list) == 0
}

// DefinedKind returns the kind that a CRD defines.
func DefinedKind(crd *unstructured.Unstructured) (kind schema.GroupKind) {
	kind.Group, _, _ = unstructured.NestedString(crd.Object, "spec", "group")
	kind.Kind, _, _ = unstructured.NestedString(crd.Object, "spec", "names", "kind")
	return kind
}
