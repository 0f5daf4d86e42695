package jenkins

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/internal/podspec"
)

// A Pod carries digests of what was asked for, because admission changes the Pod itself.
const (
	specAnnotation = "jenkins.io/spec-digest"
	// inputsAnnotation covers the Pod's metadata and the scripts that it starts with.
	inputsAnnotation = "jenkins.io/inputs-digest"
	// admittedImagesAnnotation is there if admission changed the images.
	admittedImagesAnnotation = "jenkins.io/admitted-images-digest"
)

func (p *pass) stamp(pod *corev1.Pod) {
	for _, ours := range []string{specAnnotation, inputsAnnotation, admittedImagesAnnotation} {
		delete(pod.Annotations, ours)
	}
	spec := pod.Spec
	inputs := metav1.ObjectMeta{Labels: pod.Labels, Annotations: labels.Merge(pod.Annotations, p.scripts())}
	if p.defects[ignoredTolerations] {
		spec.Tolerations, spec.HostAliases = nil, nil
	}
	if p.defects[missedRemoval] {
		spec.NodeSelector, inputs = nil, metav1.ObjectMeta{Annotations: p.scripts()}
	}
	pod.Annotations = labels.Merge(pod.Annotations, labels.Set{
		specAnnotation:   podspec.Digest(corev1.PodTemplateSpec{Spec: spec}),
		inputsAnnotation: podspec.Digest(corev1.PodTemplateSpec{ObjectMeta: inputs}),
	})
}

// imagesDigest covers the part of a Pod's spec that others can edit in place.
func imagesDigest(pod *corev1.Pod) string {
	var images corev1.PodTemplateSpec
	for _, c := range pod.Spec.Containers {
		images.Spec.Containers = append(images.Spec.Containers, corev1.Container{Image: c.Image})
	}
	return podspec.Digest(images)
}

// admittedDigest leaves out what differs between any two Pods: node and token volume.
func admittedDigest(pod *corev1.Pod) string {
	spec := pod.Spec.DeepCopy()
	spec.NodeName = ""
	// Admission appends the token volume after the user's.
	for i, v := range slices.Backward(spec.Volumes) {
		if v.Projected == nil || !strings.HasPrefix(v.Name, "kube-api-access-") {
			continue
		}
		spec.Volumes[i].Name = ""
		for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
			for j := range c.VolumeMounts {
				if c.VolumeMounts[j].Name == v.Name {
					c.VolumeMounts[j].Name = ""
				}
			}
		}
		break
	}
	return podspec.Digest(corev1.PodTemplateSpec{Spec: *spec})
}

// restartReasons fails if the Pod's successor would be rejected.
func (p *pass) restartReasons(ctx context.Context, pod, wanted *corev1.Pod, credentials *corev1.Secret) ([]string, error) {
	reasons, err := p.specChanges(ctx, pod, wanted)
	if err != nil {
		return nil, err
	}
	if hasEnded(pod) {
		reasons = append(reasons, "a container has ended")
	}
	if started := p.status.UserAndPasswordHash; started != "" && started != credentialsHash(credentials) {
		live := &corev1.Secret{}
		if err := p.live.Get(ctx, client.ObjectKeyFromObject(credentials), live); err != nil {
			return nil, err
		}
		if live.ResourceVersion != credentials.ResourceVersion {
			return nil, errStale
		}
		reasons = append(reasons, "the credentials have changed")
	}
	if last := p.status.OperatorVersion; p.defects[upgradeRestart] && last != "" && last != p.version {
		reasons = append(reasons, "the operator's version has changed from "+last+" to "+p.version)
	}
	reasons = append(reasons, p.naiveDifferences(pod, wanted)...)
	if p.defects[quantityText] {
		respelled, err := p.respelledQuantities(ctx, pod)
		return append(reasons, respelled...), err
	}
	return reasons, nil
}

// specChanges asks the server what it would make of the wanted Pod, but only
// when a digest has moved. Two specs may well be admitted as the same Pod.
func (p *pass) specChanges(ctx context.Context, pod, wanted *corev1.Pod) ([]string, error) {
	moved := func(key string) bool { return pod.Annotations[key] != wanted.Annotations[key] }
	images := imagesDigest(pod)
	imagesMoved := images != imagesDigest(wanted) && images != pod.Annotations[admittedImagesAnnotation]
	if !moved(specAnnotation) && !moved(inputsAnnotation) && !imagesMoved {
		return nil, nil
	}
	admitted := wanted.DeepCopy()
	admitted.Name += ".dry-run" // No instance has a dot in its name.
	err := p.client.Create(ctx, admitted, client.DryRunAll)
	switch {
	case p.defects[homeMount] && repeatsMountPath(err):
		return []string{"the volume mounts have changed"}, nil
	case err != nil:
		return nil, err
	case moved(inputsAnnotation):
		return []string{"labels, annotations or plugins have changed"}, nil
	case imagesDigest(admitted) != images:
		return []string{"an image has changed"}, nil
	case moved(specAnnotation) && admittedDigest(admitted) != admittedDigest(pod):
		return []string{"the Pod's spec has changed"}, nil
	}
	return nil, nil
}

func hasEnded(pod *corev1.Pod) bool {
	return slices.Contains([]corev1.PodPhase{corev1.PodFailed, corev1.PodSucceeded, corev1.PodUnknown}, pod.Status.Phase) ||
		slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Terminated != nil })
}
