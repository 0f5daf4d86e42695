package embedded

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/install"
)

// plan is what one Setup comes to on one handle, whatever its seed and time.
type plan struct {
	crds []install.CRD
	// recording is nil until the set-up has been served once and can be replayed.
	recording *recording
}

type planKey struct {
	config *install.Config
	setup  [sha256.Size]byte
}

// maxPlans bounds the set-ups that are remembered.
const maxPlans = 64

func (s *apiServer) reset(ctx context.Context, config *install.Config, setup server.Setup) error {
	p, err := s.planFor(config, setup)
	if err != nil {
		return err
	}
	if err := s.empty(ctx, p.crds); err != nil {
		return err
	}
	if err := s.admission.enable(setup.AdmissionPlugins); err != nil {
		return err
	}
	r := newRun(setup.Seed, setup.Now, setup.Webhooks)
	s.run.Store(r)
	defer r.begin(setup.Lean)
	if p.recording != nil {
		return p.recording.replay(ctx, s)
	}
	if err := s.populate(ctx, slices.Concat(setup.Objects, config.Webhooks)); err != nil {
		return err
	}
	p.recording = record(s)
	return nil
}

func (s *apiServer) planFor(config *install.Config, setup server.Setup) (*plan, error) {
	digest := sha256.New()
	content := []any{setup.AdmissionPlugins}
	for _, object := range setup.Objects {
		content = append(content, object.Object)
	}
	if err := json.NewEncoder(digest).Encode(content); err != nil {
		return nil, fmt.Errorf("the objects to install: %w", err)
	}
	key := planKey{config, [sha256.Size]byte(digest.Sum(nil))}
	if known := s.plans[key]; known != nil {
		return known, nil
	}
	crds, err := config.CRDsWith(setup.Objects)
	if err != nil {
		return nil, err
	}
	if len(s.plans) >= maxPlans {
		clear(s.plans)
	}
	s.plans[key] = &plan{crds: crds}
	return s.plans[key], nil
}

// empty undoes the last run by further writes, so that revisions only grow.
func (s *apiServer) empty(ctx context.Context, crds []install.CRD) error {
	originals := s.ledger.takeOriginals()
	for _, key := range slices.Sorted(maps.Keys(originals)) {
		if value := originals[key]; value != nil {
			s.store.Put(key, value)
		} else {
			s.store.Delete(key)
		}
	}
	s.ledger.takeOriginals()
	s.ledger.takeChores()
	if err := s.crds.install(ctx, crds); err != nil {
		return err
	}
	s.store.Compact(s.store.Revision())
	if _, err := s.ledger.takeChanges(); err != nil {
		return err
	}
	return s.addresses.reset()
}

func (s *apiServer) populate(ctx context.Context, objects []*unstructured.Unstructured) error {
	if err := install.Namespace(ctx, s.client(), metav1.NamespaceDefault); err != nil {
		return err
	}
	for _, object := range objects {
		var err error
		if install.IsCRD(object) {
			err = s.crds.announce(ctx, object.GetName())
		} else {
			err = install.Object(ctx, s.client(), object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
