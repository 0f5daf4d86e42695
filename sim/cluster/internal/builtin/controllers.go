// Package builtin runs Kubernetes' own controllers under the scheduler.
package builtin

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

// workers is how many keys a controller can be in the middle of at once.
const workers = 3

// Controllers starts each controller when its kind first appears.
type Controllers struct {
	world     *guest.World
	factory   informers.SharedInformerFactory
	mirrors   map[string]*mirror
	started   map[string]bool
	collector *collector
}

// New returns the controllers of one run, none of them started.
func New(h *guest.World) *Controllers {
	c := &Controllers{
		world: h, factory: informers.NewSharedInformerFactory(nil, 0),
		mirrors: map[string]*mirror{}, started: map[string]bool{}, collector: newCollector(h),
	}
	for resource, example := range map[string]runtime.Object{
		"pods": &corev1.Pod{}, "persistentvolumeclaims": &corev1.PersistentVolumeClaim{}, "nodes": &corev1.Node{}, "services": &corev1.Service{},
		"statefulsets.apps": &appsv1.StatefulSet{}, "deployments.apps": &appsv1.Deployment{}, "replicasets.apps": &appsv1.ReplicaSet{},
		"daemonsets.apps": &appsv1.DaemonSet{}, "controllerrevisions.apps": &appsv1.ControllerRevision{},
		"jobs.batch": &batchv1.Job{}, "endpointslices.discovery.k8s.io": &discoveryv1.EndpointSlice{}, "endpoints": &corev1.Endpoints{}, //nolint:staticcheck // operators still read them
		"cronjobs.batch": &batchv1.CronJob{}, "configmaps": &corev1.ConfigMap{}, "namespaces": &corev1.Namespace{},
		"poddisruptionbudgets.policy": &policyv1.PodDisruptionBudget{}, "replicationcontrollers": &corev1.ReplicationController{},
	} {
		m := newMirror(h)
		c.mirrors[resource] = m
		c.factory.InformerFor(example, func(kubernetes.Interface, time.Duration) cache.SharedIndexInformer { return m })
	}
	return c
}

// Observe passes a change to the controllers.
func (c *Controllers) Observe(change trace.Change) {
	resource := change.Resource.GroupResource().String()
	if m := c.mirrors[resource]; m != nil {
		m.apply(change)
		c.start(resource)
		c.start(featureOf(change))
	}
	c.collector.observe(change)
}

// The features that start a controller, besides a resource.
const (
	timeToLive       = "a Job's time to live"
	ephemeralVolumes = "ephemeral volumes"
	damagedCA        = "a change to the root CA"
)

func featureOf(change trace.Change) string {
	switch o := change.Object.Object.(type) {
	case *batchv1.Job:
		if o.Spec.TTLSecondsAfterFinished != nil {
			return timeToLive
		}
	case *corev1.Pod:
		if slices.ContainsFunc(o.Spec.Volumes, func(v corev1.Volume) bool { return v.Ephemeral != nil }) {
			return ephemeralVolumes
		}
	case *corev1.ConfigMap:
		if o.Name == guest.RootCA && change.Old != nil {
			return damagedCA
		}
	}
	return ""
}

// Prepare starts a controller of endpoints once somebody looks at its work,
// which few operators do.
func (c *Controllers) Prepare(resource string) {
	switch resource {
	case "endpointslices":
		c.start("endpointslices.discovery.k8s.io")
	case "endpoints":
		c.start(resource)
	}
}

func (c *Controllers) start(resource string) {
	if c.started[resource] {
		return
	}
	c.started[resource] = true
	d, ok := definitions(c.world)[resource]
	if !ok {
		return
	}
	controller, err := d.build(c.world.Context, c.factory, clientFor(c.world, d.actor))
	if err != nil {
		panic(err) // only a change in Kubernetes' constructors can cause this
	}
	limiter := workqueue.DefaultTypedControllerRateLimiter[string]()
	if d.backoff > 0 {
		limiter = workqueue.NewTypedItemExponentialFailureRateLimiter[string](d.backoff, 1000*time.Second)
	}
	var open func() bool
	if resource == "cronjobs.batch" {
		// A schedule never ends, so it would keep the cluster from resting.
		open = func() bool { return !c.world.Settling() }
	}
	replaceQueue(controller, d.queue, newQueue(c.world, d.actor, limiter, func(key string) string { return key }, open))
	for _, m := range c.mirrors {
		m.introduce()
	}
	go controller.Run(c.world.Context, workers)
}

func clientFor(h *guest.World, actor string) kubernetes.Interface {
	config := h.Parked(actor)
	config.ContentType = runtime.ContentTypeProtobuf
	return kubernetes.NewForConfigOrDie(config)
}
