package rbg

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/internal/podspec"
)

const keptRevisions = 5

// recordRevision keeps a history of the roles' templates. A revision is named
// after its content, so that a repeated pass cannot record it twice.
func (p *pass) recordRevision(ctx context.Context) error {
	digests := map[string]string{}
	for _, role := range p.group.Spec.Roles {
		digests[role.Name] = role.Workload.Kind + "/" + podspec.Digest(role.Template)
	}
	group, digest := fit(p.group.Name, maxLabel), hash(digests)
	current := &appsv1.ControllerRevision{}
	if err := p.load(ctx, group+"-"+digest, current); err != nil {
		return err
	}
	loaded := current.DeepCopy()

	older, err := p.owned(ctx, &appsv1.ControllerRevisionList{})
	if err != nil {
		return err
	}
	older = slices.DeleteFunc(older, func(o client.Object) bool { return o.GetName() == current.Name })
	number := func(o client.Object) int64 { return o.(*appsv1.ControllerRevision).Revision }
	slices.SortStableFunc(older, func(a, b client.Object) int { return cmp.Compare(number(b), number(a)) })

	current.Revision = max(current.Revision, 1)
	if len(older) > 0 {
		current.Revision = max(current.Revision, number(older[0])+1)
	}
	current.Labels = labels.Merge(current.Labels, labels.Set{nameLabel: group, revisionLabel: digest})
	if !exists(current) {
		// Data is immutable, and an update passes it through a map, which sorts its keys.
		sorted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&p.group.Spec)
		if err != nil {
			return err
		}
		if current.Data.Raw, err = json.Marshal(sorted); err != nil {
			return err
		}
	}
	if err := p.save(ctx, loaded, current); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	for _, revision := range older[min(len(older), keptRevisions-1):] {
		if err := p.remove(ctx, revision); err != nil {
			return err
		}
	}
	return nil
}
