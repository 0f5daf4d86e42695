package inprocess

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"

	"github.com/settle/settle/sim/internal/ordered"
)

const defaultSyncPeriod = 10 * time.Hour

type newInformerFunc = func(cache.ListerWatcher, runtime.Object, time.Duration, cache.Indexers) cache.SharedIndexInformer

// informer is a real informer that lists in the seed's order and can be made to resync.
type informer struct {
	cache.SharedIndexInformer
	seed uint64

	mu       sync.Mutex
	handlers []cache.ResourceEventHandler
}

func (p *process) newInformer(inner newInformerFunc, syncPeriod *time.Duration) newInformerFunc {
	if inner == nil {
		inner = cache.NewSharedIndexInformer
	}
	return func(lw cache.ListerWatcher, example runtime.Object, jittered time.Duration, indexers cache.Indexers) cache.SharedIndexInformer {
		// controller-runtime has jittered the period at random.
		period := defaultSyncPeriod
		if syncPeriod != nil {
			period = *syncPeriod
		}
		if (jittered - period).Abs() > period/10 {
			period = jittered // this kind has a period of its own, which is not known here
		}
		i := &informer{SharedIndexInformer: inner(lw, example, period, indexers), seed: p.Seed}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.informers = append(p.informers, i)
		return i
	}
}

func (i *informer) GetIndexer() cache.Indexer {
	return ordered.Indexer{Indexer: i.SharedIndexInformer.GetIndexer(), Seed: i.seed}
}

func (i *informer) AddEventHandler(h cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandlerWithOptions(h, cache.HandlerOptions{})
}

func (i *informer) AddEventHandlerWithOptions(h cache.ResourceEventHandler, options cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error) {
	i.mu.Lock()
	i.handlers = append(i.handlers, h)
	i.mu.Unlock()
	return i.SharedIndexInformer.AddEventHandlerWithOptions(h, options)
}

// Resync runs each informer's handlers in a goroutine, since they may make requests.
func (p *process) Resync() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, i := range p.informers {
		i.mu.Lock()
		handlers := slices.Clone(i.handlers)
		i.mu.Unlock()
		go func() {
			defer p.recoverPanic(nil)
			for _, object := range i.GetIndexer().List() {
				for _, h := range handlers {
					h.OnUpdate(object, object)
				}
			}
		}()
	}
}
