settle: 1
description: Pod pool-worker-0 was replaced, though its effective spec did not change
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
            replicas: 2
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
            replicas: 1
            template:
              spec:
                containers:
                  - name: worker
                    image: example.com/worker:1.0
