settle: 1
description: 'the server keeps rejecting a child: Pod "serving-with-a-long-name-with-a-long-name-with-a-long-name-witx-0" is invalid: [metadata.labels: Invalid value: "serving-with-a-long-name-with-a-long-name-with-a-long-name-witx-0": must be no more than 63 bytes, metadata.labels: Invalid value: "serving-with-a-long-name-with-a-long-name-with-a-long-name-witx-7fb7d775f7": must be no more than 63 bytes, spec.hostname: Invalid value: "serving-with-a-long-name-with-a-long-name-with-a-long-name-witx-0": must be no more than 63 characters]'
operator: rbg
fails:
  property: valid
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: serving-with-a-long-name-with-a-long-name-with-a-long-name-witx
      spec:
        roles:
          - name: engine
            template:
              spec:
                containers:
                  - name: engine
                    image: example.com/engine:1.0
