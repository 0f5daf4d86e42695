package envtest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/install"
	"github.com/settle/settle/sim/server/internal/stored"
)

// crdState is what a plane remembers of its CRDs, which outlive a run.
type crdState struct {
	settled   map[string]*apiextensionsv1.CustomResourceDefinition
	installed map[string]installedCRD
}

type installedCRD struct {
	digest          [sha256.Size]byte
	resourceVersion string
}

func (p *plane) reset(ctx context.Context, config *install.Config, setup server.Setup) error {
	crds, err := config.CRDsWith(setup.Objects)
	if err != nil {
		return err
	}
	p.webhooks.use(setup.Webhooks)
	if err := p.empty(ctx); err != nil {
		return err
	}
	if err := p.installCRDs(ctx, crds); err != nil {
		return err
	}
	p.journal.takeChanges()
	p.journal.clock.restart(setup.Now)
	// The server would race to create the namespace again, so it stays.
	for _, key := range []string{"namespaces/default", "serviceaccounts/default/default"} {
		if err := p.journal.announce(ctx, stored.Prefix+key); err != nil {
			return err
		}
	}
	p.journal.takeChores()
	for _, object := range slices.Concat(setup.Objects, config.Webhooks) {
		if install.IsCRD(object) {
			err = p.announceCRD(ctx, object.GetName())
		} else {
			err = install.Object(ctx, p.client(), object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *plane) empty(ctx context.Context) error {
	undone, err := p.journal.undo(ctx)
	if err != nil {
		return err
	}
	if err := p.finishWrites(ctx); err != nil || !slices.Contains(undone, stored.Prefix+"ranges/servicenodeports") {
		return err
	}
	// The server checks a dry run against its own copy of the node ports in use,
	// which it reads again only when it allocates one.
	const services = "/api/v1/namespaces/kube-public/services"
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "reset"},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeNodePort, Ports: []corev1.ServicePort{{Port: 1}}},
	}
	if err := p.client().Do(ctx, http.MethodPost, services, service, nil); err != nil {
		return err
	}
	if err := p.client().Do(ctx, http.MethodDelete, services+"/"+service.Name, nil, nil); err != nil {
		return err
	}
	_, err = p.journal.undo(ctx)
	return err
}

func (p *plane) announceCRD(ctx context.Context, name string) error {
	if err := p.journal.announce(ctx, stored.CRDPrefix+name); err != nil {
		return err
	}
	if err := p.finishWrites(ctx); err != nil {
		return err
	}
	p.crds.installed[name] = installedCRD{p.crds.installed[name].digest, p.crds.settled[name].ResourceVersion}
	return nil
}

// installCRDs leaves exactly the wanted CRDs, and touches none that is already right.
func (p *plane) installCRDs(ctx context.Context, wanted []install.CRD) error {
	kept := map[string]installedCRD{}
	for name, present := range p.crds.settled {
		if slices.ContainsFunc(wanted, func(crd install.CRD) bool {
			return crd.Name == name && p.crds.installed[name] == installedCRD{crd.Digest, present.ResourceVersion}
		}) {
			kept[name] = p.crds.installed[name]
		} else if _, err := p.journal.etcd.Delete(ctx, stored.CRDPrefix+name); err != nil {
			return err
		}
	}
	p.crds.installed = kept
	if err := p.finishWrites(ctx); err != nil {
		return err
	}
	for _, crd := range wanted {
		if _, ok := kept[crd.Name]; ok {
			continue
		}
		if err := crd.Create(ctx, p.client()); err != nil {
			return err
		}
		if err := install.Conflict(p.crds.settled[crd.Name]); err != nil {
			return fmt.Errorf("%s: %w", crd.Source, err)
		}
		kept[crd.Name] = installedCRD{crd.Digest, p.crds.settled[crd.Name].ResourceVersion}
	}
	return nil
}

// settleCRDs returns when the server serves exactly the stored CRDs.
func (p *plane) settleCRDs(ctx context.Context) error {
	reader, current := call.Client{Serve: p.send}, map[string]*apiextensionsv1.CustomResourceDefinition{}
	err := call.Await(ctx, "the CRD controllers", func() (bool, error) {
		var list apiextensionsv1.CustomResourceDefinitionList
		if err := reader.Do(ctx, http.MethodGet, install.CRDPath, nil, &list); err != nil {
			return false, err
		}
		clear(current)
		for _, crd := range list.Items {
			if current[crd.Name] = &crd; !install.AtRest(ctx, reader, &crd) {
				return false, nil
			}
		}
		return true, nil
	})
	if err != nil {
		return err
	}
	want := install.Discoverable(p.crds.settled, current)
	p.crds.settled = current
	if err := install.AwaitDiscovery(ctx, reader, want); err != nil {
		return err
	}
	// The controllers' own writes are part of this one.
	err = p.journal.catchUp(ctx)
	p.journal.takeChores()
	return err
}
