package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	etcdversion "go.etcd.io/etcd/api/v3/version"
	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apiserver"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/endpoints/discovery/aggregated"
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	genericserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/egressselector"
	serverstorage "k8s.io/apiserver/pkg/server/storage"
	"k8s.io/apiserver/pkg/util/openapi"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	aggregatorscheme "k8s.io/kube-aggregator/pkg/apiserver/scheme"
	apiservicerest "k8s.io/kube-aggregator/pkg/registry/apiservice/rest"
	"k8s.io/kubernetes/cmd/kube-apiserver/app"
	"k8s.io/kubernetes/cmd/kube-apiserver/app/options"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/controlplane"
	controlplaneserver "k8s.io/kubernetes/pkg/controlplane/apiserver"
	generatedopenapi "k8s.io/kubernetes/pkg/generated/openapi"
	"k8s.io/kubernetes/pkg/kubeapiserver"

	"github.com/settle/settle/internal/base/scratch"
	"github.com/settle/settle/sim/internal/quiet"
	"github.com/settle/settle/sim/server/internal/memstore"
	"github.com/settle/settle/sim/server/internal/stamp"
)

// apiServer is kube-apiserver put together from its parts. Left out are the
// aggregator's proxy, and every background loop but those that look after CRDs.
type apiServer struct {
	store     *memstore.Store
	ledger    *ledger
	mirrors   *mirrors
	admission *admissionChain
	addresses *addresses
	crds      *crdKeeper
	handler   http.Handler
	run       atomic.Pointer[run]
	plans     map[planKey]*plan
}

func start(ctx context.Context, flags []string) (_ *apiServer, err error) {
	quiet.Logs()
	paceCollector()
	dir, err := scratch.New("server-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	opts, err := completeOptions(ctx, flags, dir)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = listener.Close()
		}
	}()

	s := &apiServer{mirrors: newMirrors(), plans: map[planKey]*plan{}}
	s.ledger = newLedger(s.mirrors)
	s.store = memstore.New(s.ledger.record)
	s.run.Store(newRun(0, stamp.Epoch, nil))
	// The server's own clients, such as the CRD controllers, come in by the listener.
	loopback := &rest.Config{Host: "http://" + listener.Addr().String(), BearerToken: rand.Text(), UserAgent: "kube-apiserver", QPS: -1, DisableCompression: true}
	loopback.ContentType = runtime.ContentTypeProtobuf
	extensions, err := s.assemble(ctx, opts, listener, loopback)
	if err != nil {
		return nil, err
	}
	front := &http.Server{Handler: requireToken(loopback.BearerToken, s.handler), ReadHeaderTimeout: time.Minute}
	go func() { _ = front.Serve(listener) }()
	extensions.GenericAPIServer.RunPostStartHooks(ctx)
	return s, s.bootstrap(ctx, opts.APIServerServiceIP)
}

func (s *apiServer) assemble(ctx context.Context, opts options.CompletedOptions, listener net.Listener, loopback *rest.Config) (*apiextensions.CustomResourceDefinitions, error) {
	generic, storage, err := s.genericConfig(ctx, opts, listener, loopback)
	if err != nil {
		return nil, err
	}
	admissionOptions := opts.Admission.GenericAdmission
	opts.Admission = nil // The stock chain cannot change between runs.
	config, _, initializers, err := app.CreateKubeAPIServerConfig(opts, generic, s.mirrors, storage)
	if err != nil {
		return nil, err
	}
	webhooks := webhookRoute{&s.run}
	if s.admission, err = newAdmissionChain(admissionOptions, generic, s.mirrors, initializers, webhooks, &s.run); err != nil {
		return nil, err
	}
	generic.AdmissionControl = s.admission
	config.ControlPlane.ProxyTransport = &http.Transport{DialContext: neverDial}
	config.KubeletClientConfig.Lookup = func(egressselector.NetworkContext) (utilnet.DialFunc, error) { return neverDial, nil }

	extensionsConfig, err := controlplaneserver.CreateAPIExtensionsConfig(*generic, s.mirrors, initializers, opts.CompletedOptions, 1, webhooks, webhooks.wrap)
	if err != nil {
		return nil, err
	}
	aggregatorConfig, err := controlplaneserver.CreateAggregatorConfig(*generic, opts.CompletedOptions, s.mirrors, webhooks, nil, nil, initializers)
	if err != nil {
		return nil, err
	}
	s.crds = newCRDKeeper(s)
	generic.RESTOptionsGetter = s.inMemory(generic.RESTOptionsGetter)
	extensionsConfig.GenericConfig.RESTOptionsGetter = s.inMemory(extensionsConfig.GenericConfig.RESTOptionsGetter)
	extensionsConfig.ExtraConfig.CRDRESTOptionsGetter = s.crds.counting(s.inMemory(extensionsConfig.ExtraConfig.CRDRESTOptionsGetter))

	extensions, err := extensionsConfig.Complete().New(genericserver.NewEmptyDelegate())
	if err != nil {
		return nil, err
	}
	kube, err := s.installBuiltins(config.Complete(), extensions.GenericAPIServer)
	if err != nil {
		return nil, err
	}
	apiServices := apiservicerest.NewRESTStorage(aggregatorConfig.GenericConfig.MergedResourceConfig, s.inMemory(aggregatorConfig.GenericConfig.RESTOptionsGetter), false)
	if err := kube.InstallAPIGroup(&apiServices); err != nil {
		return nil, err
	}
	s.crds.attach(extensions, kube)
	s.handler = filters(s.rememberDefinitions(route(kube, newSchemas(generic, kube, extensions.GenericAPIServer, s.crds.lister))), generic)
	return extensions, nil
}

