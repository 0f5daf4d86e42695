settle: 1
description: default/leaderworkerset-sample was reconciled more than 100 times without coming to rest
steps:
  - apply:
      apiVersion: leaderworkerset.x-k8s.io/v1
      kind: LeaderWorkerSet
      metadata:
        name: leaderworkerset-sample
      spec:
        leaderWorkerTemplate:
          volumeClaimTemplates:
            - apiVersion: 2.0.0
              spec:
                accessModes:
                  - ReadWriteMany
                resources:
                  requests:
                    storage: 5Gi
                storageClassName: extra-storage-a
          workerTemplate:
            spec:
              containers:
                - name: nginx
                  image: nginxinc/nginx-unprivileged:1.27
                  ports:
                    - containerPort: 8080
                  resources:
                    limits:
                      google.com/tpu: 4
                    requests:
                      google.com/tpu: "4"
                  startupProbe:
                    failureThreshold: 3
                    successThreshold: 1
                    tcpSocket:
                      port: 8080
                  volumeMounts:
                    - name: scratch
                      mountPath: /var/cache/extra
                      readOnly: false
                      subPath: part
              nodeSelector:
                cloud.google.com/gke-tpu-accelerator: tpu-v5-lite-podslice
                cloud.google.com/gke-tpu-topology: 4x4
              securityContext:
                seLinuxChangePolicy: Recursive
              volumes:
                - name: scratch
                  emptyDir:
                    sizeLimit: 5Gi
        replicas: 3
