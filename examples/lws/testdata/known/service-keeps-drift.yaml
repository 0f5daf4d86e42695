settle: 1
description: The Service is created if it is missing, but an edit of it is never undone.
fails: {property: heals, field: selector}
steps:
  - apply:
      apiVersion: leaderworkerset.x-k8s.io/v1
      kind: LeaderWorkerSet
      metadata: {name: model}
      spec:
        leaderWorkerTemplate:
          workerTemplate: {spec: {containers: [{name: server, image: "example.com/server:1.0"}]}}
  - patch:
      kind: Service
      name: model
      merge: {spec: {selector: {leaderworkerset.sigs.k8s.io/name: other}}}
