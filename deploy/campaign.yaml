# A campaign in four shards, one to a Pod. It needs no access to the cluster that it runs in.
# Afterwards, `settle report` on the volume merges the shards. Give each new campaign its own --seed and its own folder for /campaigns/1.
# Most drivers do not apply fsGroup to a ReadWriteMany volume: choose a class whose volumes user or group 65532 can write to.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: settle-campaigns
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 5Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: settle-campaign
spec:
  completionMode: Indexed
  completions: 4 # the N of --shard
  parallelism: 4
  backoffLimitPerIndex: 2
  podFailurePolicy:
    rules:
      # The next Pod of an evicted shard resumes from its folder.
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
      # A verdict fails its own shard, and the others go on. Any other status, such as the 2 of a crash, is tried again.
      - action: FailIndex
        onExitCodes: {containerName: settle, operator: In, values: [1, 3]}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # This compiles Kubernetes. An image of your own that holds settle saves those minutes.
        # Shards resume and merge only on one build, so the first to finish leaves its own on the volume for all.
        - name: install
          image: golang:1.26
          command:
            - sh
            - -ec
            - |
              mkdir -p /campaigns/1 || { echo "make the volume writable by user or group 65532" >&2; exit 1; }
              if [ ! -e /campaigns/1/settle ]; then
                go install github.com/settle/settle/cmd/settle@latest
                cp /tools/settle "/campaigns/1/$HOSTNAME"
                mv -n "/campaigns/1/$HOSTNAME" /campaigns/1/settle || true
                rm -f "/campaigns/1/$HOSTNAME"
              fi
              install /campaigns/1/settle /tools/settle
          env:
            - {name: HOME, value: /tmp}
            - {name: GOBIN, value: /tools}
          resources:
            requests: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tools, mountPath: /tools}
            - {name: campaigns, mountPath: /campaigns}
      containers:
        - name: settle
          image: golang:1.26
          command: [/tools/settle]
          args:
            - fuzz
            - --operator=rbg
            - --duration=1h
            - --seed=1
            - --workers=2
            - --shard=$(JOB_COMPLETION_INDEX)/4
            - --out=/campaigns/1/rbg-$(JOB_COMPLETION_INDEX)
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tools, mountPath: /tools}
            - {name: campaigns, mountPath: /campaigns}
      volumes:
        - {name: tools, emptyDir: {}}
        - name: campaigns
          persistentVolumeClaim: {claimName: settle-campaigns}
