settle: 1
description: 'the server keeps rejecting a child: Pod "pool-with-a-long-name-with-a-long-name-with-a-lonx-worker-0" is invalid: metadata.labels: Invalid value: "pool-with-a-long-name-with-a-long-name-with-a-lonx-worker-54897cfd78": must be no more than 63 bytes'
operator: rbg
fails:
  property: valid
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: pool-with-a-long-name-with-a-long-name-with-a-lonx
      spec:
        roles:
          - name: worker
            template:
              spec:
                containers:
                  - name: worker
                    image: example.com/worker:1.0
