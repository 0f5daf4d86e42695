package call

import (
	"bytes"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"
)

// codecs knows every type that can arrive as protobuf.
var codecs = func() serializer.CodecFactory {
	wire := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(wire))
	utilruntime.Must(apiextensionsv1.AddToScheme(wire))
	utilruntime.Must(metav1.AddMetaToScheme(wire))
	wire.AddKnownTypes(metav1.SchemeGroupVersion, &metav1.DeleteOptions{})
	return serializer.NewCodecFactory(wire)
}()

// Content reads a body in JSON, YAML or protobuf. Unless in protobuf, it need not name its kind.
func Content(body []byte) (map[string]any, error) {
	if bytes.HasPrefix(body, []byte("k8s\x00")) {
		object, err := decode(body)
		if err != nil {
			return nil, err
		}
		return runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	}
	content := map[string]any{}
	if err := yaml.Unmarshal(body, &content); err != nil {
		return nil, err
	}
	return content, nil
}

// decode reads JSON or protobuf into a built-in type, or else into an unstructured one.
func decode(body []byte) (runtime.Object, error) {
	object, kind, err := codecs.UniversalDeserializer().Decode(body, nil, nil)
	if runtime.IsNotRegisteredError(err) {
		return runtime.Decode(unstructured.UnstructuredJSONScheme, body)
	}
	if err != nil {
		return nil, err
	}
	object.GetObjectKind().SetGroupVersionKind(*kind)
	return object, nil
}

// Rewrite edits the object in a body, or each item of a list. It returns a body
// that holds no object, or is neither JSON nor protobuf, as it is.
func Rewrite(contentType string, body []byte, edit func(metav1.Object)) []byte {
	mediaType, _, _ := strings.Cut(contentType, ";")
	format, known := runtime.SerializerInfoForMediaType(codecs.SupportedMediaTypes(), mediaType)
	if !known || mediaType == runtime.ContentTypeYAML {
		return body
	}
	decoded, err := decode(body)
	if err != nil {
		return body
	}
	if object, ok := decoded.(metav1.Object); ok {
		edit(object)
	} else if meta.EachListItem(decoded, func(item runtime.Object) error {
		object, err := meta.Accessor(item)
		if err == nil {
			edit(object)
		}
		return err
	}) != nil {
		return body
	}
	var out bytes.Buffer
	if format.Serializer.Encode(decoded, &out) != nil {
		return body
	}
	return out.Bytes()
}
