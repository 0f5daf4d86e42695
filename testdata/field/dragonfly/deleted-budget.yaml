settle: 1
description: PodDisruptionBudget dragonfly-sample is missing, unlike after the same steps without faults
steps:
  - apply:
      apiVersion: dragonflydb.io/v1alpha1
      kind: Dragonfly
      metadata:
        name: dragonfly-sample
      spec:
        replicas: 2
  - fault:
      kind: remove
      resource: poddisruptionbudgets
      name: dragonfly-sample
