settle: 1
description: 'an edit never reached Pod cache-store-0: spec.containers[name=store].env is still ["GROUP_NAME","ROLE_NAME","ROLE_INDEX","DATA","JOURNAL"]'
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
            template:
              spec:
                containers:
                  - name: store
                    env:
                      - name: DATA
                      - name: JOURNAL
                    image: example.com/store:1.0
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
                    env:
                      - name: JOURNAL
                      - name: DATA
                    image: example.com/store:1.0
