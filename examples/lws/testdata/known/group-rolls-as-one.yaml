settle: 1
description: An edit to the leader alone replaces its workers too, by design.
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
        spec.leaderWorkerTemplate.leaderTemplate.spec.containers[0].image: example.com/server:1.1
