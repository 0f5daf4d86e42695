package rbg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/operator/rbg/api/v1alpha1"
)

// rejection returns the cause if err is the server's verdict on the user's spec.
func rejection(err error) (string, bool) {
	var verdict *apierrors.StatusError
	if !errors.As(err, &verdict) {
		return "", false
	}
	if apierrors.IsForbidden(err) {
		return verdict.Error(), !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
	}
	if !apierrors.IsInvalid(err) || verdict.ErrStatus.Details == nil {
		return verdict.Error(), apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsRequestEntityTooLargeError(err)
	}
	var causes []string
	for _, cause := range verdict.ErrStatus.Details.Causes {
		if cause.Field == "spec.selector" {
			return "", false // The selector is ours, not the user's.
		}
		causes = append(causes, cause.Field+": "+cause.Message)
	}
	slices.Sort(causes) // The server reports bad labels in map order.
	return strings.Join(causes, ", "), true
}

func (p *pass) readyCondition() metav1.Condition {
	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, ObservedGeneration: p.group.Generation}
	roles := p.group.Spec.Roles
	waiting := slices.IndexFunc(roles, func(role v1alpha1.Role) bool { return !p.ready[role.Name] })
	switch {
	case len(p.refusals) > 0:
		ready.Reason, ready.Message = "InvalidSpec", strings.Join(p.refusals, "; ")
	case waiting >= 0:
		ready.Reason, ready.Message = "RoleNotReady", fmt.Sprintf("role %s is not ready", roles[waiting].Name)
	default:
		ready.Status, ready.Reason, ready.Message = metav1.ConditionTrue, "AllRolesReady", "all roles are ready"
	}
	// An event's note holds 1024 bytes.
	ready.Message = strings.ToValidUTF8(ready.Message[:min(len(ready.Message), 900)], "")
	if p.defects[statusTimestamp] {
		ready.Message += " as of " + time.Now().UTC().Format(time.RFC3339Nano)
	}
	return ready
}

func (p *pass) writeStatus(ctx context.Context) error {
	status := &p.group.Status
	before := status.DeepCopy()
	status.ObservedGeneration = p.group.Generation
	if len(p.counts) > 0 || len(p.refusals) == 0 {
		status.RoleStatuses = nil
		for _, role := range p.group.Spec.Roles {
			count := p.counts[role.Name]
			count.Name = role.Name
			status.RoleStatuses = append(status.RoleStatuses, count)
		}
	}
	ready := p.readyCondition()
	news := meta.SetStatusCondition(&status.Conditions, ready)
	if equality.Semantic.DeepEqual(before, status) {
		return nil
	}
	if news && len(p.refusals) > 0 {
		p.events.Eventf(p.group, nil, corev1.EventTypeWarning, ready.Reason, "Reconcile", "%s", ready.Message)
	}
	return p.client.Status().Update(ctx, p.group)
}
