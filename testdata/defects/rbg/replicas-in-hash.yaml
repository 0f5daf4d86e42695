settle: 1
description: Pod serving-engine-0 was replaced, though its effective spec did not change
operator: rbg
fails:
  property: rollout
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: serving
      spec:
        roles:
          - name: engine
            replicas: 2
            template:
              spec:
                containers:
                  - name: logger
                    image: nginx:1.27
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: serving
      spec:
        roles:
          - name: engine
            replicas: 4
            template:
              spec:
                containers:
                  - name: logger
                    image: nginx:1.27
