package model

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/internal/store"
	"github.com/settle/settle/sim/trace"
)

const (
	provisioner      = "volumes.settle.invalid"
	volumeProtection = "kubernetes.io/pv-protection"
	// storageTime is how long each step of a claim takes.
	storageTime = time.Second
)

var (
	claimResource  = corev1.Resource("persistentvolumeclaims")
	volumeResource = corev1.Resource("persistentvolumes")
	classResource  = storagev1.Resource("storageclasses")
)

// Volumes matches or provisions a volume for each claim, and binds, expands and reclaims it.
type Volumes struct{ actor }

// NewVolumes returns the storage of one run.
func NewVolumes(h *guest.World) Volumes { return Volumes{newActor(h, "volume-controller")} }

// Observe reacts to claims, and to the volumes, classes and Pods that they may wait for.
func (v Volumes) Observe(c trace.Change) {
	visitClaim := func(o trace.Object) { v.visit(o, time.Now().Add(storageTime), v.syncClaim) }
	switch o := c.Object.Object.(type) {
	case *corev1.PersistentVolumeClaim:
		if c.Type != watch.Deleted {
			visitClaim(c.Object)
		} else if bound, exists := v.Store.Get(store.Key{Resource: volumeResource, Name: o.Spec.VolumeName}); exists {
			v.visit(bound, time.Now(), v.syncVolume)
		}
	case *corev1.PersistentVolume, *storagev1.StorageClass:
		if c.Resource.GroupResource() == volumeResource {
			v.visit(c.Object, time.Now(), v.syncVolume)
		}
		for _, claim := range v.Store.List(claimResource) {
			if claim.Object.(*corev1.PersistentVolumeClaim).Status.Phase != corev1.ClaimBound {
				visitClaim(claim)
			}
		}
	case *corev1.Pod:
		for _, name := range claimNames(o) {
			if claim, exists := v.Store.Get(store.Key{Resource: claimResource, Namespace: o.Namespace, Name: name}); exists && (c.Type == watch.Deleted || isShutDown(o)) {
				v.visit(claim, time.Now(), v.syncClaim)
			} else if exists && o.Status.Phase == corev1.PodRunning {
				visitClaim(claim)
			}
		}
	}
}

func (v Volumes) syncVolume(o trace.Object) {
	volume, phase := o.DeepCopyObject().(*corev1.PersistentVolume), corev1.VolumeAvailable
	if ref := volume.Spec.ClaimRef; ref != nil && ref.UID != "" {
		if _, claimed := v.Store.ByUID(ref.UID); claimed {
			return
		}
		phase = corev1.VolumeReleased
	}
	switch {
	case volume.Status.Phase != phase:
		v.setPhase(volume, phase)
	case volume.DeletionTimestamp != nil:
		if i := slices.Index(volume.Finalizers, volumeProtection); i >= 0 {
			volume.Finalizers = slices.Delete(volume.Finalizers, i, i+1)
			_, _ = v.core().PersistentVolumes().Update(v.Context, volume, metav1.UpdateOptions{})
		}
	case phase == corev1.VolumeReleased && volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete:
		_ = v.core().PersistentVolumes().Delete(v.Context, volume.Name, metav1.DeleteOptions{})
	}
}

func (v Volumes) setPhase(volume *corev1.PersistentVolume, phase corev1.PersistentVolumePhase) {
	volume.Status.Phase = phase
	_, _ = v.core().PersistentVolumes().UpdateStatus(v.Context, volume, metav1.UpdateOptions{})
}
