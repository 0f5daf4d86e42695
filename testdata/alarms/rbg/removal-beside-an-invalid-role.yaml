settle: 1
description: >-
  The property was wrong. The operator reports the role without a container from the start, and prunes nothing while that lasts.
  The other role's Pods do not make that report routine.
operator: rbg
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: cache
      spec:
        roles:
          - name: store
            template: {}
          - name: delta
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
            template: {}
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
