settle: 1
description: Service leaderworkerset-sample keeps spec.selector["leaderworkerset.sigs.k8s.io/name"] = "drifted", unlike after the same steps without faults
steps:
  - apply:
      apiVersion: leaderworkerset.x-k8s.io/v1
      kind: LeaderWorkerSet
      metadata:
        name: leaderworkerset-sample
      spec:
        leaderWorkerTemplate:
          workerTemplate:
            spec:
              containers:
                - name: nginx
                  image: nginxinc/nginx-unprivileged:1.27
  - fault:
      kind: drift
      resource: services
      name: leaderworkerset-sample
