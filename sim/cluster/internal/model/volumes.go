package model

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/internal/podrefs"
	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

const (
	provisioner     = "volumes.settle.invalid"
	claimProtection = "kubernetes.io/pvc-protection"
)

// Volumes provisions, binds, expands and releases a volume for every claim.
type Volumes struct{ actor }

// NewVolumes returns the storage of one run.
func NewVolumes(h *guest.World) Volumes { return Volumes{newActor(h, "volume-controller")} }

// Observe reacts to claims, and to Pods that may have been their last users.
func (v Volumes) Observe(c trace.Change) {
	switch o := c.Object.Object.(type) {
	case *corev1.PersistentVolumeClaim:
		if c.Type != watch.Deleted {
			v.visit(c.Object, time.Now().Add(time.Second), v.sync)
		} else if o.Spec.VolumeName == volumeFor(o) {
			v.timers.At(volumeFor(o), time.Now(), func() { v.release(volumeFor(o)) })
		}
	case *corev1.Pod:
		if c.Type == watch.Deleted {
			for _, claim := range v.Store.List(corev1.Resource("persistentvolumeclaims")) {
				v.visit(claim, time.Now(), v.sync)
			}
		}
	}
}

func volumeFor(claim *corev1.PersistentVolumeClaim) string { return "pvc-" + string(claim.UID) }

func (v Volumes) sync(o trace.Object) {
	claim := o.DeepCopyObject().(*corev1.PersistentVolumeClaim)
	claims := v.core().PersistentVolumeClaims(claim.Namespace)
	size := corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()}
	switch {
	case claim.DeletionTimestamp != nil:
		if i := slices.Index(claim.Finalizers, claimProtection); i >= 0 && !v.inUse(claim) {
			claim.Finalizers = slices.Delete(claim.Finalizers, i, i+1)
			_, _ = claims.Update(v.Context, claim, metav1.UpdateOptions{})
		}
	case claim.Spec.VolumeName == "":
		claim.Spec.VolumeName = volumeFor(claim)
		_, _ = v.core().PersistentVolumes().Create(v.Context, &corev1.PersistentVolume{
			ObjectMeta: metav1.ObjectMeta{Name: claim.Spec.VolumeName},
			Spec: corev1.PersistentVolumeSpec{
				Capacity: size, AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
				StorageClassName: ptr.Deref(claim.Spec.StorageClassName, ""), PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
				ClaimRef:               &corev1.ObjectReference{Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
				PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: provisioner, VolumeHandle: string(claim.UID)}},
			},
		}, metav1.CreateOptions{})
		_, _ = claims.Update(v.Context, claim, metav1.UpdateOptions{})
	case claim.Status.Phase != corev1.ClaimBound || claim.Status.Capacity.Storage().Cmp(*size.Storage()) < 0:
		claim.Status.Phase, claim.Status.AccessModes, claim.Status.Capacity = corev1.ClaimBound, claim.Spec.AccessModes, size
		_, _ = claims.UpdateStatus(v.Context, claim, metav1.UpdateOptions{})
	}
}

func (v Volumes) inUse(claim *corev1.PersistentVolumeClaim) bool {
	return slices.ContainsFunc(v.Store.List(podResource), func(o trace.Object) bool {
		return o.GetNamespace() == claim.Namespace &&
			slices.Contains(podrefs.Of(&o.Object.(*corev1.Pod).Spec), podrefs.Ref{Resource: "persistentvolumeclaims", Name: claim.Name})
	})
}

func (v Volumes) release(name string) {
	_, _ = v.core().PersistentVolumes().Patch(v.Context, name, types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
	_ = v.core().PersistentVolumes().Delete(v.Context, name, metav1.DeleteOptions{})
}
