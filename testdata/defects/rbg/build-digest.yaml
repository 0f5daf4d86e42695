settle: 1
description: Pod pool-worker-0 was replaced when the operator was upgraded, with no edit
operator: rbg
fails:
  property: upgrade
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
  - upgrade: true
