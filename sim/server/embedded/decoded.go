package embedded

import (
	"reflect"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"
)

// rememberedValues is for each resource.
const rememberedValues = 32

// rememberingCodec copies a stored value that it has decoded before. The server decodes each once to
// answer its write, and again at every read and update, and a copy costs a fraction of that.
type rememberingCodec struct {
	runtime.Codec
	decoded *lru.Cache
	run     *atomic.Pointer[run]
}

type decoded struct {
	object runtime.Object
	kind   *schema.GroupVersionKind
}

// Decode serves storage, which always gives an empty object to fill, and no defaults.
func (c rememberingCodec) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	key := string(data)
	if known, ok := c.decoded.Get(key); ok {
		d := known.(decoded)
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(d.object.DeepCopyObject()).Elem())
		return into, d.kind, nil
	}
	r := c.run.Load()
	calls := r.webhookCalls.Load()
	object, kind, err := c.Codec.Decode(data, defaults, into)
	// A conversion webhook is the operator's, and has to see each read.
	if err == nil && object == into && r.webhookCalls.Load() == calls {
		c.decoded.Add(key, decoded{object.DeepCopyObject(), kind})
	}
	return object, kind, err
}
