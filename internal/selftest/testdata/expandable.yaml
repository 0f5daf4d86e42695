apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: expandable
provisioner: example.com/disk
allowVolumeExpansion: true
