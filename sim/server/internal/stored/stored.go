// Package stored reads and writes objects in the form that kube-apiserver gives
// them in etcd.
package stored

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/install"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/sim/server"
)

// Prefix starts every key, and CRDPrefix the key of every CRD.
const (
	Prefix    = "/registry/"
	CRDPrefix = Prefix + "apiextensions.k8s.io/customresourcedefinitions/"
)

var (
	proto     = protobuf.NewSerializer(native.Scheme, native.Scheme)
	crdScheme = runtime.NewScheme()
	crdCodecs = serializer.NewCodecFactory(crdScheme)
)

func init() { install.Install(crdScheme) }

// Change decodes one write. A deletion must carry the previous value.
func Change(event *clientv3.Event) (server.Change, error) {
	key, value := string(event.Kv.Key), event.Kv.Value
	change := server.Change{Type: watch.Modified}
	if event.Type == clientv3.EventTypeDelete {
		change.Type, value = watch.Deleted, event.PrevKv.GetValue()
	} else if event.IsCreate() {
		change.Type = watch.Added
	}
	var err error
	if change.Object, err = decode(key, value); err != nil {
		return change, fmt.Errorf("decoding the stored object %s: %w", key, err)
	}
	change.Object.SetResourceVersion(strconv.FormatInt(event.Kv.ModRevision, 10))
	change.Resource, _ = meta.UnsafeGuessKindToResource(change.Object.GetObjectKind().GroupVersionKind())
	// Only the keys of custom resources name their group, and then their plural.
	if rest, custom := strings.CutPrefix(key, Prefix+change.Resource.Group+"/"); custom {
		change.Resource.Resource, _, _ = strings.Cut(rest, "/")
	}
	return change, nil
}

func decode(key string, value []byte) (client.Object, error) {
	if strings.HasPrefix(key, CRDPrefix) {
		return decodeCRD(value)
	}
	if bytes.HasPrefix(value, []byte("{")) {
		object := &unstructured.Unstructured{}
		return object, json.Unmarshal(value, &object.Object)
	}
	decoded, kind, err := proto.Decode(value, nil, nil)
	if err != nil {
		return nil, err
	}
	object, ok := decoded.(client.Object)
	if !ok {
		return nil, fmt.Errorf("%s has no metadata", kind)
	}
	object.GetObjectKind().SetGroupVersionKind(*kind)
	// The server applies these defaults at each read, since a template gets its labels, and a new claim loses its status, after defaulting.
	// The whole of this release's defaulting would be wrong for an envtest of another.
	if job, is := object.(*batchv1.Job); is && len(job.Labels) == 0 {
		job.Labels = job.Spec.Template.Labels
	}
	if claim, is := object.(*corev1.PersistentVolumeClaim); is && claim.Status.Phase == "" {
		claim.Status.Phase = corev1.ClaimPending
	}
	return object, nil
}

// decodeCRD gives v1, since CRDs are stored in a version that is no longer served.
func decodeCRD(value []byte) (client.Object, error) {
	var internal apiextensions.CustomResourceDefinition
	if err := runtime.DecodeInto(crdCodecs.UniversalDecoder(), value, &internal); err != nil {
		return nil, err
	}
	crd, err := crdScheme.UnsafeConvertToVersion(&internal, apiextensionsv1.SchemeGroupVersion)
	if err != nil {
		return nil, err
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd)
	return &unstructured.Unstructured{Object: content}, err
}

// Encode is the stored form of the object of a Change, other than a CRD.
// It clears the object's resourceVersion.
func Encode(object client.Object) ([]byte, error) {
	object.SetResourceVersion("")
	if _, custom := object.(*unstructured.Unstructured); custom {
		return runtime.Encode(unstructured.UnstructuredJSONScheme, object)
	}
	return runtime.Encode(proto, object)
}
