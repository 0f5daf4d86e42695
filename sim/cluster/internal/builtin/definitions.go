package builtin

import (
	"context"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/scale"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/kubernetes/pkg/controller/certificates/rootcacertpublisher"
	"k8s.io/kubernetes/pkg/controller/cronjob"
	"k8s.io/kubernetes/pkg/controller/daemon"
	"k8s.io/kubernetes/pkg/controller/deployment"
	"k8s.io/kubernetes/pkg/controller/disruption"
	"k8s.io/kubernetes/pkg/controller/endpoint"
	"k8s.io/kubernetes/pkg/controller/endpointslice"
	"k8s.io/kubernetes/pkg/controller/job"
	"k8s.io/kubernetes/pkg/controller/replicaset"
	"k8s.io/kubernetes/pkg/controller/statefulset"
	"k8s.io/kubernetes/pkg/controller/ttlafterfinished"
	"k8s.io/kubernetes/pkg/controller/volume/ephemeral"

	"github.com/settle/settle/sim/internal/guest"
)

const disruptionActor = "disruption-controller"

type runner interface {
	Run(ctx context.Context, workers int)
}

type definition struct {
	actor, queue string
	// backoff is the queue's first delay, where it is not client-go's default.
	backoff time.Duration
	build   func(context.Context, informers.SharedInformerFactory, kubernetes.Interface) (runner, error)
}

// definitions has each controller by the resource or the feature that starts it.
func definitions(h *guest.World) map[string]definition {
	type factory = informers.SharedInformerFactory
	return map[string]definition{
		"statefulsets.apps": {"statefulset-controller", "queue", 0, func(ctx context.Context, f factory, client kubernetes.Interface) (runner, error) {
			core, apps := f.Core().V1(), f.Apps().V1()
			return statefulset.NewStatefulSetController(ctx, core.Pods(), apps.StatefulSets(), core.PersistentVolumeClaims(), apps.ControllerRevisions(), client), nil
		}},
		"deployments.apps": {"deployment-controller", "queue", 0, func(ctx context.Context, f factory, client kubernetes.Interface) (runner, error) {
			return deployment.NewDeploymentController(ctx, f.Apps().V1().Deployments(), f.Apps().V1().ReplicaSets(), f.Core().V1().Pods(), client)
		}},
		"replicasets.apps": {"replicaset-controller", "queue", 0, func(ctx context.Context, f factory, client kubernetes.Interface) (runner, error) {
			return replicaset.NewReplicaSetController(ctx, f.Apps().V1().ReplicaSets(), f.Core().V1().Pods(), client, replicaset.BurstReplicas), nil
		}},
		"daemonsets.apps": {"daemonset-controller", "queue", 0, func(ctx context.Context, f factory, client kubernetes.Interface) (runner, error) {
			core, apps := f.Core().V1(), f.Apps().V1()
			return daemon.NewDaemonSetsController(ctx, apps.DaemonSets(), apps.ControllerRevisions(), core.Pods(), core.Nodes(), client, flowcontrol.NewBackOff(time.Second, 15*time.Minute))
		}},
		"jobs.batch": {"job-controller", "queue", job.DefaultJobApiBackOff, func(ctx context.Context, f factory, client kubernetes.Interface) (runner, error) {
			return job.NewController(ctx, client, f.Core().V1().Pods(), f.Batch().V1().Jobs(), nil, nil)
		}},
		timeToLive: {"ttl-after-finished-controller", "queue", 0, func(ctx context.Context, f factory, client kubernetes.Interface) (runner, error) {
			return ttlafterfinished.New(ctx, f.Batch().V1().Jobs(), client), nil
		}},
		"cronjobs.batch": {"cronjob-controller", "queue", 0, func(ctx context.Context, f factory, client kubernetes.Interface) (runner, error) {
			return cronjob.NewControllerV2(ctx, f.Batch().V1().Jobs(), f.Batch().V1().CronJobs(), client)
		}},
		ephemeralVolumes: {"ephemeral-volume-controller", "queue", 0, func(ctx context.Context, f factory, client kubernetes.Interface) (runner, error) {
			return ephemeral.NewController(ctx, client, f.Core().V1().Pods(), f.Core().V1().PersistentVolumeClaims())
		}},
		damagedCA: {"root-ca-cert-publisher", "queue", 0, func(_ context.Context, f factory, client kubernetes.Interface) (runner, error) {
			return rootcacertpublisher.NewPublisher(f.Core().V1().ConfigMaps(), f.Core().V1().Namespaces(), client, []byte(rootCertificate))
		}},
		"endpointslices.discovery.k8s.io": {"endpointslice-controller", "serviceQueue", time.Second, func(ctx context.Context, f factory, client kubernetes.Interface) (runner, error) {
			const endpointsPerSlice = 100
			core := f.Core().V1()
			return endpointslice.NewController(ctx, core.Pods(), core.Services(), core.Nodes(), f.Discovery().V1().EndpointSlices(), endpointsPerSlice, client, 0), nil
		}},
		"endpoints": {"endpoint-controller", "queue", 0, func(ctx context.Context, f factory, client kubernetes.Interface) (runner, error) {
			core := f.Core().V1()
			return endpoint.NewEndpointController(ctx, core.Pods(), core.Services(), core.Endpoints(), client, 0), nil
		}},
		"poddisruptionbudgets.policy": {disruptionActor, "queue", 0, func(ctx context.Context, f factory, client kubernetes.Interface) (runner, error) {
			scales, err := scale.NewForConfig(h.Parked(disruptionActor), h.Mapper, dynamic.LegacyAPIPathResolverFunc, scale.NewDiscoveryScaleKindResolver(client.Discovery()))
			core, apps := f.Core().V1(), f.Apps().V1()
			return disruption.NewDisruptionController(ctx, core.Pods(), f.Policy().V1().PodDisruptionBudgets(), core.ReplicationControllers(),
				apps.ReplicaSets(), apps.Deployments(), apps.StatefulSets(), client, h.Mapper, scales, client.Discovery()), err
		}},
	}
}
