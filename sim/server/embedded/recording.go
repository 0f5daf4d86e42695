package embedded

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/install"
	"github.com/settle/settle/sim/server/internal/stamp"
	"github.com/settle/settle/sim/server/internal/stored"
)

// recording is what a set-up stored. Replaying it with a new seed and time is
// much faster than serving its requests again, and stores the same.
type recording struct {
	now     time.Time
	changes []server.Change
	keys    []string
}

// Outside their metadata, objects of these groups and core resources hold
// nothing that depends on the seed or the time.
var (
	replayableGroups = []string{"admissionregistration.k8s.io", "apiextensions.k8s.io", "apps", "networking.k8s.io", "node.k8s.io", "policy", "rbac.authorization.k8s.io", "scheduling.k8s.io", "storage.k8s.io"}
	replayableCore   = []string{"configmaps", "limitranges", "namespaces", "nodes", "resourcequotas", "secrets", "serviceaccounts"}
)

// record returns nil for a set-up that has to be served each time.
func record(s *apiServer) *recording {
	run := s.run.Load()
	if run.webhookCalls.Load() > 0 {
		return nil
	}
	changes, keys := s.ledger.pending()
	for _, change := range changes {
		resource := change.Resource
		replayable := slices.Contains(replayableGroups, resource.Group) || resource.Group == "" && slices.Contains(replayableCore, resource.Resource)
		if !replayable || change.Type == watch.Deleted || change.Object.GetGenerateName() != "" {
			return nil
		}
	}
	return &recording{run.now(), slices.Clone(changes), slices.Clone(keys)}
}

func (r *recording) replay(ctx context.Context, s *apiServer) error {
	run := s.run.Load()
	later := stamp.Mapping(func(t time.Time) (time.Time, bool) { return run.now(), t.Equal(r.now) })
	uids := map[string]types.UID{}
	for i, change := range r.changes {
		if change.Resource.GroupResource() == install.CRDResource {
			if err := s.crds.announce(ctx, change.Object.GetName()); err != nil {
				return err
			}
			continue
		}
		object := change.Object.DeepCopyObject().(client.Object)
		if change.Type == watch.Added {
			label := identity(change.Resource.Resource, object)
			uids[r.keys[i]] = run.uids.UID(label)
			run.uids.Use(label)
		}
		// A bootstrap object that was merged into keeps its UID and its age.
		if uid, created := uids[r.keys[i]]; created {
			object.SetUID(uid)
			object.SetCreationTimestamp(metav1.NewTime(run.now()))
		}
		later.ManagedFields(object)
		value, err := stored.Encode(object)
		if err != nil {
			return err
		}
		s.store.Put(r.keys[i], value)
	}
	s.ledger.takeChores()
	return nil
}
