settle: 1
description: Pod cache-store-0 was replaced, though its effective spec did not change
operator: rbg
fails:
  property: rollout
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
                    image: example.com/store:1.0
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: cache
      spec:
        roles:
          - name: store
            replicas: 4
            template:
              spec:
                containers:
                  - name: store
                    image: example.com/store:1.0
