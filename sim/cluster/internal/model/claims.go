package model

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/sim/internal/store"
	"github.com/settle/settle/sim/trace"
)

const claimProtection = "kubernetes.io/pvc-protection"

// claimName returns the claim behind one of a Pod's volumes, or "".
func claimName(pod *corev1.Pod, v corev1.Volume) string {
	switch {
	case v.PersistentVolumeClaim != nil:
		return v.PersistentVolumeClaim.ClaimName
	case v.Ephemeral != nil:
		return ephemeral.VolumeClaimName(pod, &v)
	}
	return ""
}

func claimNames(pod *corev1.Pod) (names []string) {
	for _, v := range pod.Spec.Volumes {
		if name := claimName(pod, v); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// classOf is nil for a class that the run does not have.
func classOf(objects *store.Store, claim *corev1.PersistentVolumeClaim) *storagev1.StorageClass {
	return get[*storagev1.StorageClass](objects, classResource, "", volume.GetPersistentVolumeClaimClass(claim))
}

func awaitsConsumer(objects *store.Store, claim *corev1.PersistentVolumeClaim) bool {
	class := classOf(objects, claim)
	return class != nil && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer && !volume.IsDelayBindingProvisioning(claim)
}

func (v Volumes) syncClaim(o trace.Object) {
	switch claim := o.DeepCopyObject().(*corev1.PersistentVolumeClaim); {
	case claim.DeletionTimestamp != nil:
		if i := slices.Index(claim.Finalizers, claimProtection); i >= 0 && !v.hasUser(claim, func(pod *corev1.Pod) bool { return protects(pod, claim) }) {
			claim.Finalizers = slices.Delete(claim.Finalizers, i, i+1)
			_, _ = v.core().PersistentVolumeClaims(claim.Namespace).Update(v.Context, claim, metav1.UpdateOptions{})
		}
	case claim.Status.Phase != corev1.ClaimBound:
		if found := v.find(claim); found != nil {
			v.bind(claim, found)
		} else if provisioned := v.provision(claim); provisioned != nil {
			v.bind(claim, provisioned)
		}
	case claim.Status.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) < 0:
		v.grow(claim)
	}
}

// protects reports whether a Pod keeps a claim that it uses from being deleted. One that has
// shut down lets go of an ephemeral claim, or a deletion in the foreground would have each wait for the other.
func protects(pod *corev1.Pod, claim *corev1.PersistentVolumeClaim) bool {
	return pod.Spec.NodeName != "" && (!isShutDown(pod) || ephemeral.VolumeIsForPod(pod, claim) != nil)
}

func isShutDown(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil && ptr.Deref(pod.DeletionGracePeriodSeconds, 1) == 0
}

func (v Volumes) hasUser(claim *corev1.PersistentVolumeClaim, counts func(*corev1.Pod) bool) bool {
	return slices.ContainsFunc(list[*corev1.Pod](v.Store, podResource), func(pod *corev1.Pod) bool {
		return pod.Namespace == claim.Namespace && counts(pod) && slices.Contains(claimNames(pod), claim.Name)
	})
}

// find returns the existing volume that a claim should have, or nil.
func (v Volumes) find(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	candidates := slices.DeleteFunc(list[*corev1.PersistentVolume](v.Store, volumeResource), func(candidate *corev1.PersistentVolume) bool {
		return !volume.CheckAccessModes(claim, candidate) || claim.Spec.VolumeName != "" && claim.Spec.VolumeName != candidate.Name
	})
	found, _ := volume.FindMatchingVolume(claim, candidates, nil, nil, claim.Spec.VolumeName == "" && awaitsConsumer(v.Store, claim), true) // the server has validated the selector
	return found
}

// provision makes a volume for a claim, if a provisioner would. A class that the run does not have stands for one that the user's cluster has.
func (v Volumes) provision(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	class := ptr.Deref(classOf(v.Store, claim), storagev1.StorageClass{})
	classless := claim.Spec.StorageClassName != nil && volume.GetPersistentVolumeClaimClass(claim) == ""
	if classless || claim.Spec.VolumeName != "" || claim.Spec.Selector != nil || class.Provisioner == volume.NotSupportedProvisioner || awaitsConsumer(v.Store, claim) {
		return nil
	}
	made, err := v.core().PersistentVolumes().Create(v.Context, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "pvc-" + string(claim.UID), Annotations: map[string]string{volume.AnnDynamicallyProvisioned: provisioner}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:    corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode, VolumeAttributesClassName: claim.Spec.VolumeAttributesClassName,
			StorageClassName: volume.GetPersistentVolumeClaimClass(claim), PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			ClaimRef:               &corev1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: provisioner, VolumeHandle: string(claim.UID)}},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return nil
	}
	return made
}