// genericConfig stands in for BuildGenericConfig, which makes certificates and
// gives the authorizer informers of its own.
func (s *apiServer) genericConfig(ctx context.Context, opts options.CompletedOptions, listener net.Listener, loopback *rest.Config) (*genericserver.Config, *serverstorage.DefaultStorageFactory, error) {
	c := genericserver.NewConfig(legacyscheme.Codecs)
	if err := opts.GenericServerRunOptions.ApplyTo(c); err != nil {
		return nil, nil, err
	}
	if err := opts.APIEnablement.ApplyTo(c, controlplane.DefaultAPIResourceConfigSource(), legacyscheme.Scheme); err != nil {
		return nil, nil, err
	}
	c.EffectiveVersion = releaseVersion{c.EffectiveVersion}
	c.SecureServing, c.LoopbackClientConfig = &genericserver.SecureServingInfo{Listener: listener}, loopback
	c.EnableProfiling, c.EnableMetrics = false, false
	c.AggregatedDiscoveryGroupManager = aggregated.NewResourceManager("apis")
	c.BuildHandlerChainFunc = func(handler http.Handler, _ *genericserver.Config) http.Handler { return handler }

	definitions := openapi.GetOpenAPIDefinitionsWithoutDisabledFeatures(generatedopenapi.GetOpenAPIDefinitions)
	namer := openapinamer.NewDefinitionNamer(legacyscheme.Scheme, apiextensions.Scheme, aggregatorscheme.Scheme)
	c.OpenAPIConfig, c.OpenAPIV3Config = genericserver.DefaultOpenAPIConfig(definitions, namer), genericserver.DefaultOpenAPIV3Config(definitions, namer)

	opts.Etcd.StorageConfig.Transport.EgressLookup = idleEtcd()
	opts.Etcd.StorageConfig.Transport.TracerProvider = c.TracerProvider
	storageConfig := kubeapiserver.NewStorageFactoryConfigEffectiveVersion(c.EffectiveVersion)
	storageConfig.APIResourceConfig = c.MergedResourceConfig
	storageConfig.DefaultResourceEncoding.SetEffectiveVersion(c.EffectiveVersion)
	storage, err := storageConfig.Complete(opts.Etcd).New()
	if err != nil {
		return nil, nil, err
	}
	if err := opts.Etcd.ApplyWithStorageFactoryTo(storage, c); err != nil {
		return nil, nil, err
	}

	client, err := kubernetes.NewForConfig(loopback)
	if err != nil {
		return nil, nil, err
	}
	// The authenticator only answers TokenReviews.
	if err := opts.Authentication.ApplyTo(ctx, &c.Authentication, c.SecureServing, nil, c.OpenAPIConfig, c.OpenAPIV3Config, client, s.mirrors, c.APIServerID); err != nil {
		return nil, nil, err
	}
	c.Authorization.Authorizer, c.RuleResolver, _, err = controlplaneserver.BuildAuthorizer(ctx, opts.CompletedOptions, nil, c.APIServerID, s.mirrors)
	return c, storage, err
}

// idleEtcd dials, in memory, an etcd that tells its version and nothing else. The
// stock node port allocator and peer leases insist on one, though neither is used.
func idleEtcd() egressselector.Lookup {
	listener := bufconn.Listen(1 << 12)
	etcd := grpc.NewServer()
	etcdserverpb.RegisterMaintenanceServer(etcd, &etcdStatus{})
	go func() { _ = etcd.Serve(listener) }()
	return func(egressselector.NetworkContext) (utilnet.DialFunc, error) {
		return func(ctx context.Context, _, _ string) (net.Conn, error) { return listener.DialContext(ctx) }, nil
	}
}

type etcdStatus struct {
	etcdserverpb.UnimplementedMaintenanceServer
}

func (*etcdStatus) Status(context.Context, *etcdserverpb.StatusRequest) (*etcdserverpb.StatusResponse, error) {
	return &etcdserverpb.StatusResponse{Version: etcdversion.Version}, nil
}

func neverDial(_ context.Context, _, address string) (net.Conn, error) {
	return nil, fmt.Errorf("a simulated cluster has nothing at %s", address)
}
