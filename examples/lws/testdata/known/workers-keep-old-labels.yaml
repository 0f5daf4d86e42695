settle: 1
description: A new label reaches the leaders' StatefulSet, but not those of the workers.
fails: {property: fresh}
steps:
  - apply:
      apiVersion: leaderworkerset.x-k8s.io/v1
      kind: LeaderWorkerSet
      metadata: {name: model}
      spec:
        leaderWorkerTemplate:
          size: 2
          leaderTemplate: {spec: {containers: [{name: leader, image: "example.com/server:1.0"}]}}
          workerTemplate: {spec: {containers: [{name: worker, image: "example.com/server:1.0"}]}}
  - patch:
      kind: LeaderWorkerSet
      name: model
      set:
        metadata.labels.team: search
