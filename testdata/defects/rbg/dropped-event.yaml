settle: 1
description: 'an edit never reached Pod serving-engine-0: spec.containers[name=engine].env is still ["GROUP_NAME","ROLE_NAME","ROLE_INDEX"]'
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
            template:
              spec:
                containers:
                  - name: engine
                    image: example.com/engine:1.0
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: serving
      spec:
        roles:
          - name: engine
            template:
              spec:
                containers:
                  - name: engine
                    env:
                      - name: GROUP_NAME
                    image: example.com/engine:1.0
