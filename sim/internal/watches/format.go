package watches

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/base/native"
)

var protobufSerializer = protobuf.NewSerializer(native.Scheme, native.Scheme)

// format is how a watcher asked for its events.
type format struct {
	kind                   schema.GroupVersionKind
	protobuf, metadataOnly bool
}

func newFormat(r Request) format {
	f := format{kind: r.Kind, metadataOnly: strings.Contains(r.Accept, "as=PartialObjectMetadata")}
	f.protobuf = !f.metadataOnly && strings.HasPrefix(r.Accept, runtime.ContentTypeProtobuf) && native.New(r.Kind) != nil
	return f
}

func (f format) contentType() string {
	if f.protobuf {
		return runtime.ContentTypeProtobuf + ";stream=watch"
	}
	return runtime.ContentTypeJSON
}

func (f format) frame(kind watch.EventType, o client.Object) []byte {
	if f.metadataOnly {
		partial := meta.AsPartialObjectMetadata(o)
		partial.ManagedFields = o.GetManagedFields()
		partial.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("PartialObjectMetadata"))
		o = partial
	}
	return f.encode(kind, o)
}

func (f format) endOfInitialEvents(revision int64) []byte {
	var bookmark client.Object = &unstructured.Unstructured{}
	if typed := native.New(f.kind); typed != nil {
		bookmark = typed
	}
	bookmark.GetObjectKind().SetGroupVersionKind(f.kind)
	bookmark.SetResourceVersion(strconv.FormatInt(revision, 10))
	bookmark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
	return f.frame(watch.Bookmark, bookmark)
}

// encode panics on failure: these objects were decoded from the same encodings.
func (f format) encode(kind watch.EventType, o runtime.Object) []byte {
	if !f.protobuf {
		return fmt.Appendf(nil, "{\"type\":%q,\"object\":%s}\n", kind, must(json.Marshal(o)))
	}
	e := metav1.WatchEvent{Type: string(kind), Object: runtime.RawExtension{Raw: must(runtime.Encode(protobufSerializer, o))}}
	data := must(e.Marshal())
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...)
}

func must(data []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return data
}
