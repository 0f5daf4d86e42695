package baseline

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/controller-manager/pkg/informerfactory"
	"k8s.io/kubernetes/pkg/controller/deployment"
	"k8s.io/kubernetes/pkg/controller/garbagecollector"
	"k8s.io/kubernetes/pkg/controller/replicaset"
	"k8s.io/kubernetes/pkg/controller/statefulset"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/settle/settle/internal/input/subject"
	simcluster "github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/internal/store"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// controllerWorkers is kube-controller-manager's default.
const controllerWorkers = 5

// cluster is stock envtest with an operator and Kubernetes' controllers running freely on it.
type cluster struct {
	testing.TB
	ctx    context.Context
	config *rest.Config
	client client.Client
	outage outage

	// mu guards the store and the models.
	mu    sync.Mutex
	store *store.Store
	// unseen are the changes that the models have yet to be told of.
	unseen []trace.Change
	// changes holds the time at which each change was seen.
	changes []time.Time
}

// start returns a cluster that follows the given resources. If instant is set, Pods start and stop at once.
func start(t testing.TB, s *subject.Subject, profiles []string, resources []schema.GroupVersionResource, instant bool) *cluster {
	log.SetLogger(logr.Discard())
	setup := server.Setup{Now: time.Now()}
	succeed(t, simcluster.New(must(s.ProfilesNamed(profiles))...).Configure(&setup))
	env := &envtest.Environment{CRDs: s.CRDs, BinaryAssetsDirectory: assets(t), ControlPlaneStartTimeout: 2 * time.Minute}
	for _, plugin := range setup.AdmissionPlugins {
		env.ControlPlane.GetAPIServer().Configure().Append("enable-admission-plugins", plugin)
	}
	ctx, cancel := context.WithCancel(logr.NewContext(context.Background(), logr.Discard()))
	c := &cluster{TB: t, ctx: ctx, config: must(env.Start()), store: store.New()}
	t.Cleanup(func() {
		cancel()
		succeed(t, env.Stop())
	})
	c.config.QPS, c.config.WarningHandler = -1, rest.NoWarnings{}
	c.client = must(client.New(c.config, client.Options{}))
	for _, o := range slices.Concat(setup.Objects, s.Installed) {
		err := c.client.Create(ctx, o.DeepCopy())
		if apierrors.IsAlreadyExists(err) {
			err = c.client.Patch(ctx, o.DeepCopy(), client.Merge)
		}
		succeed(t, err)
	}

	protobuf := rest.CopyConfig(c.config)
	protobuf.ContentType = runtime.ContentTypeProtobuf
	kube := kubernetes.NewForConfigOrDie(protobuf)
	typed := informers.NewSharedInformerFactory(kube, 0)
	c.runControllers(kube, typed)
	c.runModels(typed, resources, instant)
	c.runOperator(s)
	return c
}

func assets(t testing.TB) string {
	dir := cmp.Or(os.Getenv("KUBEBUILDER_ASSETS"), "../../../../bin/envtest")
	if _, err := os.Stat(dir); err != nil && os.Getenv("SETTLE_REQUIRE_ENVTEST") == "" {
		t.Skip("needs the envtest binaries: run make envtest")
	}
	return dir
}

func (c *cluster) runControllers(kube kubernetes.Interface, typed informers.SharedInformerFactory) {
	core, apps := typed.Core().V1(), typed.Apps().V1()
	go statefulset.NewStatefulSetController(c.ctx, core.Pods(), apps.StatefulSets(), core.PersistentVolumeClaims(), apps.ControllerRevisions(), kube).Run(c.ctx, controllerWorkers)
	go replicaset.NewReplicaSetController(c.ctx, apps.ReplicaSets(), core.Pods(), kube, replicaset.BurstReplicas).Run(c.ctx, controllerWorkers)
	go must(deployment.NewDeploymentController(c.ctx, apps.Deployments(), apps.ReplicaSets(), core.Pods(), kube)).Run(c.ctx, controllerWorkers)

	metadataClient, started := metadata.NewForConfigOrDie(c.config), make(chan struct{})
	close(started)
	collector := must(garbagecollector.NewGarbageCollector(c.ctx, kube, metadataClient,
		restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(kube.Discovery())), garbagecollector.DefaultIgnoredResources(),
		informerfactory.NewInformerFactory(typed, metadatainformer.NewSharedInformerFactory(metadataClient, 0)), started))
	go collector.Sync(c.ctx, kube.Discovery(), time.Hour)
	go collector.Run(c.ctx, controllerWorkers, time.Minute)
	for !collector.IsSynced(logr.Discard()) {
		time.Sleep(poll)
	}
}

func (c *cluster) runOperator(s *subject.Subject) {
	faulty := rest.CopyConfig(c.config)
	faulty.Wrap(c.outage.wrap)
	mgr := must(manager.New(faulty, manager.Options{
		Scheme: s.Operator.Scheme, Logger: logr.Discard(), Metrics: metrics.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	}))
	succeed(c, s.Operator.Setup(mgr))
	go func() { _ = mgr.Start(c.ctx) }() // an operator that has stopped reaches no expected state
	<-mgr.Elected()
	time.Sleep(quiet) // its controllers are still listing
}

// clear removes what a case left, finalizers or not.
func (c *cluster) clear() {
	for {
		c.mu.Lock()
		left := slices.DeleteFunc(c.store.All(), func(o trace.Object) bool { return !isFollowed(o.Resource) })
		c.mu.Unlock()
		if len(left) == 0 {
			return
		}
		for _, o := range left {
			object := o.DeepCopyObject().(client.Object)
			// What these miss is still in the store at the next turn.
			_ = c.client.Delete(c.ctx, object, client.GracePeriodSeconds(0), client.PropagationPolicy("Background"))
			if object.GetDeletionTimestamp() != nil {
				_ = c.client.Patch(c.ctx, object, mergePatch([]byte(`{"metadata": {"finalizers": null}}`)))
			}
		}
		time.Sleep(10 * poll)
	}
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
