settle: 1
description: Pod serving-engine-0 was replaced when the operator was upgraded, with no edit
operator: rbg
fails:
  property: upgrade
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
  - upgrade: true
