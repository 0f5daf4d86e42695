package embedded

import (
	"context"
	"slices"
	"sync/atomic"

	"go.etcd.io/etcd/client/v3/kubernetes"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/etcd3"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	plaintext "k8s.io/apiserver/pkg/storage/value/encrypt/identity"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/lru"

	"github.com/settle/settle/sim/server/internal/install"
	"github.com/settle/settle/sim/server/internal/stamp"
)

// memoryGetter gives every resource the stock etcd storage, on the memory store.
type memoryGetter struct {
	stock  generic.RESTOptionsGetter
	client *kubernetes.Client
	run    *atomic.Pointer[run]
}

func (s *apiServer) inMemory(stock generic.RESTOptionsGetter) generic.RESTOptionsGetter {
	return memoryGetter{stock, s.store.Client(), &s.run}
}

func (g memoryGetter) GetRESTOptions(resource schema.GroupResource, example runtime.Object) (generic.RESTOptions, error) {
	options, err := g.stock.GetRESTOptions(resource, example)
	options.Decorator, options.CountMetricPollPeriod, options.DeleteCollectionWorkers = g.newStorage, 0, 1
	return options, err
}

func (g memoryGetter) newStorage(config *storagebackend.ConfigForResource, prefix string, _ func(runtime.Object) (string, error), newObject, newList func() runtime.Object,
	_ storage.AttrFunc, _ storage.IndexerFuncs, _ *cache.Indexers,
) (storage.Interface, factory.DestroyFunc, error) {
	versioner, codec := storage.APIObjectVersioner{}, rememberingCodec{config.Codec, lru.New(rememberedValues), g.run}
	store, err := etcd3.New(g.client, nil, config.Codec, newObject, newList, config.Prefix, prefix, config.GroupResource,
		plaintext.NewEncryptCheckTransformer(), config.LeaseManagerConfig, etcd3.NewDefaultDecoder(codec, versioner), versioner)
	if err != nil {
		return nil, nil, err
	}
	return stampingStorage{store, config.GroupResource, g.run}, store.Close, nil
}

// stampingStorage replaces the real times and the random UID in what is written.
type stampingStorage struct {
	storage.Interface
	resource schema.GroupResource
	run      *atomic.Pointer[run]
}

func (s stampingStorage) Create(ctx context.Context, key string, object, out runtime.Object, ttl uint64) error {
	accessor, err := meta.Accessor(object)
	if err != nil {
		return err
	}
	r, label := s.run.Load(), identity(s.resource.Resource, accessor)
	accessor.SetUID(r.uids.UID(label))
	r.stamp(s.resource, accessor, stamp.Deletion{})
	if err := s.Interface.Create(ctx, key, object, out, ttl); err != nil {
		return err
	}
	r.uids.Use(label)
	return nil
}

func (s stampingStorage) GuaranteedUpdate(ctx context.Context, key string, out runtime.Object, ignoreNotFound bool, preconditions *storage.Preconditions, update storage.UpdateFunc, cached runtime.Object) error {
	r, created := s.run.Load(), ""
	err := s.Interface.GuaranteedUpdate(ctx, key, out, ignoreNotFound, preconditions, func(old runtime.Object, response storage.ResponseMeta) (runtime.Object, *uint64, error) {
		accessor, err := meta.Accessor(old)
		if err != nil {
			return nil, nil, err
		}
		// A deletion modifies old in place.
		deletion, existed := stamp.DeletionOf(accessor), accessor.GetUID() != ""
		object, ttl, err := update(old, response)
		if err == nil {
			accessor, err = meta.Accessor(object)
		}
		if err != nil {
			return nil, nil, err
		}
		if created = ""; !existed {
			created = identity(s.resource.Resource, accessor)
			accessor.SetUID(r.uids.UID(created))
		}
		r.stamp(s.resource, accessor, deletion)
		noteUpdate(ctx, r, key, accessor)
		return object, ttl, nil
	}, cached)
	if err == nil && created != "" {
		r.uids.Use(created)
	}
	return err
}

// stamp puts an object in virtual time. before is its deletion ahead of this write.
func (r *run) stamp(resource schema.GroupResource, object metav1.Object, before stamp.Deletion) {
	if resource == install.CRDResource {
		// The server makes a create wait 2 s unless the CRD was established before the real present.
		stamp.RealTo(stamp.Epoch).Status(object)
	}
	if r.lean.Load() && !slices.ContainsFunc(object.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Operation == metav1.ManagedFieldsOperationApply }) {
		// The server tracks no update of an object without them, and an apply makes up for the past.
		object.SetManagedFields(nil)
	}
	stamp.RealTo(r.now()).All(object)
	if after := stamp.DeletionOf(object); !after.Due.IsZero() {
		before.Next(after.Grace, r.now()).Apply(object)
	}
}
