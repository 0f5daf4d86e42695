settle: 1
description: the operator and the autoscaler undo each other's change to spec.replicas of StatefulSet cache-store for ever
operator: rbg
profiles: [autoscaler]
seed: 2774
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
            template:
              spec:
                containers:
                  - name: store
                    image: example.com/store:1.0
                    readinessProbe:
                      httpGet:
                        port: 8080
