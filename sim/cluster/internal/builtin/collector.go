package builtin

import (
	"context"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/kubernetes/pkg/controller/garbagecollector"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

const (
	collectorActor = "garbage-collector"
	collectorShift = 5 * time.Second
)

// collector runs Kubernetes' garbage collector while there is garbage. In
// between it is stopped, since its tickers would be most of an idle run's cost,
// and it rebuilds its graph at each start as it does in a real cluster.
type collector struct {
	world  *guest.World
	timers *sched.Timers
	// The rest is set while it runs.
	stop    context.CancelFunc
	mirrors map[schema.GroupVersionResource]*mirror
	backlog func() int
}

func newCollector(h *guest.World) *collector {
	return &collector{world: h, timers: sched.NewTimers(h.Scheduler, collectorActor)}
}

func (c *collector) observe(change trace.Change) {
	if change.Resource.Resource == "events" {
		return
	}
	if m := c.mirrors[change.Resource]; m != nil {
		m.apply(change)
		// The graph has a goroutine of its own, which must not race the worker that gets its answer next.
		c.world.Scheduler.Pause(0)
	} else if c.stop != nil || c.makesGarbage(change) {
		c.timers.At("start", time.Now(), c.start)
	}
}

func (c *collector) makesGarbage(change trace.Change) bool {
	if change.Type != watch.Deleted {
		return awaitsCollector(change.Object) || slices.ContainsFunc(change.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
			_, exists := c.world.Store.ByUID(owner.UID)
			return !exists
		})
	}
	return slices.ContainsFunc(c.world.Store.All(), func(o trace.Object) bool {
		return awaitsCollector(o) || slices.ContainsFunc(o.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == change.GetUID() })
	})
}

func awaitsCollector(o trace.Object) bool {
	return o.GetDeletionTimestamp() != nil && slices.ContainsFunc(o.GetFinalizers(), func(f string) bool {
		return f == metav1.FinalizerDeleteDependents || f == metav1.FinalizerOrphanDependents
	})
}

func (c *collector) start() {
	c.halt()
	h := c.world
	objects := slices.DeleteFunc(h.Store.All(), func(o trace.Object) bool { return o.Resource.Resource == "events" })
	c.mirrors = map[schema.GroupVersionResource]*mirror{}
	for _, o := range objects {
		if c.mirrors[o.Resource] == nil {
			c.mirrors[o.Resource] = newMirror(h)
		}
	}
	var ctx context.Context
	ctx, c.stop = context.WithCancel(h.Context)
	client, mapper, kinds := metadata.NewForConfigOrDie(h.Parked(collectorActor)), fixedMapper{h.Mapper}, catalogue{mirrors: c.mirrors}
	started := make(chan struct{})
	close(started)
	graph := garbagecollector.NewDependencyGraphBuilder(ctx, client, mapper, nil, kinds, started)
	deletions, orphans, _ := graph.GetGraphResources()
	toDelete, toOrphan := replaceNodeQueue(h, graph, "attemptToDelete", deletions), replaceNodeQueue(h, graph, "attemptToOrphan", orphans)
	c.backlog = func() int { return toDelete.Backlog() + toOrphan.Backlog() }
	gc, err := garbagecollector.NewComposedGarbageCollector(ctx, clientFor(h, collectorActor), client, mapper, graph)
	if err != nil {
		panic(err) // it has no way to fail
	}
	const never = 365 * 24 * time.Hour
	go gc.Sync(ctx, kinds, never)
	h.Scheduler.Pause(0)
	go gc.Run(ctx, 1, never)
	h.Scheduler.Pause(0)
	for _, m := range c.mirrors {
		m.introduce()
	}
	// Oldest first, so that the graph is built in the same order in every run.
	for _, o := range objects {
		c.mirrors[o.Resource].apply(trace.Change{Type: watch.Added, Object: o})
	}
	c.timers.At("stop", time.Now().Add(collectorShift), c.endShift)
}

// endShift stops the collector unless it is still at work. What it keeps
// retrying, such as an owner of an unknown kind, must not prevent rest.
func (c *collector) endShift() {
	if c.backlog() == 0 {
		c.halt()
	}
}

func (c *collector) halt() {
	if c.stop != nil {
		c.stop()
		c.stop, c.mirrors = nil, nil
		c.timers.Stop("stop")
	}
}

// replaceNodeQueue takes the old queue only to learn the unexported type of its items.
func replaceNodeQueue[N comparable](h *guest.World, graph *garbagecollector.GraphBuilder, name string, _ workqueue.TypedRateLimitingInterface[N]) *sched.Queue[N] {
	queue := newQueue(h, collectorActor, workqueue.DefaultTypedControllerRateLimiter[N](), func(node N) string {
		identity := reflect.ValueOf(node).Elem().FieldByName("identity")
		key := name
		for _, part := range []string{"Kind", "Namespace", "Name", "UID"} {
			key += "/" + identity.FieldByName(part).String()
		}
		return key
	}, nil)
	replaceQueue(graph, name, queue)
	return queue
}

type fixedMapper struct{ meta.RESTMapper }

func (fixedMapper) Reset() {}

// catalogue is the collector's discovery and informer factory, for the kinds that have objects.
type catalogue struct {
	discovery.ServerResourcesInterface
	mirrors map[schema.GroupVersionResource]*mirror
}

func (c catalogue) ServerPreferredResources() (lists []*metav1.APIResourceList, _ error) {
	for resource := range c.mirrors {
		lists = append(lists, &metav1.APIResourceList{
			GroupVersion: resource.GroupVersion().String(),
			APIResources: []metav1.APIResource{{Name: resource.Resource, Verbs: []string{"delete", "list", "watch"}}},
		})
	}
	return lists, nil
}

func (c catalogue) ForResource(resource schema.GroupVersionResource) (informers.GenericInformer, error) {
	return genericMirror{mirror: c.mirrors[resource]}, nil
}

func (catalogue) Start(<-chan struct{}) {}

type genericMirror struct {
	informers.GenericInformer
	mirror *mirror
}

func (g genericMirror) Informer() cache.SharedIndexInformer { return g.mirror }
