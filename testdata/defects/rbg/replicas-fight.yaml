settle: 1
description: the operator and the autoscaler undo each other's change to spec.replicas of StatefulSet cache-store for ever
operator: rbg
profiles: [autoscaler]
seed: 558
fails:
  property: converges
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: cache
      spec:
        roles:
          - name: store
            replicas: 1
            template:
              spec:
                containers:
                  - name: store
                    env:
                      - name: DATA
                        value: /data
                      - name: JOURNAL
                        value: $(DATA)/journal
                    image: example.com/store:1.0
                    resources:
                      requests:
                        cpu: 500m
                        memory: 64Mi
                    securityContext:
                      allowPrivilegeEscalation: false
                      capabilities:
                        drop:
                          - ALL
                securityContext:
                  runAsNonRoot: true
                  seccompProfile:
                    type: RuntimeDefault
