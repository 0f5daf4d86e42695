settle: 1
description: The webhook accepts a name that leaves no room for the Pods' revision label, and nothing reports it.
fails: {property: valid}
steps:
  - apply:
      apiVersion: leaderworkerset.x-k8s.io/v1
      kind: LeaderWorkerSet
      metadata: {name: model-with-a-name-that-goes-on-for-more-than-fifty-letters}
      spec:
        leaderWorkerTemplate:
          workerTemplate: {spec: {containers: [{name: worker, image: "example.com/server:1.0"}]}}
