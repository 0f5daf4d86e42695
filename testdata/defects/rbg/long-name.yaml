settle: 1
description: 'the server keeps rejecting a child: Pod "pool-with-a-long-name-with-a-long-name-with-a-long-name-wx-work-0" is invalid: [metadata.labels: Invalid value: "pool-with-a-long-name-with-a-long-name-with-a-long-name-wx-work-0": must be no more than 63 bytes, metadata.labels: Invalid value: "pool-with-a-long-name-with-a-long-name-with-a-long-name-wx-work-67c7b79579": must be no more than 63 bytes, spec.hostname: Invalid value: "pool-with-a-long-name-with-a-long-name-with-a-long-name-wx-work-0": must be no more than 63 characters]'
operator: rbg
fails:
  property: valid
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: pool-with-a-long-name-with-a-long-name-with-a-long-name-wx
      spec:
        roles:
          - name: worker
            template:
              spec:
                containers:
                  - name: worker
                    image: example.com/worker:1.2
