settle: 1
description: The StatefulSet's claims are immutable, and each retry of the refused write adds a ControllerRevision.
fails: {property: converges}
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
        spec.leaderWorkerTemplate.volumeClaimTemplates:
          - metadata: {name: data}
            spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
