settle: 1
description: 'an edit never reached StatefulSet leaderworkerset-sample-0: metadata.labels["app.kubernetes.io/name"] is still "leaderworkerset"'
steps:
  - apply:
      apiVersion: leaderworkerset.x-k8s.io/v1
      kind: LeaderWorkerSet
      metadata:
        name: leaderworkerset-sample
        labels:
          app.kubernetes.io/name: leaderworkerset
      spec:
        leaderWorkerTemplate:
          size: 4
          workerTemplate:
            spec:
              containers:
                - name: nginx
                  image: nginxinc/nginx-unprivileged:1.27
  - apply:
      apiVersion: leaderworkerset.x-k8s.io/v1
      kind: LeaderWorkerSet
      metadata:
        name: leaderworkerset-sample
        labels:
          app.kubernetes.io/name: beta
      spec:
        leaderWorkerTemplate:
          size: 4
          workerTemplate:
            spec:
              containers:
                - name: nginx
                  image: nginxinc/nginx-unprivileged:1.27
