package embedded

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apiserver"
	crdlisters "k8s.io/apiextensions-apiserver/pkg/client/listers/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/discovery"
	"k8s.io/apiserver/pkg/registry/generic"
	genericserver "k8s.io/apiserver/pkg/server"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/install"
	"github.com/settle/settle/sim/server/internal/stamp"
	"github.com/settle/settle/sim/server/internal/stored"
)

// crdKeeper keeps CRDs from one run to the next, and waits for the server's CRD
// controllers, which are all that works in the background.
type crdKeeper struct {
	server *apiServer
	// reader makes requests that leave no chores.
	reader call.Client
	lister crdlisters.CustomResourceDefinitionLister
	groups discovery.GroupManager

	installed map[string]installedCRD
	// settled is what discovery showed when settle last returned.
	settled map[string]*apiextensionsv1.CustomResourceDefinition
	// built holds each resource whose storage was made since then.
	built sync.Map
}

type installedCRD struct {
	digest          [sha256.Size]byte
	resourceVersion string
}

func newCRDKeeper(s *apiServer) *crdKeeper {
	return &crdKeeper{server: s, reader: call.Client{Serve: s.answer}, installed: map[string]installedCRD{}}
}

func (k *crdKeeper) attach(extensions *apiextensions.CustomResourceDefinitions, kube *genericserver.GenericAPIServer) {
	k.lister, k.groups = extensions.Informers.Apiextensions().V1().CustomResourceDefinitions().Lister(), kube.DiscoveryGroupManager
	version := metav1.GroupVersionForDiscovery{GroupVersion: apiextensionsv1.SchemeGroupVersion.String(), Version: "v1"}
	k.groups.AddGroup(metav1.APIGroup{Name: apiextensionsv1.GroupName, Versions: []metav1.GroupVersionForDiscovery{version}, PreferredVersion: version})
}

type countingGetter struct {
	generic.RESTOptionsGetter
	built *sync.Map
}

func (k *crdKeeper) counting(getter generic.RESTOptionsGetter) generic.RESTOptionsGetter {
	return countingGetter{getter, &k.built}
}

func (g countingGetter) GetRESTOptions(resource schema.GroupResource, example runtime.Object) (generic.RESTOptions, error) {
	g.built.Store(resource, true)
	return g.RESTOptionsGetter.GetRESTOptions(resource, example)
}

// install leaves exactly the wanted CRDs, and touches none that is already right.
func (k *crdKeeper) install(ctx context.Context, wanted []install.CRD) error {
	s, present := k.server, k.server.ledger.crdVersions()
	removed := false
	for name, version := range present {
		if !slices.ContainsFunc(wanted, func(crd install.CRD) bool {
			return crd.Name == name && k.installed[name] == installedCRD{crd.Digest, version}
		}) {
			s.store.Delete(stored.CRDPrefix + name)
			delete(k.installed, name)
			delete(present, name)
			removed = true
		}
	}
	if removed {
		if err := k.settle(ctx); err != nil {
			return err
		}
	}
	for _, crd := range wanted {
		if _, ok := present[crd.Name]; ok {
			continue
		}
		// Nothing of the run may show in a CRD, which later runs will see.
		s.run.Store(newRun(binary.BigEndian.Uint64(crd.Digest[:]), stamp.Epoch, nil))
		if err := crd.Create(ctx, s.client()); err != nil {
			return err
		}
		if err := install.Conflict(k.settled[crd.Name]); err != nil {
			return fmt.Errorf("%s: %w", crd.Source, err)
		}
		k.installed[crd.Name] = installedCRD{crd.Digest, k.settled[crd.Name].ResourceVersion}
	}
	return nil
}

// announce shows an installed CRD in Changes as if it had just been created.
func (k *crdKeeper) announce(ctx context.Context, name string) error {
	s, key := k.server, stored.CRDPrefix+name
	s.store.Touch(key)
	s.ledger.announce(key)
	k.installed[name] = installedCRD{k.installed[name].digest, s.ledger.crdVersions()[name]}
	_, err := k.awaitControllers(ctx)
	return err
}

// settle returns when the server serves exactly the stored CRDs.
func (k *crdKeeper) settle(ctx context.Context) error {
	current, err := k.awaitControllers(ctx)
	if err != nil {
		return err
	}
	want := install.Discoverable(k.settled, current)
	for name, crd := range current {
		if old := k.settled[name]; old != nil && old.UID == crd.UID && old.Generation != crd.Generation && crd.DeletionTimestamp == nil && install.Conflict(crd) == nil {
			if err := k.awaitStorage(ctx, crd); err != nil {
				return err
			}
		}
	}
	if err := install.AwaitDiscovery(ctx, k.reader, want); err != nil {
		return err
	}
	k.settled = current
	k.server.admission.mapper.Reset()
	return k.listGroups(ctx, want)
}

func (k *crdKeeper) awaitControllers(ctx context.Context) (map[string]*apiextensionsv1.CustomResourceDefinition, error) {
	current := map[string]*apiextensionsv1.CustomResourceDefinition{}
	err := call.Await(ctx, "the CRD controllers", func() (bool, error) {
		crds, err := k.lister.List(labels.Everything())
		versions := map[string]string{}
		clear(current)
		for _, crd := range crds {
			if !install.AtRest(ctx, k.reader, crd) {
				return false, nil
			}
			current[crd.Name], versions[crd.Name] = crd, crd.ResourceVersion
		}
		return maps.Equal(versions, k.server.ledger.crdVersions()), err
	})
	k.server.ledger.settleCRDs()
	return current, err
}

// awaitStorage waits for the server to drop the storage that it made from an
// older schema. A request then makes it anew.
func (k *crdKeeper) awaitStorage(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) error {
	served := install.Served(crd)
	if len(served) == 0 {
		return nil
	}
	k.built.Delete(served[0].GroupResource())
	return call.Await(ctx, "the new schema of "+crd.Name, func() (bool, error) {
		// Only the routing of this request matters, not its answer.
		_ = k.reader.Do(ctx, http.MethodGet, install.Root(served[0].GroupVersion())+"/"+served[0].Resource+"?fieldSelector=metadata.name=-", nil, nil)
		_, built := k.built.Load(served[0].GroupResource())
		return built, nil
	})
}

// listGroups does the aggregator's job of adding the groups of CRDs to the older form of /apis.
func (k *crdKeeper) listGroups(ctx context.Context, resources map[schema.GroupVersionResource]bool) error {
	served := map[string]bool{}
	for resource, wanted := range resources {
		if !native.Scheme.IsGroupRegistered(resource.Group) {
			served[resource.Group] = served[resource.Group] || wanted
		}
	}
	for _, name := range slices.Sorted(maps.Keys(served)) {
		k.groups.RemoveGroup(name)
		if !served[name] {
			continue
		}
		var group metav1.APIGroup
		if err := k.reader.Do(ctx, http.MethodGet, "/apis/"+name, nil, &group); err != nil {
			return err
		}
		group.TypeMeta = metav1.TypeMeta{}
		k.groups.AddGroup(group)
	}
	return nil
}
