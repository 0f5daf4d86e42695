settle: 1
description: >-
  The workers of the group model-1 need a StatefulSet of that name. Another
  LeaderWorkerSet already has it, so they are never made, and nothing says so.
fails: {property: independent}
steps:
  - apply:
      apiVersion: leaderworkerset.x-k8s.io/v1
      kind: LeaderWorkerSet
      metadata:
        name: model-1
      spec:
        leaderWorkerTemplate:
          workerTemplate:
            spec:
              containers:
                - name: server
                  image: example.com/server:1.0
  - apply:
      apiVersion: leaderworkerset.x-k8s.io/v1
      kind: LeaderWorkerSet
      metadata:
        name: model
      spec:
        leaderWorkerTemplate:
          size: 2
          workerTemplate:
            spec:
              containers:
                - name: server
                  image: example.com/server:1.0
        replicas: 2