func (v Volumes) bind(claim *corev1.PersistentVolumeClaim, to *corev1.PersistentVolume) {
	claims := v.core().PersistentVolumeClaims(claim.Namespace)
	to, changed, err := volume.GetBindVolumeToClaim(to, claim)
	if err == nil && changed {
		to, err = v.core().PersistentVolumes().Update(v.Context, to, metav1.UpdateOptions{})
	}
	if err != nil {
		return
	}
	v.setPhase(to, corev1.VolumeBound)
	if claim.Spec.VolumeName == "" {
		claim.Spec.VolumeName = to.Name
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBoundByController, "yes")
	}
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBindCompleted, "yes")
	if claim, err = claims.Update(v.Context, claim, metav1.UpdateOptions{}); err == nil {
		claim.Status.Phase, claim.Status.AccessModes, claim.Status.Capacity = corev1.ClaimBound, to.Spec.AccessModes, to.Spec.Capacity
		_, _ = claims.UpdateStatus(v.Context, claim, metav1.UpdateOptions{})
	}
}

// grow takes one step of an expansion. The volume grows first, and then its file system, which needs a Pod that runs.
func (v Volumes) grow(claim *corev1.PersistentVolumeClaim) {
	bound := get[*corev1.PersistentVolume](v.Store, volumeResource, "", claim.Spec.VolumeName)
	size := corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()}
	at := func(stage corev1.PersistentVolumeClaimConditionType) bool {
		return len(claim.Status.Conditions) > 0 && claim.Status.Conditions[0].Type == stage
	}
	enter := func(stage corev1.PersistentVolumeClaimConditionType, progress corev1.ClaimResourceStatus) {
		claim.Status.Conditions = []corev1.PersistentVolumeClaimCondition{{Type: stage, Status: corev1.ConditionTrue, LastTransitionTime: seconds(time.Now())}}
		claim.Status.AllocatedResources, claim.Status.AllocatedResourceStatuses = size, map[corev1.ResourceName]corev1.ClaimResourceStatus{corev1.ResourceStorage: progress}
	}
	switch {
	case bound == nil:
		return
	case at(corev1.PersistentVolumeClaimResizing):
		bound = bound.DeepCopy()
		bound.Spec.Capacity = size
		_, _ = v.core().PersistentVolumes().Update(v.Context, bound, metav1.UpdateOptions{})
		enter(corev1.PersistentVolumeClaimFileSystemResizePending, corev1.PersistentVolumeClaimNodeResizePending)
	case !at(corev1.PersistentVolumeClaimFileSystemResizePending) || bound.Spec.Capacity.Storage().Cmp(*size.Storage()) < 0:
		enter(corev1.PersistentVolumeClaimResizing, corev1.PersistentVolumeClaimControllerResizeInProgress)
	case v.hasUser(claim, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning }):
		claim.Status.Capacity, claim.Status.Conditions, claim.Status.AllocatedResourceStatuses = size, nil, nil
	default:
		return
	}
	_, _ = v.core().PersistentVolumeClaims(claim.Namespace).UpdateStatus(v.Context, claim, metav1.UpdateOptions{})
}
