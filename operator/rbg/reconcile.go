package rbg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/defect"
	"github.com/settle/settle/operator/rbg/api/v1alpha1"
)

const (
	// A child that is created and deleted while its watch is down sends no
	// event at all, so each creation is followed up.
	creationFollowUp = 5 * time.Second
	// What admission forbids may be allowed later, and no watch tells when.
	admissionRetry = 10 * time.Minute
)

type reconciler struct {
	client   client.Client
	live     client.Reader
	events   events.EventRecorder
	defects  defect.Set
	settings mountSettings
}

// pass is one reconcile of one group.
type pass struct {
	*reconciler
	group *v1alpha1.RoleBasedGroup

	confirmed bool            // The server has the same spec as the cache.
	ready     map[string]bool // By role.
	counts    map[string]v1alpha1.RoleStatus
	refusals  []string
	again     time.Duration
}

// Reconcile brings one group's children and status up to date.
func (r *reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	group := &v1alpha1.RoleBasedGroup{}
	if err := r.client.Get(ctx, req.NamespacedName, group); err != nil || group.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	for i := range group.Spec.Roles {
		// The CRD defaults these too, but a fake server does not.
		workload := &group.Spec.Roles[i].Workload
		workload.APIVersion, workload.Kind = cmp.Or(workload.APIVersion, "apps/v1"), cmp.Or(workload.Kind, "StatefulSet")
	}
	p := &pass{reconciler: r, group: group, ready: map[string]bool{}, counts: map[string]v1alpha1.RoleStatus{}}
	err := p.run(ctx)
	if err == nil {
		err = p.writeStatus(ctx)
	}
	switch {
	case errors.Is(err, errSuperseded), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return ctrl.Result{}, nil
	case err != nil:
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: p.again}, nil
}

func (p *pass) run(ctx context.Context) error {
	roles, err := validate(p.group.Spec.Roles)
	if err != nil {
		p.refusals = []string{err.Error()}
		return nil
	}
	if err := p.recordRevision(ctx); err != nil {
		return err
	}
	rejected := false
	for _, role := range roles {
		if !supported(role) {
			p.refusals = append(p.refusals, fmt.Sprintf("role %s: workload %s %s is not supported",
				role.Name, role.Workload.APIVersion, role.Workload.Kind))
			continue
		}
		err := p.syncRole(ctx, role)
		if cause, ok := rejection(err); ok {
			rejected = true
			p.refusals = append(p.refusals, fmt.Sprintf("role %s: %s", role.Name, cause))
			if apierrors.IsForbidden(err) && p.again == 0 {
				p.again = admissionRetry
			}
		} else if err != nil {
			return fmt.Errorf("role %s: %w", role.Name, err)
		}
	}
	// A rejected role may be the successor of one that would be pruned.
	if rejected || p.defects[keptWorkload] {
		return nil
	}
	return p.prune(ctx)
}

func (p *pass) syncRole(ctx context.Context, role *v1alpha1.Role) error {
	if err := p.syncDiscovery(ctx, role); err != nil {
		return err
	}
	if role.Workload.Kind == kindStatefulSet {
		if err := p.syncService(ctx, role); err != nil {
			return err
		}
	}
	return p.syncWorkload(ctx, role)
}
