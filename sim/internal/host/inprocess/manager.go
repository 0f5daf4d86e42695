package inprocess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle/settle/sim/internal/host"
)

// leasePeriod stands in for leader election's seconds, whose renewals would be
// nearly all of a run's requests.
const leasePeriod = 30 * 24 * time.Hour

func (p *process) runManager() error {
	operator := p.Operator
	options := manager.Options{Scheme: operator.Scheme}
	if operator.Options != nil {
		operator.Options(&options)
	}
	options.Logger = p.logger()
	options.Controller.Logger = options.Logger
	options.Controller.SkipNameValidation = new(true)
	options.Metrics = metricsserver.Options{BindAddress: "0"}
	options.HealthProbeBindAddress, options.PprofBindAddress = "0", "0"
	options.WebhookServer = webhookServer{p.webhooks}
	options.Cache.NewInformer = p.newInformer(options.Cache.NewInformer, options.Cache.SyncPeriod)
	options.MapperProvider = func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return p.Mapper, nil }
	options.LeaderElectionNamespace = cmp.Or(options.LeaderElectionNamespace, p.Account.Namespace, "default")
	options.LeaseDuration, options.RenewDeadline, options.RetryPeriod = new(3*leasePeriod), new(2*leasePeriod), new(leasePeriod)
	options.LeaderElectionConfig = nil

	config := host.RESTConfig(p)
	config.UserAgent = "operator"
	if operator.Client != nil {
		address := config.Host
		operator.Client(config)
		config.Host, config.Transport = address, p
	}
	// Streaming clients ignore the transport, but they do ask for a proxy.
	config.Proxy = p.prepareStream
	if p.streams != nil {
		config.Host = p.streams.URL
	}
	mgr, err := manager.New(config, options)
	if err != nil {
		return err
	}
	if err := operator.Setup(gatedManager{mgr, p}); err != nil {
		return fmt.Errorf("Setup failed: %w", err) //nolint:staticcheck // Setup is a name
	}
	return cmp.Or(mgr.Start(p.Context), errors.New("its Manager stopped"))
}

// gatedManager hands each controller's queue to the scheduler.
type gatedManager struct {
	manager.Manager
	process *process
}

type (
	requestQueue    = workqueue.TypedRateLimitingInterface[reconcile.Request]
	newRequestQueue = func(string, workqueue.TypedRateLimiter[reconcile.Request]) requestQueue
)

// Add reaches a controller's Do and NewQueue by reflection, as its type is
// internal to controller-runtime. A controller with a request type of its own
// keeps its queue; only its API calls are scheduled.
func (m gatedManager) Add(r manager.Runnable) error {
	if controller := reflect.Indirect(reflect.ValueOf(r)); controller.Kind() == reflect.Struct {
		do, hasDo := field[reconcile.Reconciler](controller, "Do")
		newQueue, hasQueue := field[newRequestQueue](controller, "NewQueue")
		name, hasName := field[string](controller, "Name")
		if hasDo && hasQueue && hasName {
			inner := *do
			*do = reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
				return m.process.reconcile(ctx, request, inner)
			})
			newOwn := *newQueue
			*newQueue = func(queueName string, limiter workqueue.TypedRateLimiter[reconcile.Request]) requestQueue {
				own := newOwn(queueName, limiter)
				defer own.ShutDown()
				_, prioritised := own.(priorityqueue.PriorityQueue[reconcile.Request])
				return m.process.newQueue(*name, limiter, prioritised)
			}
		}
	}
	return m.Manager.Add(r)
}

func field[T any](of reflect.Value, name string) (*T, bool) {
	f := of.FieldByName(name)
	if !f.IsValid() || !f.CanSet() {
		return nil, false
	}
	pointer, ok := f.Addr().Interface().(*T)
	return pointer, ok
}
