package embedded

import (
	"context"
	"fmt"
	"net"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/generic/registry"
	genericserver "k8s.io/apiserver/pkg/server"
	serverstorage "k8s.io/apiserver/pkg/server/storage"
	"k8s.io/client-go/kubernetes"
	"k8s.io/kubernetes/pkg/apis/batch"
	schedulingv1 "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	"k8s.io/kubernetes/pkg/controlplane"
	controlplaneserver "k8s.io/kubernetes/pkg/controlplane/apiserver"
	jobstorage "k8s.io/kubernetes/pkg/registry/batch/job/storage"
	servicestorage "k8s.io/kubernetes/pkg/registry/core/service/storage"
	"k8s.io/kubernetes/plugin/pkg/auth/authorizer/rbac/bootstrappolicy"

	"github.com/settle/settle/sim/server/internal/install"
	"github.com/settle/settle/sim/server/internal/stored"
)

// installBuiltins serves the built-in kinds in front of delegate.
func (s *apiServer) installBuiltins(config controlplane.CompletedConfig, delegate genericserver.DelegationTarget) (*genericserver.GenericAPIServer, error) {
	kube, err := config.ControlPlane.New(controlplaneserver.KubeAPIServer, delegate)
	if err != nil {
		return nil, err
	}
	client, err := kubernetes.NewForConfig(config.ControlPlane.Generic.LoopbackClientConfig)
	if err != nil {
		return nil, err
	}
	providers, err := config.StorageProviders(client)
	if err != nil {
		return nil, err
	}
	if s.addresses, err = newAddresses(config.Extra, &s.run); err != nil {
		return nil, err
	}
	for i, provider := range providers {
		providers[i] = seededProvider{provider, s}
	}
	return kube.GenericAPIServer, kube.InstallAPIs(providers...)
}

// seededProvider seeds the two kinds that draw on chance before they are stored.
type seededProvider struct {
	controlplaneserver.RESTStorageProvider
	server *apiServer
}

func (p seededProvider) NewRESTStorage(enabled serverstorage.APIResourceConfigSource, getter generic.RESTOptionsGetter) (genericserver.APIGroupInfo, error) {
	group, err := p.RESTStorageProvider.NewRESTStorage(enabled, getter)
	if err != nil {
		return group, err
	}
	resources := group.VersionedResourcesStorageMap["v1"]
	if jobs, ok := resources["jobs"].(*jobstorage.REST); ok {
		// A Job's selector is made from its UID.
		jobs.BeginCreate = func(_ context.Context, object runtime.Object, _ *metav1.CreateOptions) (registry.FinishFunc, error) {
			job := object.(*batch.Job)
			job.UID = p.server.run.Load().uids.UID(identity("jobs", job))
			return func(context.Context, bool) {}, nil
		}
	}
	if _, ok := resources["services"].(*servicestorage.REST); ok {
		a := p.server.addresses
		resources["services"], resources["services/status"], _, err = servicestorage.NewREST(getter, a.family, a.ips, a.ports, nil, nil, nil)
	}
	return group, err
}

// bootstrap creates what kube-apiserver's start-up hooks would, and makes that
// the state to which a reset returns.
func (s *apiServer) bootstrap(ctx context.Context, serviceIP net.IP) error {
	client := s.client()
	for _, name := range install.Namespaces {
		if err := install.Namespace(ctx, client, name); err != nil {
			return err
		}
	}
	var err error
	create := func(path string, object any) {
		if err == nil {
			err = client.Do(ctx, http.MethodPost, path, object, nil)
		}
	}
	create("/api/v1/namespaces/default/services", &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "kubernetes", Labels: map[string]string{"component": "apiserver", "provider": "kubernetes"}},
		Spec:       corev1.ServiceSpec{ClusterIP: serviceIP.String(), Ports: []corev1.ServicePort{{Name: "https", Port: 443, TargetPort: intstr.FromInt32(6443)}}},
	})
	for _, class := range schedulingv1.SystemPriorityClasses() {
		create("/apis/scheduling.k8s.io/v1/priorityclasses", class)
	}
	const rbac = "/apis/rbac.authorization.k8s.io/v1"
	for _, role := range append(bootstrappolicy.ClusterRoles(), bootstrappolicy.ControllerRoles()...) {
		create(rbac+"/clusterroles", role)
	}
	for _, binding := range append(bootstrappolicy.ClusterRoleBindings(), bootstrappolicy.ControllerRoleBindings()...) {
		create(rbac+"/clusterrolebindings", binding)
	}
	for namespace, roles := range bootstrappolicy.NamespaceRoles() {
		for _, role := range roles {
			create(rbac+"/namespaces/"+namespace+"/roles", role)
		}
	}
	for namespace, bindings := range bootstrappolicy.NamespaceRoleBindings() {
		for _, binding := range bindings {
			create(rbac+"/namespaces/"+namespace+"/rolebindings", binding)
		}
	}
	if err != nil {
		return fmt.Errorf("creating the bootstrap objects: %w", err)
	}
	// Each run creates these two anew.
	s.store.Delete(stored.Prefix + "serviceaccounts/default/default")
	s.store.Delete(stored.Prefix + "namespaces/default")
	s.ledger.takeOriginals()
	s.addresses.keep()
	return nil
}
