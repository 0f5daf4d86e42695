package builtin

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	appsdefaults "k8s.io/kubernetes/pkg/apis/apps/v1"
	batchdefaults "k8s.io/kubernetes/pkg/apis/batch/v1"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/internal/ordered"
	"github.com/settle/settle/sim/trace"
)

// defaults fill in what the controllers take for granted and the fake server leaves out.
var defaults = func() *runtime.Scheme {
	s := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(appsdefaults.RegisterDefaults, batchdefaults.RegisterDefaults, coredefaults.RegisterDefaults)
	if err := builder.AddToScheme(s); err != nil {
		panic(err)
	}
	return s
}()

// mirror is an informer without goroutines or a watch. It is told of each
// change as it is stored, so Kubernetes' controllers never see a stale cache.
type mirror struct {
	// The embedded nil stands for the methods that no controller here calls.
	cache.SharedIndexInformer
	indexer     cache.Indexer
	undefaulted bool
	// newcomers have yet to hear of the objects that exist.
	handlers, newcomers []cache.ResourceEventHandler
}

func newMirror(h *guest.World) *mirror {
	indexer := cache.NewIndexer(cache.DeletionHandlingMetaNamespaceKeyFunc, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
	return &mirror{indexer: ordered.Indexer{Indexer: indexer, Seed: h.Seed}, undefaulted: h.Undefaulted}
}

// apply ignores the indexer's errors, which arise only for objects without a name.
func (m *mirror) apply(c trace.Change) {
	// Controllers do write to cached objects here and there.
	object := c.DeepCopyObject()
	if m.undefaulted {
		defaults.Default(object)
	}
	old, existed, _ := m.indexer.Get(object)
	if c.Type == watch.Deleted {
		_ = m.indexer.Delete(object)
	} else {
		_ = m.indexer.Update(object)
	}
	for _, h := range m.handlers {
		switch {
		case c.Type == watch.Deleted:
			h.OnDelete(object)
		case existed:
			h.OnUpdate(old, object)
		default:
			h.OnAdd(object, false)
		}
	}
}

// introduce waits until a controller is fully built, because its handlers use its listers.
func (m *mirror) introduce() {
	for _, h := range m.newcomers {
		for _, object := range m.indexer.List() {
			h.OnAdd(object, true)
		}
	}
	m.handlers, m.newcomers = append(m.handlers, m.newcomers...), nil
}

func (m *mirror) AddEventHandler(h cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	m.newcomers = append(m.newcomers, h)
	return synced{}, nil
}

func (m *mirror) AddEventHandlerWithResyncPeriod(h cache.ResourceEventHandler, _ time.Duration) (cache.ResourceEventHandlerRegistration, error) {
	return m.AddEventHandler(h)
}

func (m *mirror) AddEventHandlerWithOptions(h cache.ResourceEventHandler, _ cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error) {
	return m.AddEventHandler(h)
}

func (m *mirror) AddIndexers(indexers cache.Indexers) error { return m.indexer.AddIndexers(indexers) }
func (m *mirror) GetIndexer() cache.Indexer                 { return m.indexer }
func (m *mirror) GetStore() cache.Store                     { return m.indexer }
func (m *mirror) GetController() cache.Controller           { return synced{} }
func (m *mirror) HasSynced() bool                           { return true }
func (m *mirror) HasSyncedChecker() cache.DoneChecker       { return synced{} }
func (m *mirror) LastSyncResourceVersion() string           { return m.indexer.LastStoreSyncResourceVersion() }

// synced is a mirror's controller, registration and checker: always up to date.
type synced struct{}

func (synced) Run(<-chan struct{})                   {}
func (synced) RunWithContext(context.Context)        {}
func (synced) HasSynced() bool                       { return true }
func (s synced) HasSyncedChecker() cache.DoneChecker { return s }
func (synced) LastSyncResourceVersion() string       { return "" }
func (synced) Name() string                          { return "mirror" }

func (synced) Done() <-chan struct{} {
	done := make(chan struct{})
	close(done)
	return done
}
