settle: 1
description: Pod pool-worker-1 is left over, unlike after creating the same resources anew
operator: rbg
fails:
  property: fresh
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: pool
      spec:
        roles:
          - name: worker
            rolloutStrategy:
              rollingUpdate:
                maxSurge: 1
                maxUnavailable: 0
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
            rolloutStrategy:
              rollingUpdate:
                maxSurge: 1
                maxUnavailable: 0
            template:
              spec:
                containers:
                  - name: worker
                    image: example.com/does-not-exist:1
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: pool
      spec:
        roles:
          - name: worker
            rolloutStrategy:
              rollingUpdate:
                maxSurge: 1
                maxUnavailable: 0
            template:
              spec:
                containers:
                  - name: worker
                    image: example.com/worker:1.0
