settle: 1
description: 'an edit never reached StatefulSet dragonfly-sample: metadata.labels.environment is still "beta"'
steps:
  - apply:
      apiVersion: dragonflydb.io/v1alpha1
      kind: Dragonfly
      metadata:
        name: dragonfly-sample
      spec:
        ownedObjectsMetadata:
          labels:
            environment: beta
  - apply:
      apiVersion: dragonflydb.io/v1alpha1
      kind: Dragonfly
      metadata:
        name: dragonfly-sample
      spec: {}
