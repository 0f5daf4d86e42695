package call

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/settle/settle/sim/server"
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

// Rewrite edits the object in an answer, or each item of a list.
func Rewrite(response *server.Response, edit func(metav1.Object)) {
	recode(response, func(decoded runtime.Object) bool {
		if object, ok := decoded.(metav1.Object); ok {
			edit(object)
			return true
		}
		return meta.EachListItem(decoded, func(item runtime.Object) error {
			object, err := meta.Accessor(item)
			if err == nil {
				edit(object)
			}
			return err
		}) == nil
	})
}

// SortCauses orders the causes of a refusal, which the server often finds in map order.
func SortCauses(response *server.Response) {
	recode(response, func(decoded runtime.Object) bool {
		status, ok := decoded.(*metav1.Status)
		if !ok || status.Details == nil || len(status.Details.Causes) < 2 {
			return false
		}
		causes := status.Details.Causes
		before := listOf(causes)
		slices.SortFunc(causes, func(a, b metav1.StatusCause) int {
			return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message))
		})
		// A remark about the whole object, such as that rules were skipped, stays last.
		slices.SortStableFunc(causes, func(a, b metav1.StatusCause) int {
			return cmp.Compare(strings.Count(a.Field, "<nil>"), strings.Count(b.Field, "<nil>"))
		})
		status.Message = strings.Replace(status.Message, before, listOf(causes), 1)
		return true
	})
}

// listOf is how the message of an Invalid status lists its causes.
func listOf(causes []metav1.StatusCause) string {
	var errs []error
	for _, cause := range causes {
		errs = append(errs, errors.New(cause.Field+": "+cause.Message))
	}
	return utilerrors.NewAggregate(errs).Error()
}

// recode leaves alone an answer that is neither JSON nor protobuf, and one for which edit returns false.
func recode(response *server.Response, edit func(runtime.Object) bool) {
	mediaType, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
	format, known := runtime.SerializerInfoForMediaType(codecs.SupportedMediaTypes(), mediaType)
	if !known || mediaType == runtime.ContentTypeYAML {
		return
	}
	var out bytes.Buffer
	if decoded, err := decode(response.Body); err == nil && edit(decoded) && format.Serializer.Encode(decoded, &out) == nil {
		response.Body = out.Bytes()
	}
}
