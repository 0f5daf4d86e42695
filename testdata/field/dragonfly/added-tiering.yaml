settle: 1
description: 'the server keeps rejecting a child: StatefulSet.apps "dragonfly-sample" is invalid: spec.template.spec.containers[0].volumeMounts[0].name: Not found: "tiering"'
steps:
  - apply:
      apiVersion: dragonflydb.io/v1alpha1
      kind: Dragonfly
      metadata:
        name: dragonfly-sample
      spec: {}
  - apply:
      apiVersion: dragonflydb.io/v1alpha1
      kind: Dragonfly
      metadata:
        name: dragonfly-sample
      spec:
        tiering:
          persistentVolumeClaimSpec:
            accessModes: [ReadWriteOnce]
            resources:
              requests:
                storage: 1Gi
