settle: 1
description: The roll goes by cached Pods, and their late events do not wake it.
fails: {property: recovers, field: image}
steps:
  - apply:
      apiVersion: leaderworkerset.x-k8s.io/v1
      kind: LeaderWorkerSet
      metadata: {name: model}
      spec:
        replicas: 2
        leaderWorkerTemplate:
          workerTemplate: {spec: {containers: [{name: server, image: "example.com/server:1.0"}]}}
  - fault: {kind: lag, resource: pods}
  - patch:
      kind: LeaderWorkerSet
      name: model
      set:
        spec.leaderWorkerTemplate.workerTemplate.spec.containers[0].image: example.com/server:1.1
