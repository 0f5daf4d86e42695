package jenkins

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const reasonRunning = "Running"

// invalidSpec is a verdict of the operator's own validation.
type invalidSpec string

func (e invalidSpec) Error() string { return string(e) }

func invalid(format string, args ...any) error { return invalidSpec(fmt.Sprintf(format, args...)) }

// refusalCause tells a verdict on the spec from an error that is worth retrying.
func refusalCause(err error) (string, bool) {
	if own, ok := errors.AsType[invalidSpec](err); ok {
		return own.Error(), true
	}
	switch {
	case repeatsMountPath(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return "", false
	case apierrors.IsInvalid(err) && len(causes(err)) > 0:
		return strings.Join(causes(err), ", "), true
	case apierrors.IsInvalid(err), apierrors.IsForbidden(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err):
		return err.Error(), true
	}
	return "", false
}

// causes are sorted, because the server lists some in map order.
func causes(err error) (all []string) {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Details != nil {
		details := status.ErrStatus.Details
		for _, cause := range details.Causes {
			all = append(all, fmt.Sprintf("%s %s: %s", details.Kind, cause.Field, cause.Message))
		}
	}
	slices.Sort(all)
	return all
}

// repeatsMountPath is never the user's doing, since validation has seen their mounts.
func repeatsMountPath(err error) bool {
	return slices.ContainsFunc(causes(err), func(cause string) bool {
		return strings.Contains(cause, ".mountPath: ") && strings.HasSuffix(cause, "must be unique")
	})
}

// clip keeps a message within what an event can hold.
func clip(message string) string {
	return strings.ToValidUTF8(message[:min(len(message), 1000)], "")
}

func (p *pass) event(kind, reason, message string) {
	p.events.Eventf(p.jenkins, nil, kind, reason, "Reconcile", "%s", clip(message))
}

func (p *pass) setReady(reason, message string) (changed bool) {
	status := metav1.ConditionFalse
	if reason == reasonRunning {
		status = metav1.ConditionTrue
	}
	return meta.SetStatusCondition(&p.status.Conditions, metav1.Condition{
		Type: "Ready", Status: status, Reason: reason, Message: clip(message), ObservedGeneration: p.jenkins.Generation,
	})
}

func (p *pass) refuse(ctx context.Context, cause string) error {
	if p.setReady("InvalidSpec", cause) {
		p.event(corev1.EventTypeWarning, "InvalidSpec", cause)
	}
	return p.writeStatus(ctx)
}

func (p *pass) writeStatus(ctx context.Context) error {
	if equality.Semantic.DeepEqual(p.status, &p.jenkins.Status) {
		return nil
	}
	p.status.DeepCopyInto(&p.jenkins.Status)
	return p.client.Status().Update(ctx, p.jenkins)
}
