package podspec

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func defaultVolume(v *corev1.VolumeSource) {
	fill(v, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	if s := v.ConfigMap; s != nil {
		fill(&s.DefaultMode, ptr.To(corev1.ConfigMapVolumeSourceDefaultMode))
	}
	if s := v.Secret; s != nil {
		fill(&s.DefaultMode, ptr.To(corev1.SecretVolumeSourceDefaultMode))
	}
	if s := v.DownwardAPI; s != nil {
		fill(&s.DefaultMode, ptr.To(corev1.DownwardAPIVolumeSourceDefaultMode))
		defaultDownwardFiles(s.Items)
	}
	if s := v.Projected; s != nil {
		defaultProjected(s)
	}
	if s := v.HostPath; s != nil {
		fill(&s.Type, ptr.To(corev1.HostPathUnset))
	}
	if s := v.Image; s != nil {
		fill(&s.PullPolicy, pullPolicy(s.Reference))
	}
	if s := v.Ephemeral; s != nil && s.VolumeClaimTemplate != nil {
		claim := &s.VolumeClaimTemplate.Spec
		fill(&claim.VolumeMode, ptr.To(corev1.PersistentVolumeFilesystem))
		roundUp(claim.Resources.Limits, claim.Resources.Requests)
	}
	if s := v.AzureDisk; s != nil {
		fill(&s.CachingMode, ptr.To(corev1.AzureDataDiskCachingReadWrite))
		fill(&s.FSType, ptr.To("ext4"))
		fill(&s.Kind, ptr.To(corev1.AzureSharedBlobDisk))
		fill(&s.ReadOnly, ptr.To(false))
	}
	if s := v.ISCSI; s != nil {
		fill(&s.ISCSIInterface, "default")
	}
	if s := v.RBD; s != nil {
		fill(&s.Keyring, "/etc/ceph/keyring")
		fill(&s.RBDPool, "rbd")
		fill(&s.RadosUser, "admin")
	}
	if s := v.ScaleIO; s != nil {
		fill(&s.FSType, "xfs")
		fill(&s.StorageMode, "ThinProvisioned")
	}
}

func defaultProjected(projected *corev1.ProjectedVolumeSource) {
	fill(&projected.DefaultMode, ptr.To(corev1.ProjectedVolumeSourceDefaultMode))
	for _, source := range projected.Sources {
		if source.DownwardAPI != nil {
			defaultDownwardFiles(source.DownwardAPI.Items)
		}
		if source.ServiceAccountToken != nil {
			fill(&source.ServiceAccountToken.ExpirationSeconds, ptr.To[int64](3600))
		}
	}
}

func defaultDownwardFiles(files []corev1.DownwardAPIVolumeFile) {
	for _, file := range files {
		defaultFieldRef(file.FieldRef)
	}
}
