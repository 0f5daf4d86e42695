settle: 1
description: 'an edit never reached Pod pool-worker-0: spec.containers[name=worker].startupProbe.failureThreshold is still unset'
operator: rbg
fails:
  property: rollout
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: pool
      spec:
        roles:
          - name: worker
            template:
              spec:
                containers:
                  - name: worker
                    image: example.com/worker:1.0
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: pool
      spec:
        roles:
          - name: worker
            template:
              spec:
                containers:
                  - name: worker
                    image: example.com/worker:1.0
                    startupProbe:
                      grpc:
                        port: 8081
