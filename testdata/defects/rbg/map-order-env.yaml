settle: 1
description: the same inputs give spec.template.spec.containers[name=engine].env in different orders
operator: rbg
fails:
  property: deterministic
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
