package baseline

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/cluster/internal/model"
	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/internal/outside"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// runModels feeds the simulator's own scheduler, kubelet, volumes and namespace deletion from informers. They
// run in a bubble whose clock follows the real one or, if instant is set, skips their delays.
func (c *cluster) runModels(typed informers.SharedInformerFactory, resources []schema.GroupVersionResource, instant bool) {
	bubble, transport := outside.NewBubble(), realTransport{outside.NewLink(nil), must(rest.TransportFor(c.config))}
	inBubble := func(job func()) {
		now := time.Now()
		c.mu.Lock()
		defer c.mu.Unlock()
		if err := bubble.Do(func() { time.Sleep(time.Until(now)); job() }, func() int64 { return 0 }, time.Minute); err != nil {
			panic(err)
		}
	}
	var scheduler *sched.Scheduler
	var models []interface{ Observe(trace.Change) }
	inBubble(func() {
		scheduler = sched.New(0, new(atomic.Int64))
		world := &guest.World{Context: context.Background(), Scheduler: scheduler, Store: c.store, Direct: func(string) *rest.Config {
			return &rest.Config{Host: c.config.Host, Transport: transport, QPS: -1, WarningHandler: rest.NoWarnings{}}
		}}
		model.NewFixtures(world, model.Furniture{}).Prepare("storageclasses")
		models = append(models, model.NewScheduler(world), model.NewKubelet(world), model.NewVolumes(world), model.NewNamespaces(world))
	})
	var nodes corev1.NodeList
	succeed(c, c.client.List(c.ctx, &nodes))
	for _, node := range nodes.Items {
		c.store.Apply(server.Change{Type: watch.Added, Resource: corev1.SchemeGroupVersion.WithResource("nodes"), Object: &node}, "")
	}
	news := c.follow(typed, resources)
	go func() {
		for c.ctx.Err() == nil {
			var pause time.Duration
			inBubble(func() {
				for _, change := range c.unseen {
					for _, m := range models {
						m.Observe(change)
					}
				}
				c.unseen = nil
				if lull, stepped := scheduler.Step(nil); !stepped && instant && !lull.Next.IsZero() {
					time.Sleep(time.Until(lull.Next))
				} else if !stepped {
					pause = time.Until(lull.End(time.Now().Add(time.Second)))
				}
			})
			select {
			case <-news:
			case <-time.After(pause):
			}
		}
	}()
}

// follow keeps the store up to date, and signals each change.
func (c *cluster) follow(typed informers.SharedInformerFactory, resources []schema.GroupVersionResource) <-chan struct{} {
	news := make(chan struct{}, 1)
	observe := func(resource schema.GroupVersionResource, what watch.EventType, object any) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.unseen = append(c.unseen, c.store.Apply(server.Change{Type: what, Resource: resource, Object: object.(client.Object)}, ""))
		c.changes = append(c.changes, time.Now())
		select {
		case news <- struct{}{}:
		default:
		}
	}
	custom := dynamicinformer.NewDynamicSharedInformerFactory(dynamic.NewForConfigOrDie(c.config), 0)
	for _, resource := range resources {
		informer, err := typed.ForResource(resource)
		if err != nil {
			informer = custom.ForResource(resource)
		}
		must(informer.Informer().AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
			AddFunc: func(object any, preexisting bool) {
				if !preexisting {
					observe(resource, watch.Added, object)
				}
			},
			UpdateFunc: func(_, object any) { observe(resource, watch.Modified, object) },
			DeleteFunc: func(object any) { observe(resource, watch.Deleted, object) },
		}))
	}
	typed.Start(c.ctx.Done())
	custom.Start(c.ctx.Done())
	typed.WaitForCacheSync(c.ctx.Done())
	custom.WaitForCacheSync(c.ctx.Done())
	return news
}

// realTransport carries a request out of the bubble, where sockets work.
type realTransport struct {
	link  *outside.Link
	inner http.RoundTripper
}

func (t realTransport) RoundTrip(r *http.Request) (response *http.Response, err error) {
	linkErr := t.link.Do(func(context.Context, server.Server) {
		if response, err = t.inner.RoundTrip(r.Clone(context.Background())); err == nil {
			var body []byte
			body, err = io.ReadAll(response.Body)
			_ = response.Body.Close()
			response.Body = io.NopCloser(bytes.NewReader(body))
		}
	}, nil)
	return response, cmp.Or(linkErr, err)
}
