package jenkins

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
)

func (p *pass) syncPod(ctx context.Context, credentials *corev1.Secret) error {
	wanted, pod := p.buildPod(), &corev1.Pod{}
	if err := p.client.Get(ctx, p.key(wanted.Name), pod); apierrors.IsNotFound(err) {
		return p.createPod(ctx, wanted, credentials)
	} else if err != nil {
		return err
	}
	if pod.DeletionTimestamp != nil {
		p.setReady("Restarting", "the Pod is terminating")
		return nil
	}
	if err := p.checkOwner(pod); err != nil {
		return err
	}
	if p.defects[staleStatus] && p.status.UserAndPasswordHash == "" {
		return p.restart(ctx, pod, []string{"status does not know this Pod, so the instance has been replaced"})
	}

	reasons, err := p.restartReasons(ctx, pod, wanted, credentials)
	if err != nil {
		return err
	}
	if len(reasons) > 0 {
		if err := p.confirm(ctx); err != nil {
			return err
		}
		return p.restart(ctx, pod, reasons)
	}
	return p.keep(ctx, pod, wanted, credentials)
}

func (p *pass) createPod(ctx context.Context, pod *corev1.Pod, credentials *corev1.Secret) error {
	// Status must go on describing a Pod that the cache has not seen yet.
	if err := p.live.Get(ctx, p.key(pod.Name), &corev1.Pod{}); !apierrors.IsNotFound(err) {
		p.again = creationFollowUp
		p.setReady("Starting", "the Pod is not ready")
		return err
	}
	// Status goes first: a crash must not leave a new Pod with an old hash.
	p.status.OperatorVersion, p.status.UserAndPasswordHash = p.version, credentialsHash(credentials)
	if err := p.writeStatus(ctx); err != nil {
		return err
	}
	if err := p.write(ctx, pod, func() {}); err != nil {
		return err
	}
	p.event(corev1.EventTypeNormal, "PodCreation", "created Pod "+pod.Name)
	p.status.ProvisionStartTime = &pod.CreationTimestamp
	p.setReady("Starting", "the Pod is not ready")
	return nil
}

func (p *pass) restart(ctx context.Context, pod *corev1.Pod, reasons []string) error {
	if err := p.delete(ctx, pod); err != nil {
		return err
	}
	p.event(corev1.EventTypeNormal, "PodRestart", strings.Join(reasons, "; "))
	p.setReady("Restarting", "the Pod is terminating")
	return nil
}

// keep mends the metadata of a Pod that stays, and reports on it.
func (p *pass) keep(ctx context.Context, pod, wanted *corev1.Pod, credentials *corev1.Secret) error {
	err := p.write(ctx, pod, func() {
		pod.Labels = labels.Merge(pod.Labels, wanted.Labels)
		pod.Annotations = labels.Merge(pod.Annotations, wanted.Annotations)
		delete(pod.Annotations, admittedImagesAnnotation)
		if admitted := imagesDigest(pod); admitted != imagesDigest(wanted) {
			pod.Annotations[admittedImagesAnnotation] = admitted
		}
	})
	if err != nil {
		return err
	}
	p.status.OperatorVersion, p.status.UserAndPasswordHash = p.version, credentialsHash(credentials)
	p.status.ProvisionStartTime = &pod.CreationTimestamp
	if slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	}) {
		p.setReady(reasonRunning, "the Pod is ready")
	} else {
		p.setReady("Starting", "the Pod is not ready")
	}
	return nil
}
