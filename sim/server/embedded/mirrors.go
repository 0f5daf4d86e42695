package embedded

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/sim/server"
)

// mirrors is the informer factory of admission and authorization. Its informers
// are updated within the write itself, so they never lag.
type mirrors struct {
	informers.SharedInformerFactory
	byType map[reflect.Type]*mirror
}

func newMirrors() *mirrors {
	m := &mirrors{informers.NewSharedInformerFactory(nil, 0), map[reflect.Type]*mirror{}}
	for _, known := range native.Scheme.AllKnownTypes() {
		example := reflect.New(known).Interface().(runtime.Object)
		if _, stored := example.(metav1.Object); stored {
			m.InformerFor(example, func(kubernetes.Interface, time.Duration) cache.SharedIndexInformer {
				informer := newMirror(example)
				m.byType[reflect.TypeOf(example)] = informer
				return informer
			})
		}
	}
	return m
}

func (m *mirrors) of(example runtime.Object) *mirror { return m.byType[reflect.TypeOf(example)] }

// Start has nothing to start.
func (*mirrors) Start(<-chan struct{}) {}

func (m *mirrors) apply(change server.Change) {
	if informer := m.of(change.Object); informer != nil {
		informer.apply(change)
	}
}

// mirror is an informer that is always in sync and calls its handlers at once.
type mirror struct {
	cache.SharedIndexInformer // never run
	writes                    atomic.Int64

	mu       sync.Mutex
	handlers []cache.ResourceEventHandler
}

func newMirror(example runtime.Object) *mirror {
	return &mirror{SharedIndexInformer: cache.NewSharedIndexInformer(nil, example, 0, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})}
}

func (m *mirror) apply(change server.Change) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// The indexer fails only on an object without metadata.
	indexer := m.SharedIndexInformer.GetIndexer()
	old, existed, _ := indexer.Get(change.Object)
	if change.Type == watch.Deleted {
		_ = indexer.Delete(change.Object)
	} else {
		_ = indexer.Update(change.Object)
	}
	m.writes.Add(1)
	for _, handler := range m.handlers {
		switch {
		case change.Type == watch.Deleted:
			handler.OnDelete(change.Object)
		case existed:
			handler.OnUpdate(old, change.Object)
		default:
			handler.OnAdd(change.Object, false)
		}
	}
}

func (m *mirror) hasAnyIn(namespace string) bool {
	keys, _ := m.GetIndexer().IndexKeys(cache.NamespaceIndex, namespace)
	return len(keys) > 0
}

func (m *mirror) isEmpty() bool { return len(m.GetIndexer().ListKeys()) == 0 }

func (m *mirror) hasHandler() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.handlers) > 0
}

func (m *mirror) AddEventHandler(handler cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.handlers = append(m.handlers, handler)
	for _, object := range m.GetIndexer().List() {
		handler.OnAdd(object, true)
	}
	return m, nil
}

func (m *mirror) AddEventHandlerWithResyncPeriod(handler cache.ResourceEventHandler, _ time.Duration) (cache.ResourceEventHandlerRegistration, error) {
	return m.AddEventHandler(handler)
}

func (m *mirror) AddEventHandlerWithOptions(handler cache.ResourceEventHandler, _ cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error) {
	return m.AddEventHandler(handler)
}

// RemoveEventHandler keeps the handler: only a policy plugin stops, and its informers go with it.
func (*mirror) RemoveEventHandler(cache.ResourceEventHandlerRegistration) error { return nil }

func (m *mirror) GetIndexer() cache.Indexer         { return sortedIndexer{m.SharedIndexInformer.GetIndexer()} }
func (*mirror) Run(<-chan struct{})                 {}
func (*mirror) RunWithContext(context.Context)      {}
func (*mirror) HasSynced() bool                     { return true }
func (*mirror) HasSyncedChecker() cache.DoneChecker { return alreadyDone{} }

type alreadyDone struct{}

func (alreadyDone) Name() string { return "mirror" }

func (alreadyDone) Done() <-chan struct{} {
	done := make(chan struct{})
	close(done)
	return done
}

// sortedIndexer lists by name, since map order would decide between two LimitRanges.
type sortedIndexer struct{ cache.Indexer }

func (i sortedIndexer) List() []any { return byName(i.Indexer.List()) }

func (i sortedIndexer) Index(index string, object any) ([]any, error) {
	objects, err := i.Indexer.Index(index, object)
	return byName(objects), err
}

func (i sortedIndexer) ByIndex(index, value string) ([]any, error) {
	objects, err := i.Indexer.ByIndex(index, value)
	return byName(objects), err
}

func byName(objects []any) []any {
	slices.SortFunc(objects, func(a, b any) int {
		x, y := a.(metav1.Object), b.(metav1.Object)
		return cmp.Or(cmp.Compare(x.GetNamespace(), y.GetNamespace()), cmp.Compare(x.GetName(), y.GetName()))
	})
	return objects
}
